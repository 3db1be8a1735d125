"""`gpupools init`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from gpupools import catalog
from gpupools.cli.common import finish, wrong_usage
from gpupools.cli.options import JsonOption
from gpupools.findings import did_you_mean, show
from gpupools.scaffold import files, folder
from gpupools.scaffold.source import given_url, installed_url, requirement

_NEXT_STEPS = """\
  python3 -m venv venv && . venv/bin/activate
  pip install -r requirements.txt
  gpupools preview dev    # offline, as is `pytest`
  az login && pulumi login
  pulumi stack init dev && pulumi up

To let your team into prod, fill in `access` in stacks/Pulumi.prod.yaml."""


def init(
    directory: Annotated[str, typer.Argument(metavar="DIR", help="A folder, which need not exist or be empty.")],
    location: Annotated[str, typer.Option(metavar="R", help="The Azure region of the clusters.")] = "eastus2",
    source: Annotated[
        str | None,
        typer.Option(
            metavar="REQUIREMENT",
            help="The git URL or wheel from which the project installs gpupools. The default is this copy's origin.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a project of your own, with the stacks dev and prod.

    It overwrites nothing.
    """
    if not directory or "\0" in directory:
        wrong_usage("DIR", f"{show(directory)} is not the name of a folder. Write . for the current one.", as_json)
    region = "".join(location.split()).lower()
    if region not in catalog.regions():
        hint = did_you_mean(region, catalog.regions()) or " For a new region, edit Pulumi.yaml afterwards."
        wrong_usage("--location", f"{show(location)} is not a known Azure region, such as eastus2.{hint}", as_json)
    try:
        line, about_source = requirement(installed_url() if source is None else given_url(source))
    except ValueError as failure:
        wrong_usage("--source", str(failure), as_json)
    root = Path(os.path.realpath(directory))
    name = files.unique_name(root.name)
    written, findings = folder.create(root, files.project(name, region, line, folder.path_in_repository(root)))
    document = {"folder": str(root), "project": name, "requirement": line, "files": written}
    if not written:
        finish(document, findings, as_json, text="")
    finish(document, [*about_source, *findings], as_json, lambda: _show(name, root))


def _show(name: str, root: Path) -> None:
    from gpupools.cli.terminal import say

    say(f"Wrote the project {name}, with the stacks dev and prod. Next:")
    say()
    say(f"  cd {shlex.quote(str(root))}")
    for line in _NEXT_STEPS.splitlines():
        say(line)
