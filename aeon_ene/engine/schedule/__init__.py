"""Where and in what order work runs: tiles, the search, devices, threads and Dask."""
