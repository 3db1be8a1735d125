"""`gpupools check` and `gpupools preview`."""

from typing import Any

from gpupools.cli.common import JsonOption, StackArgument, check_stack, finish
from gpupools.plan.model import ClusterPlan
from gpupools.plan.summary import describe


def check(stack: StackArgument, as_json: JsonOption = False) -> None:
    """Check a stack's settings against every rule that needs no cloud."""
    checked = check_stack(stack, as_json)
    finish(_document(checked.plan), checked.findings, as_json, lambda: _show(checked.plan))


def preview(stack: StackArgument, as_json: JsonOption = False) -> None:
    """Run the program offline, and show its pools, add-ons and resources."""
    checked = check_stack(stack, as_json)
    resources = []
    if checked.file and checked.plan:
        from gpupools.cli.offline import resources_of

        resources = resources_of(checked.file)
    document = {**_document(checked.plan), "offline": True, "resources": resources}
    finish(document, checked.findings, as_json, lambda: _show(checked.plan, resources))


def _document(plan: ClusterPlan | None) -> dict[str, Any]:
    if plan is None:
        return {"pools": {}}
    return {
        "pools": {name: describe(pool, plan) for name, pool in plan.pools.items()},
        "system": plan.system and describe(plan.system, plan),
    }


def _show(plan: ClusterPlan | None, resources: list[dict[str, Any]] | None = None) -> None:
    from gpupools.cli import plan_view

    if plan:
        plan_view.show_plan(plan)
    if resources:
        plan_view.show_resources(resources)
