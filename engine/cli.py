"""The command line. It imports only the subcommand that was asked for, so that the window opens at once."""

import argparse
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import NoReturn, TextIO

from engine import __version__
from engine.base.errors import OUT_OF_MEMORY, CoppiceError
from engine.reading import child

COMMANDS = {
    "inspect": "say how a file is read",
    "train": "grow a tree or an ensemble, and score it on unseen rows",
    "predict": "score new rows with a saved project",
    "check": "say whether a project's model still holds on new rows",
    "export": "write a project's model as a picture, rules, code, a workbook or a report",
}
"""Each is a module of `engine.commands`."""
_SELFTEST = "open the window, read every format, train every method and write every export"
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CoppiceError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


class _AsText(io.TextIOBase):
    """All that a subcommand prints passes through this, since any line may quote the user's table."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if self._stream:
            self._stream.write(_as_text(text))
        return len(text)


def _as_text(text: str) -> str:
    """With an escape, such as \\x1b, for each character that would steer a terminal. Line feeds and tabs stay."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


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
        with redirect_stdout(_AsText(sys.stdout)):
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
    print(f"coppice: {_as_text(' '.join(message.splitlines()))}", file=sys.stderr)
    return _BAD_INPUT
