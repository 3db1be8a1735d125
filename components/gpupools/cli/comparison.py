"""Two versions of a stack, compared."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from gpupools.cli.checked import CheckedStack
from gpupools.config.stack_config import is_ours
from gpupools.config.stackfile import SUBSCRIPTION_KEY, StackFile
from gpupools.findings import Finding, errors_in, escaped, show, unacknowledged, warning
from gpupools.plan.model import ClusterPlan
from gpupools.reports import changes
from gpupools.reports.changes import Change
from gpupools.reports.running_pods import Peak, fate_of_pods, peak
from gpupools.rules import first_update
from gpupools.rules.warning_ids import unacknowledged_errors
from gpupools.transition import transition
from gpupools.transition.assumed import assumed
from gpupools.transition.cluster_edits import another_subscription
from gpupools.transition.gate import GatePlan
from gpupools.transition.pinned_drivers import with_running_names, without_the_state


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """What a change does to a stack. A plan is None if that side is absent or cannot be compared."""

    stack: str
    old: ClusterPlan | None
    new: ClusterPlan | None
    note: str  # that the stack is new, is gone, or could not be compared
    findings: list[Finding]
    changes: list[Change] = field(default_factory=list)
    running_pods: list[str] = field(default_factory=list)
    peak: Peak | None = None
    cluster: list[str] = field(default_factory=list)
    other_settings: list[str] = field(default_factory=list)
    stop_fitting: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # what has a value only under Pulumi, and so is not compared

    @property
    def has_changes(self) -> bool:
        return bool(self.changes or self.cluster or self.other_settings)


@dataclass(frozen=True)
class _WorkloadResults:
    old_findings: list[Finding] = field(default_factory=list)
    new_findings: list[Finding] = field(default_factory=list)
    stop_fitting: list[str] = field(default_factory=list)


def compare(
    name: str,
    old: CheckedStack | None,
    new: CheckedStack | None,
    is_unchanged: Callable[[Path], bool],
    subject: Literal["stack", "cluster"] = "stack",
) -> Comparison:
    """`is_unchanged` says whether a manifest is the same in both versions. `subject` is what a missing side lacks."""
    unread = list(dict.fromkeys(part for side in (old, new) if side for part in side.unread))
    if new and not new.plan:
        errors = errors_in(new.findings)
        return Comparison(stack=name, old=None, new=None, note="The stack has errors.", findings=errors, unread=unread)
    before = old.draft if old else None  # the base may break a newer rule, and this change may be the cure
    after = new.plan if new else None
    if before and after:
        after = with_running_names(after, assumed(before))
    workloads = _check_workloads(old, new)
    found = _findings(new, before, workloads.new_findings) if new else []
    known = _known_findings(old, workloads.old_findings, is_unchanged) if old else set()
    if after and not old:
        found += unacknowledged_errors(first_update.check(after), after.settings.acknowledge)
    findings = [each for each in found if (each.path, each.message) not in known]
    comparison = Comparison(
        stack=name, old=before, new=after, note=_note(old, new, subject), findings=findings, unread=unread
    )
    if old and not before:
        return comparison

    decided = transition(assumed(before), after) if before and after else None
    changed = changes.pool_changes(before, after, decided.gate if decided else GatePlan())
    findings = [*_uncompared_changes(old, new), *findings]
    acknowledged = after.settings.acknowledge if after else ()
    comparison = replace(comparison, changes=changed, findings=unacknowledged(findings, acknowledged))
    if before and not after and changed:
        return replace(comparison, running_pods=["Nothing is drained: destroying the stack stops all its pods."])
    if not (old and before and new and after and decided):
        return comparison
    return replace(
        comparison,
        running_pods=fate_of_pods(before, after, decided),
        peak=peak(before, after, decided),
        cluster=changes.cluster_changes(before, after),
        other_settings=[*changes.silent_changes(before, after, old.workloads, new.workloads), *_other_edits(old, new)],
        stop_fitting=workloads.stop_fitting,
    )


def _note(old: CheckedStack | None, new: CheckedStack | None, subject: str) -> str:
    if old is None:
        return f"This {subject} is new."
    if old.draft is None:
        return "The old file cannot be read, so nothing is compared."
    if new is None and subject == "cluster":
        return "The program no longer makes this cluster, so `pulumi up` deletes it."
    if new is None:
        return "This stack's file is removed. Run `pulumi destroy` first."
    if old.plan is None:
        return "The old file has errors, so its unreadable values are compared as defaults."
    return ""


def _other_edits(old: CheckedStack, new: CheckedStack) -> Iterator[str]:
    """What changes beside gpupools' settings. The values are not shown, since they are not ours to print."""
    if not (old.file and new.file):
        return
    yield from (f"{escaped(key)} changes" for key in _changed_keys(old.file, new.file))
    if old.file.name != new.file.name:
        names = f"{show(old.file.name)} to {show(new.file.name)}"
        yield f"the stack's name: {names}, by `pulumi stack rename`. If they are two stacks, make this two changes"
    if old.file.project_name != new.file.project_name:
        yield f"the project's name: {show(old.file.project_name)} to {show(new.file.project_name)}"
    if old.component != new.component:
        names = f"{show(old.component)} to {show(new.component)}"
        yield f"the GpuCluster's name: {names}, which `pulumi up` refuses unless the program gives an alias"


