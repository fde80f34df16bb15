"""The `crimetrics` program."""

import atexit
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Group, MissingArgumentError, Parameter, UnusedCliTokensError

import crimetrics
from crimetrics.cli.app import app as local_app
from crimetrics.cli.console import use_stand_ins
from crimetrics.cli.flags import as_subcommand
from crimetrics.commands import catalog
from crimetrics.commands.memory import collect_garbage_rarely
from crimetrics.commands.shown import AUDIENCES
from crimetrics.errors import InputError

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def build(only: str = "") -> App:
    """The parser of every command, or of just the one that is named, which is quicker to make."""
    app = App(
        name="crimetrics",
        help="Measure crime and predict reoffending. Start with `crimetrics demo`, "
        "or with `crimetrics app` to point and click.",
        help_format="markdown",
        version=lambda: crimetrics.__version__,
        default_parameter=Parameter(negative=""),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    groups = {
        key: Group(f"{heading}. {whom}", sort_key=position)
        for position, (key, (heading, whom)) in enumerate(AUDIENCES.items())
    }
    everyone = groups["everyone"]
    for position, name in enumerate([only] if only in catalog.NAMES else catalog.NAMES):
        command = catalog.find(name)
        text = f"{command.summary}\n\n{command.description}"
        own = [groups[audience] for audience in command.audiences]
        app.command(as_subcommand(command), name=name, help=text, sort_key=position, group=own)
    if only not in catalog.NAMES:
        app.command(local_app, name="app", sort_key=-1, group=everyone)
        app.register_install_completion_command(group=everyone)
    app["--help"].group = app["--version"].group = everyone
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        return build(*arguments[:1])(arguments, exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        error.verbose = False
        command = " ".join(["crimetrics", *(error.command_chain or ())])
        return _refuse(f"{_explained(error)} See `{command} --help`.")
    except InputError as error:
        return _refuse(str(error))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return INTERRUPTED


def main() -> None:
    collect_garbage_rarely()
    use_stand_ins()
    code = None

    # Registered first, so it runs after the libraries' own clearing up.
    @atexit.register
    def exit_without_freeing_each_object() -> None:
        if code is not None:
            os._exit(code)

    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = CLOSED_PIPE
    sys.exit(code)


def _explained(error: CycloptsError) -> str:
    if isinstance(error, MissingArgumentError) and error.argument and not error.unused_tokens:
        return f"{error.argument.name} needs a value. {error.argument.parameter.help}"
    if not isinstance(error, UnusedCliTokensError):
        return str(error)
    return (
        f"Did not expect {' '.join(error.unused_tokens or ())}. Separate a list by commas without spaces, "
        'and put quotes around a pattern or a name with spaces: a,b,c or "H*" or "my file.csv".'
    )


def _refuse(message: str) -> int:
    from crimetrics.report.wording import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    return BAD_INPUT
