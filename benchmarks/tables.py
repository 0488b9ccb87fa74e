"""`read_table` beside pandas' own read of the same file. It needs pyarrow, and 1 GB of disk."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

from aeon_ene.datasets import read_table

from harness import header, main, once, row, seconds

LENGTH = 250
ROLES = {"id": "recording", "time": "time", "label": "activity", "group": "subject"}


def _frame(X, stamps):
    numbers = np.arange(len(X))
    columns = {
        "recording": pd.Categorical([f"{number:06}" for number in numbers]).repeat(LENGTH),
        "time": stamps,
        "activity": pd.Categorical.from_codes(numbers % 3, ["walk", "sit", "run"]).repeat(LENGTH),
        "subject": pd.Categorical([f"s{number % 30}" for number in numbers]).repeat(LENGTH),
    }
    return pd.DataFrame(columns | {name: X[:, index].ravel() for index, name in enumerate("xyz")})


def _quicker_of_two(read):
    """A first read also pays for its memory, which can take longer than the read itself."""
    return min((once(read) for _ in range(2)), key=lambda run: run[0])


def _compare(title, frame, path, X):
    if path.suffix == ".csv":
        table = pyarrow.Table.from_pandas(frame, preserve_index=False)
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
        theirs = _quicker_of_two(lambda: pd.read_csv(path))[0]
    else:
        frame.astype(dict.fromkeys(("recording", "activity", "subject"), str)).to_parquet(path)
        theirs = _quicker_of_two(lambda: pd.read_parquet(path))[0]
    ours, table = _quicker_of_two(lambda: read_table(path, **ROLES))
    np.testing.assert_array_equal(table.X, X[table.ids.astype(int)])
    row(title, seconds(theirs), seconds(ours), f"{ours / theirs:.1f}")
    path.unlink()


def _run(rows):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows // LENGTH, 3, LENGTH)).round(4)
    counted = _frame(X, np.arange(rows) % LENGTH)
    dated = counted.assign(time=np.datetime64("2024-01-01", "ms") + 20 * np.arange(rows))
    header(f"{rows:,} rows", "pandas", "`read_table`", "Ratio")
    with TemporaryDirectory() as folder:
        csv, parquet = Path(folder, "data.csv"), Path(folder, "data.parquet")
        _compare("CSV, ISO dates", dated, csv, X)
        _compare("CSV, numbers for time", counted, csv, X)
        _compare(
            "CSV, numbers for time, rows shuffled", counted.sample(frac=1, random_state=0), csv, X
        )
        _compare("Parquet", dated, parquet, X)


def million(folder):
    _run(10**6)


def ten_million(folder):
    _run(10**7)


if __name__ == "__main__":
    main(__doc__, million, ten_million)
