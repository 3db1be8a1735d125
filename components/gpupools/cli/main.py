"""The entry point. Commands import what is slow only when they need it."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from keyword import iskeyword
from typing import Annotated

import typer

from gpupools.cli.failures import Commands

# Each command and its module, in the order of the help.
_MODULES = {
    "init": "init",
    "preview": "check",
    "check": "check",
    "fit": "fit",
    "job": "job",
    "diff": "diff",
    "pr": "pull_request",
    "doctor": "doctor",
    "restore": "restore",
    "sizes": "sizes",
    "import": "importing",
    "schema": "schema",
}


def build_app(names: Iterable[str] = _MODULES) -> typer.Typer:
    """The application, with only these commands imported."""
    app = typer.Typer(
        help="Kubernetes clusters on Azure that mix CPU and GPU nodes. Exits with 1 on errors, 2 on wrong usage.",
        epilog="Where a message names a page such as docs/guides/aks.md, find it in gpupools' own repository.",
        cls=Commands,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for name in names:
        command = getattr(import_module(f"gpupools.cli.{_MODULES[name]}"), f"{name}_" if iskeyword(name) else name)
        app.command(name, short_help=command.__doc__.partition("\n")[0] if command.__doc__ else "")(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print(f"gpupools {metadata.version('gpupools')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """The options that come before a command."""


def main() -> None:
    for stream, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, stream) is None:  # the caller closed it
            setattr(sys, stream, open(os.devnull, mode))  # noqa: SIM115, PTH123
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' text on a console that cannot show it
    gc.set_threshold(1_000_000)  # most of what a command allocates stays, so collecting it often is wasted
    atexit.register(gc.freeze)  # nor need it be collected on the way out
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them opens every installed package
    named = [name for name in sys.argv[1:2] if name in _MODULES]
    build_app(named or _MODULES)(prog_name="gpupools")
