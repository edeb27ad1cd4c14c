"""The `xcsw` command. Each command is a function in a file of its own, imported only when it is used."""

import atexit
import errno
import gc
import sys
from collections.abc import Sequence
from contextlib import suppress

from cyclopts import App, CycloptsError, Parameter

from tui.commands.common import CLAIMS
from tui.commands.common.streams import abandon, prepare_streams
from worlds.support.errors import InputError
from worlds.support.text import plain

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141
WRITE_ERRORS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO, errno.EAGAIN)

# In the order of --help: the name, the function, and a line about it.
COMMANDS = (
    ("open", "workbench:open_workbench", "Open the workbench on a world or a snapshot."),
    ("run", "run:run", "Train with no screen, and print a summary."),
    ("resume", "run:resume", "Go on from a snapshot."),
    ("solve", "solve:solve", "Give a world's exact payoffs, optimal policy and [O]."),
    ("inspect", "inspect:inspect", "Diagnose a snapshot, and list its rules and coverage."),
    ("diff", "diff:diff", "Compare the rules and policies of two snapshots."),
    ("sweep", "sweep:sweep", "Run worlds × parameter values × seeds, on every core."),
    ("reproduce", "reproduce:reproduce", "Run Barry's experiments again, and test each of his claims."),
    ("replay", "replay:replay", "Open one run of a sweep in the workbench."),
    ("export", "export:export", "Write a world as JSON or DOT, or rules as CSV."),
    ("worlds", "lists:worlds", "List the built-in worlds and their options."),
    ("parameters", "lists:parameters", "List the parameters, with their values in each preset."),
)


def _version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("xcs-workbench")
    except PackageNotFoundError:
        return "not installed"


app = App(
    name="xcsw",
    help="See inside XCS. With no command, open the workbench on corridor:10.",
    version=_version,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    exit_on_error=False,
    print_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_int_as_exit_code_else_zero",
)
for place, (name, function, summary) in enumerate(COMMANDS):
    app.command(f"{__name__}.{function}", name=name, help=summary, sort_key=place)
app.register_install_completion_command(help="Install tab completion for bash, zsh or fish.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status. A command refuses bad input by raising InputError."""
    if arguments is None:
        # A large world is millions of objects that last, and collecting would read them again and again.
        # Training leaves next to no cycles, but a report's figures do.
        gc.set_threshold(2_000_000 if sys.argv[1:2] in (["run"], ["resume"]) else 100_000)
        atexit.register(gc.freeze)
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or (arguments[0].startswith("--") and arguments[0].partition("=")[0] not in app):
        arguments.insert(0, "open")
    prepare_streams()
    try:
        if any(arguments[0] == name for name, _, _ in COMMANDS):
            app[arguments[0]].help = None  # its own page shows its whole docstring, and not the one line
        with CLAIMS:
            status = int(app(arguments))
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        return _refuse(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if error.errno not in WRITE_ERRORS:
            raise
        abandon(sys.stdout)
        if error.errno == errno.EPIPE:  # the reader has closed the pipe, as `head` does
            return CLOSED_PIPE
        cause = "it is closed" if error.errno == errno.EBADF else error.strerror
        return _refuse(f"Cannot write {error.filename or 'the output'}: {cause}.")
    finally:
        try:
            sys.stderr.flush()
        except OSError:
            abandon(sys.stderr)
    return status


def _refuse(message: str) -> int:
    with suppress(OSError):
        print("xcsw:", "\n".join(map(plain, message.split("\n"))), file=sys.stderr)
    return BAD_INPUT
