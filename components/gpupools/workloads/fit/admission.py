"""What the teams' queues make of a workload, once it is known which nodes would take its pods."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from gpupools.findings import Finding, show, warning
from gpupools.plan import queues as planned
from gpupools.plan.model import ClusterPlan
from gpupools.plan.queues import slice_resources
from gpupools.workloads.fit import queues
from gpupools.workloads.fit.edits import Trials
from gpupools.workloads.fit.fixes import Fix, fewer
from gpupools.workloads.fit.outcome import RoleOutcome, answer
from gpupools.workloads.fit.quota import Claim
from gpupools.workloads.workload import Workload

_MIN_PARALLELISM = "kueue.x-k8s.io/job-min-parallelism"


@dataclass
class Admission:
    claims: list[Claim] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # each with its remedy
    shortfalls: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    caveats: list[Finding] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return [*self.refusals, *self.shortfalls]


def shape(workload: Workload) -> Hashable:
    """Everything but its pods' demands that its admission depends on."""
    labels = [workload.labels, *[role.labels for role in workload.roles]]
    read = tuple([(str(each.get(planned.LABEL)), str(each.get(planned.PRIORITY_LABEL))) for each in labels])
    facts = workload.groups, _least_pods(workload), queues.ray_refusal(workload)
    return workload.kind, workload.api_version, workload.namespace, facts, read


def admit(workload: Workload, roles: Sequence[RoleOutcome], plan: ClusterPlan) -> Admission:
    found = [_in_namespace(workload, roles, name, plan) for name in queues.namespaces_to_try(workload, plan)]
    named = queues.named_queues(workload)
    if workload.namespace:
        (result,) = found
    elif stopped := next((each for each in found if each.problems), None):
        # It may be applied anywhere, so nothing is sure to stop it.
        problem = f"it has no namespace, and some team's would stop it. {stopped.problems[0]} Set metadata.namespace."
        result = Admission(caveats=[warning("workload-queue-unsure", "", problem)])
    else:
        result = found[0] if found and set(named) & plan.settings.queues.keys() else Admission()
    if named and plan.is_existing and not plan.settings.queues:
        result.doubts.append(f"the queue {show(named[0])}, if the existing cluster has a Kueue of its own")
    result.caveats += queues.of_labels(workload, plan)
    return result


def _in_namespace(workload: Workload, roles: Sequence[RoleOutcome], namespace: str, plan: ClusterPlan) -> Admission:
    routes = [queues.route(workload, role, namespace, plan) for role in workload.roles]
    by_team: dict[str, list[int]] = defaultdict(list)
    for index, route in enumerate(routes):
        if route.team:
            by_team[route.team].append(index)
    gangs = (workload.groups or 1) if queues.gang_of(workload) else None
    claims = [
        Claim(team, indexes, gangs, plan, _least_pods(workload), mig_slice=name)
        for team, indexes in by_team.items()
        for name in ("", *slice_resources(plan))
    ]
    result = Admission(
        claims,
        refusals=list(dict.fromkeys(route.refusal for route in routes if route.refusal)),
        shortfalls=[shortfall for claim in claims if (shortfall := claim.shortfall(roles))],
        doubts=[route.doubt for route in routes if route.doubt],
    )
    if not result.problems and (wrong := [pool for claim in claims for pool in claim.wrong_pools(roles)]):
        problem = (
            f"Kueue may give it {' or '.join(wrong)}, where its pods cannot run. Select a pool with gpupools/pool."
        )
        result.caveats.append(warning("workload-queue-unsure", "", problem))
    return result


def _least_pods(workload: Workload) -> int | None:
    text = str(workload.annotations.get(_MIN_PARALLELISM)) if workload.kind in ("Job", "CronJob") else ""
    return int(text) if text.isdecimal() and len(text) < 10 else None


def within_quota(
    fixes: Sequence[Fix], claims: Sequence[Claim], roles: Sequence[RoleOutcome], trials: Trials
) -> list[Fix]:
    """These fixes, each with the quota that it needs, and then one that asks for less. All are tried first."""
    demands = [role.demand for role in roles]
    found = [mended for fix in fixes if (mended := next(_with_quota(fix, claims, roles, trials), None))]
    for claim in claims:
        if claim.shortfall(roles) and (smaller := claim.fewer_pods(roles)):
            edit = fewer(smaller[0], roles[smaller[0]], smaller[1])
            after = trials.run(demands, [edit]) or roles
            if answer(after) is not False and not any(each.shortfall(after) for each in claims):
                role = f" of {demands[smaller[0]].role.name}" if len(roles) > 1 else ""
                found.append(Fix((edit,), answer(after), edit.words + role))
    return list({repr(fix.edits): fix for fix in found}.values())


def _with_quota(fix: Fix, claims: Sequence[Claim], roles: Sequence[RoleOutcome], trials: Trials) -> Iterator[Fix]:
    after = trials.run([role.demand for role in roles], fix.edits) or roles
    short = [claim for claim in claims if claim.shortfall(after)]
    if not short:
        yield fix
    for edit in short[0].more_quota(after) if len(short) == 1 else ():
        if trials.matcher_after([*fix.edits, edit]):
            yield Fix((*fix.edits, edit), fix.fits, ", and ".join(filter(None, (edit.words, fix.text))))
