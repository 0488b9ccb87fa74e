"""The examples in the manual and in the docstrings run, and print what they say they print."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import aeon_ene

ROOT = Path(__file__).parent.parent
PAGES = [
    path
    for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    if "```python" in path.read_text("utf-8")
]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(aeon_ene.__path__, "aeon_ene.")
    if ">>>" in Path(module.module_finder.find_spec(module.name).origin).read_text("utf-8")
]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda path: path.name)
def test_a_pages_examples(page, python):
    """A page is one script. A comment after a ``print`` is what it must print."""
    script = "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
    printed = python(script, NUMBA_ENABLE_CUDASIM="1", MPLBACKEND="Agg").splitlines()
    for promised in re.findall(r"^\s*print\(.*\)  # (.*)$", script, re.M):
        assert promised in printed


@pytest.mark.parametrize("name", MODULES)
def test_a_modules_examples(name):
    module, finder, runner = (
        importlib.import_module(name),
        doctest.DocTestFinder(),
        doctest.DocTestRunner(),
    )
    examples = finder.find(module)
    for public in aeon_ene.__all__:  # they say that their module is aeon_ene, so `find` skips them
        if f"class {public}(" in Path(module.__file__).read_text("utf-8"):
            examples += finder.find(getattr(module, public), module=False, globs=vars(module))
    outcomes = [runner.run(example) for example in examples]
    assert any(outcome.attempted for outcome in outcomes)
    assert not any(outcome.failed for outcome in outcomes)
