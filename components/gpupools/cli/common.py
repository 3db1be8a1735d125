"""What the commands share: reading a stack, and ending with the right status."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NoReturn

import typer

from gpupools.config.stackfile import StackFile, read_stack_file, settings_from_config, stack_path
from gpupools.findings import Finding, InputError, errors_in
from gpupools.plan.cluster import review
from gpupools.plan.model import ClusterPlan

StackArgument = Annotated[str, typer.Argument(metavar="STACK", help="A stack's name, or the path of its file.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]

WRONG_USAGE = 2


@dataclass(frozen=True)
class CheckedStack:
    file: StackFile | None
    plan: ClusterPlan | None  # None if the settings have errors
    findings: list[Finding]


def check_stack(stack: str, as_json: bool) -> CheckedStack:
    try:
        path = stack_path(stack)
    except InputError as failure:
        finish({"pools": {}}, [failure.finding], as_json, status=WRONG_USAGE)
    return check_file(lambda: read_stack_file(path))


def check_file(read: Callable[[], StackFile]) -> CheckedStack:
    try:
        file = read()
    except InputError as failure:
        return CheckedStack(None, None, [failure.finding])
    result = review(settings_from_config(file.config), file.name)
    # What is wrong in the file explains whatever else is reported at or under the same path.
    explained = tuple(f"{finding.path}." for finding in errors_in(file.findings))
    findings = file.findings + [finding for finding in result.findings if not f"{finding.path}.".startswith(explained)]
    return CheckedStack(file, None if explained else result.plan, [file.locate(finding) for finding in findings])


def finish(
    document: dict[str, Any],
    findings: Sequence[Finding],
    as_json: bool,
    show: Callable[[], None] | None = None,
    status: int | None = None,
) -> NoReturn:
    if as_json:
        print(json.dumps({"findings": [finding.to_json() for finding in findings], **document}, indent=2))
    else:
        from gpupools.cli import terminal

        if show:
            show()
        terminal.show_findings(findings)
    raise typer.Exit(int(bool(errors_in(findings))) if status is None else status)
