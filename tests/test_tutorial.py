"""The tutorial's commands, as the page gives them. test_docs.py runs its Python."""

import re
import shlex
from pathlib import Path

import pandas as pd

from aeon_ene.cli import main

PAGE = (Path(__file__).parent.parent / "docs" / "tutorial.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


def without_scores(text):
    return re.sub(r"\d\.\d{4}", "", text).splitlines()


def test_from_a_csv_file_to_predictions(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python")[0], {})
    for command in blocks("sh"):
        program, *arguments = shlex.split(command)
        assert program == "aeon-ene" and main(arguments) == 0
    printed = capsys.readouterr()
    assert set(without_scores(blocks("text")[0])) <= set(without_scores(printed.err + printed.out))
    assert float(re.search(r"^accuracy +(\S+)", printed.out, re.M)[1]) > 0.95

    predictions = pd.read_csv("predictions.csv", index_col="recording")
    assert f"| recording | {' | '.join(predictions.columns)} |" in PAGE
    known = predictions.drop("faulty watch")
    assert known.index.tolist() == ("new " + known.prediction).tolist()
    assert predictions.novelty["faulty watch"] == 1 > known.novelty.max()
