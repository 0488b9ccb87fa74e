"""The ``aeon-ene`` command. What is slow to import loads once the arguments have been read."""

import io
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from aeon_ene.cli.arguments import parser


def _run(options: Namespace) -> int:
    if options.command == "compare":
        from aeon_ene.cli.comparing import compare_command

        return compare_command(options)
    from aeon_ene.cli.modelling import COMMANDS

    COMMANDS[options.command](options)
    return 0


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"aeon-ene: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 1 if a run failed, 2 if the arguments or the input are wrong, 130 on Ctrl-C."""
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as the files are; a label may be in any script
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"aeon\.")  # numba's notes on aeon's own code
            warnings.showwarning = _show_warning
            return _run(options)
    except (ValueError, TypeError, OSError, RuntimeError, ImportError, MemoryError) as error:
        print(f"aeon-ene: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        resumable = options.command == "compare" and options.output
        hint = "; run it again to resume" if resumable else ""
        print(f"\naeon-ene: stopped{hint}", file=sys.stderr)
        return 130