def _changed_keys(old: StackFile, new: StackFile) -> list[str]:
    before, after = ({"environment": file.environment, **file.values} for file in (old, new))
    return [key for key in before | after if not is_ours(key) and before.get(key) != after.get(key)]


def _uncompared_changes(old: CheckedStack | None, new: CheckedStack | None) -> Iterator[Finding]:
    if not (old and old.file and new and new.file):
        return
    changed, remedy = _changed_keys(old.file, new.file), "Run `pulumi preview` to see the effect."
    if SUBSCRIPTION_KEY in changed:
        files = (old.file, new.file)
        ids = {
            each.config.get(SUBSCRIPTION_KEY) if SUBSCRIPTION_KEY not in each.encrypted_keys else None for each in files
        }
        if None in ids:
            problem = "changes, which is not compared. `pulumi up` refuses to move a cluster to another subscription."
            yield warning("subscription-changed", SUBSCRIPTION_KEY, f"{problem} {remedy}")
        elif old.draft and not old.draft.is_existing and len({str(each).lower() for each in ids}) > 1:
            yield another_subscription(SUBSCRIPTION_KEY)
    if "environment" in changed:
        problem = "changes, and only Pulumi can read it. A pool that the old environment held may be deleted."
        yield warning("environment-changed", "environment", f"{problem} {remedy}")


def _findings(stack: CheckedStack, running: ClusterPlan | None, more: Iterable[Finding] = ()) -> list[Finding]:
    """What `pulumi up` would say of a stack, if that plan is what runs."""
    if not (running and stack.draft):
        return stack.with_dates().with_findings(more).findings
    then = assumed(running)
    planned = with_running_names(stack.draft, then)
    of_update = without_the_state(transition(then, planned).findings, running, planned)
    return replace(stack, findings=[]).with_findings(of_update).findings + stack.with_findings(more).findings


def _known_findings(
    old: CheckedStack, of_workloads: list[Finding], is_unchanged: Callable[[Path], bool]
) -> set[tuple[str, str]]:
    """The paths and messages of what the base had already.

    Only today's manifests are read, so a changed one tells nothing of the base. Their errors still stop `pulumi up`.
    """
    known = _findings(old, old.draft)
    for finding in of_workloads:
        if finding.severity == "warning" and is_unchanged(Path(finding.place.rpartition(":")[0])):
            known.append(finding)
    return {(finding.path, finding.message) for finding in known}


def _check_workloads(old: CheckedStack | None, new: CheckedStack | None) -> _WorkloadResults:
    """Today's manifests, on the old pools and on the new."""
    if not (new and new.file and new.plan and new.workloads):
        return _WorkloadResults()
    from gpupools.workloads.fit import verdicts  # its models take a while to build

    manifests = verdicts.read_listed(new.workloads, new.file.root)
    on_new = verdicts.judge_all(manifests.workloads, new.plan)
    new_findings = verdicts.findings_of(new.plan, manifests, on_new)
    if not (old and old.draft):
        return _WorkloadResults(new_findings=new_findings)

    on_old = verdicts.judge_all(manifests.workloads, old.draft)
    if old.plan is None:
        old_findings = []
    elif old.workloads == new.workloads:
        old_findings = verdicts.findings_of(old.plan, manifests, on_old)
    else:
        old_findings = verdicts.check_workloads(old.plan, old.workloads, new.file.root)
    pairs = zip(on_old, on_new, strict=True)
    stop_fitting = [now.title for was, now in pairs if was.fits is not False and now.fits is False]
    return _WorkloadResults(old_findings, new_findings, stop_fitting)
