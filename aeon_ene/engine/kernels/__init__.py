"""What both back ends compile: the sweep, bands, statistics and the k best."""
