"""How a command ends: its report, and the right status."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from typing import Any, NoReturn

import typer

from gpupools.findings import Finding, error, errors_in, show
from gpupools.plan.model import ClusterPlan, PoolPlan


def find_pool(plan: ClusterPlan, name: str, option: str, as_json: bool) -> PoolPlan:
    pools = {pool.name: pool for pool in plan.all_pools}
    if name not in pools:
        wrong_usage(option, f"there is no pool {show(name)}. The pools are {', '.join(pools)}.", as_json)
    return pools[name]


def wrong_usage(argument: str, message: str, as_json: bool) -> NoReturn:
    _report({}, [error("usage", argument, message)], as_json, text="")
    raise typer.Exit(2)


def finish(
    document: dict[str, Any],
    findings: Sequence[Finding],
    as_json: bool,
    tables: Callable[[], None] | None = None,
    text: str | None = None,
) -> NoReturn:
    """`tables` are for reading, before the findings. `text` is for a pipe, and sends those to standard error."""
    if tables and not as_json:
        tables()
    _report(document, findings, as_json, text)
    raise typer.Exit(status_of(findings))


def status_of(findings: Iterable[Finding]) -> int:
    return 1 if errors_in(findings) else 0


def _report(document: dict[str, Any], findings: Sequence[Finding], as_json: bool, text: str | None) -> None:
    if as_json:
        report = {"findings": [finding.to_json() for finding in findings], **document}
        # Indenting is several times slower, and a program does not need it.
        print(json.dumps(report, indent=2 if sys.stdout.isatty() else None, check_circular=False))
        return
    from gpupools.cli import terminal

    print(text or "", end="")
    with redirect_stdout(sys.stdout if text is None else sys.stderr):
        terminal.show_findings(findings)
