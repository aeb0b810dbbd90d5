"""The command line. It imports only the subcommand that was asked for, so that the window opens at once."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from engine import __version__
from engine.base.errors import OUT_OF_MEMORY, CoppiceError
from engine.reading import child

COMMANDS = {
    "inspect": "say how a file is read",
    "train": "grow a tree or an ensemble, and score it on unseen rows",
    "predict": "score new rows with a saved project",
    "export": "write a project's model as a picture, rules, code, a workbook or a report",
}
"""Each is a module of `engine.commands`."""
_SELFTEST = "open the window, read every format, train every method and write every export"
_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CoppiceError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def main(words: Sequence[str], open_window: Callable[[Path | None], int], selftest: Callable[[], int]) -> int:
    """Returns the exit status. The two steps that need Qt are passed in."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a table's letters
    try:
        status = _dispatch(words, open_window, selftest)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except CoppiceError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse(OUT_OF_MEMORY)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return _PIPE_CLOSED


def _dispatch(words: Sequence[str], open_window: Callable[[Path | None], int], selftest: Callable[[], int]) -> int:
    name = words[0] if words else ""
    if name in COMMANDS:
        command = import_module(f"engine.commands.{name}")
        parser = _Parser(prog=f"coppice {name}", description=command.__doc__, allow_abbrev=False)
        command.add_arguments(parser)
        return int(command.run(parser.parse_args(words[1:])))
    if name == child.FLAG and len(words) == 2:
        return child.serve(words[1])
    if name == "selftest":
        _Parser(prog="coppice selftest", description=f"{_SELFTEST.capitalize()}.").parse_args(words[1:])
        return selftest()
    if len(words) > 1 and name.isalpha() and not os.path.exists(name):
        raise CoppiceError(f'There is no command "{name}". Choose {", ".join(COMMANDS)} or selftest.')
    return open_window(_window_parser().parse_args(words).file)


def _window_parser() -> _Parser:
    listed = "\n".join(f"  {name:10}{summary}" for name, summary in {**COMMANDS, "selftest": _SELFTEST}.items())
    parser = _Parser(
        prog="coppice",
        usage="coppice [FILE]\n       coppice COMMAND ...",
        description="Turns a spreadsheet into a decision tree. Without a command, it opens its window.",
        epilog=f"commands:\n{listed}\n\nEach has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a table or a .coppice project to open")
    parser.add_argument("--version", action="version", version=f"Coppice {__version__}")
    return parser


def _refuse(message: str) -> int:
    print(f"coppice: {' '.join(message.splitlines())}", file=sys.stderr)
    return _BAD_INPUT
