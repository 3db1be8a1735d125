"""A verdict for each workload. Each is judged alone, beside the DaemonSets among the manifests."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gpupools.findings import Finding, error, show, warning
from gpupools.plan import node_metadata
from gpupools.plan.model import ClusterPlan
from gpupools.workloads.files import matching_files
from gpupools.workloads.fit import admission, caveats, explanation, fallback, infiniband
from gpupools.workloads.fit.admission import Admission
from gpupools.workloads.fit.demand import Demand, demand_of
from gpupools.workloads.fit.edits import Trials
from gpupools.workloads.fit.fixes import Fix, fixes_for
from gpupools.workloads.fit.nodes import node_groups
from gpupools.workloads.fit.obstacles import Matcher
from gpupools.workloads.fit.outcome import RoleOutcome, answer, assess, left_by, stuck_on
from gpupools.workloads.fit.reimaging import check_reimaging
from gpupools.workloads.manifests import Manifests, read_manifests
from gpupools.workloads.workload import Workload

_NO_FIX = "No simple fix was found. Add a pool that suits it, or ask for less."


@dataclass(slots=True)
class Verdict:
    workload: Workload
    fits: bool | None = True  # None if it depends on something that is not modelled
    pools: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)  # why not elsewhere, then the fix
    caveats: list[Finding] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)  # alternatives, the closest first
    roles: Sequence[RoleOutcome] = ()
    admission: Admission = field(default_factory=Admission)
    # By the index of each role that priorities apply to, the pools that the autoscaler tries.
    orders: dict[int, list[list[str]]] = field(default_factory=dict)

    @property
    def teams(self) -> list[str]:
        return [claim.team for claim in self.admission.claims]

    @property
    def warnings(self) -> list[str]:
        return [caveat.message for caveat in self.caveats]

    @property
    def title(self) -> str:
        return f"{self.workload.kind}/{self.workload.name}"

    @property
    def advice(self) -> list[str]:
        if self.fits is not False or any(role.demand.invalid for role in self.roles):
            return []
        fixes = [f"{'Or' if index else 'Fix'}: {fix.text}." for index, fix in enumerate(self.fixes)]
        return fixes or ([] if self.admission.refusals else [_NO_FIX])

    @property
    def headlines(self) -> list[str]:
        is_daemon_set = self.workload.kind == "DaemonSet"
        return self.admission.problems + [
            _prefix(role, self.roles) + text
            for role in self.roles
            for text in (*role.demand.invalid, explanation.headline(role, is_daemon_set))
            if text
        ]

    @property
    def pool_lines(self) -> list[str]:
        """What each pool means for each role. If the workload does not fit, only for the roles at fault."""
        return [
            _prefix(role, self.roles) + line
            for role in self.roles
            if role.fails or self.fits is not False
            for line in explanation.pool_lines(role, self.workload.kind == "DaemonSet")
        ]

    @property
    def queue_lines(self) -> list[str]:
        if not self.teams or self.fits is False:
            return []
        where = "" if self.workload.namespace else ", if it is applied in a namespace of that team"
        return [f"Queue: {', '.join(self.teams)}{where}."]

    @property
    def order_lines(self) -> list[str]:
        return [
            _prefix(self.roles[index], self.roles) + fallback.order_line(order) for index, order in self.orders.items()
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.workload.kind,
            "name": self.workload.name,
            "namespace": self.workload.namespace or None,
            "fits": self.fits,
            "pools": self.pools,
            "queues": self.teams,
            "scaleUpOrder": [{"role": index, "pools": order} for index, order in self.orders.items()],
            "reasons": self.reasons,
            "warnings": self.warnings,
            "fixes": [fix.to_json() for fix in self.fixes],
        }

    def findings(self, lenient: bool = False, briefly: bool = False) -> Iterator[Finding]:
        path, place = f"workloads.{self.title}", self.workload.place
        if self.fits is False:
            message = "does not fit." if briefly else f"does not fit. {self.reasons[-1]}"
            if lenient:
                yield warning("workload-does-not-fit", path, message, place)
            else:
                yield error("workload-does-not-fit", path, message, place)
        yield from (replace(caveat, path=path, place=place) for caveat in self.caveats)


def check_workloads(plan: ClusterPlan, patterns: Sequence[str], root: Path) -> list[Finding]:
    """The findings of a stack's `workloads` setting."""
    manifests = read_listed(patterns, root)
    return findings_of(plan, manifests, judge_all(manifests.workloads, plan))


def read_listed(patterns: Sequence[str], root: Path) -> Manifests:
    """The manifests that a stack's `workloads` setting names."""
    files = [matching_files(pattern, root) for pattern in patterns]
    manifests = read_manifests((file for group in files for file in group), of_a_stack=True)
    for index, pattern in enumerate(patterns):
        if not files[index]:
            problem = f"{show(pattern)} matches no file. Write a path or glob from the project's root."
            manifests.findings.append(error("workload-files-missing", f"workloads[{index}]", problem))
    return manifests


def findings_of(plan: ClusterPlan, manifests: Manifests, verdicts: Sequence[Verdict]) -> list[Finding]:
    lenient = plan.settings.workload_check == "warn"
    has_gpus = any(pool.size.has_gpu for pool in plan.all_pools)
    of_workloads = [f for each in verdicts for f in each.findings(lenient or each.workload.may_run_anyway(has_gpus))]
    return [*manifests.findings, *check_reimaging(plan, manifests), *of_workloads]


def judge_all(workloads: Sequence[Workload], plan: ClusterPlan) -> list[Verdict]:
    groups, verdicts = node_groups(plan), {}
    alike: dict[Hashable, Verdict] = {}
    daemon_sets: list[Demand] = []
    for index, workload in enumerate(workloads):
        if workload.kind == "DaemonSet":
            demand = demand_of(workload.roles[0])
            identity = workload.namespace, workload.name, demand.shape  # a second copy takes no more room
            if identity not in alike:
                trials = Trials(Matcher(groups, admitted=False), plan)  # no fix of theirs edits the stack
                alike[identity] = _judge_daemon_set(workload, demand, trials, plan)
                groups = left_by(alike[identity].roles[0], groups)
                daemon_sets.append(demand)
            verdicts[index] = replace(alike[identity], workload=workload)
    trials = Trials(Matcher(groups), plan, daemon_sets)
    for index, workload in enumerate(workloads):
        if index not in verdicts:
            verdict = _judge_once(workload, trials, plan, alike)
            if (same := (id(verdict), admission.shape(workload))) not in alike:
                alike[same] = _with_queues(replace(verdict, workload=workload), trials, plan)
            verdicts[index] = replace(alike[same], workload=workload)
    return [verdicts[index] for index in range(len(workloads))]


def _judge_once(workload: Workload, trials: Trials, plan: ClusterPlan, alike: dict[Hashable, Verdict]) -> Verdict:
    """Its verdict, or that of an earlier workload that differs in nothing that matters."""
    demands = [demand_of(role) for role in workload.roles]
    if workload.is_partial:
        demands[0].unmodelled.append("GPU requests outside its pod templates")
    rough = _lone_pod_shape(workload, demands, trials.matcher)
    if same := alike.get(rough):
        return same
    links = infiniband.could_use_it(workload), infiniband.looks_for_nvlink(workload)
    together = caveats.talks_across_nodes(workload), links, workload.groups
    shape = workload.stops_no_pod_first, together, *(demand.shape for demand in demands)
    if shape not in alike:
        verdict = judge(workload, demands, trials)
        alike[shape] = _allow_for_other_pools(verdict, demands, plan)
        if rough and verdict.fits:  # a fix does depend on the amounts
            alike[rough] = alike[shape]
    return alike[shape]


def _with_queues(verdict: Verdict, trials: Trials, plan: ClusterPlan) -> Verdict:
    """The verdict on the nodes, narrowed to what the teams' queues allow."""
    roles, found = verdict.roles, admission.admit(verdict.workload, verdict.roles, plan)
    has_nodes, notes = verdict.fits is not False, [_not_modelled(found.doubts)] if found.doubts else []
    allowed = {index: pools for claim in found.claims for index, pools in claim.pools(roles).items()}
    pools = {
        name for index, role in enumerate(roles) for name in allowed.get(index, [m.group.name for m in role.possible])
    }
    # Kueue, and not the autoscaler, chooses their pool, and it gives the pods of one template of a gang only one.
    moot = ["workload-defeats-priority"] if allowed else []
    if len(allowed) == 1 and found.claims[0].gangs:
        moot.append("workload-spans-infiniband")
    verdict = replace(
        verdict,
        admission=found,
        pools=[name for name in verdict.pools if name in pools],
        caveats=[*(each for each in verdict.caveats if each.id not in moot), *notes, *found.caveats],
    )
    if found.problems or (found.claims and not has_nodes):
        fixes = verdict.fixes if not has_nodes else [Fix((), verdict.fits, "")] if found.shortfalls else []
        verdict = replace(verdict, fits=False, fixes=admission.within_quota(fixes, found.claims, roles, trials))
        reasons = verdict.reasons if has_nodes else verdict.reasons[:-1]
        return replace(verdict, reasons=[*reasons, " ".join([*verdict.headlines, *verdict.advice])])
    if has_nodes:
        orders = {index: fallback.order(role) for index, role in enumerate(roles) if index not in allowed}
        verdict.orders = {index: order for index, order in orders.items() if order}
    unsure = [each.message for each in (*notes, *found.caveats) if each.id != "workload-not-queued"]
    return replace(verdict, fits=None, reasons=[*verdict.reasons, *unsure]) if unsure and has_nodes else verdict


def _lone_pod_shape(workload: Workload, demands: Sequence[Demand], matcher: Matcher) -> Hashable:
    """A single pod's shape, without the amounts that every node holds. None for a workload of more pods."""
    if len(demands) != 1 or demands[0].role.replicas > 1 or workload.stops_no_pod_first:
        return None
    return demands[0].outline, matcher.deciding(demands[0].requests)


def judge(workload: Workload, demands: Sequence[Demand], trials: Trials) -> Verdict:
    """A workload's verdict on the nodes of `trials`. Where those know no stack, the cluster is taken to be AKS."""
    matcher, is_aks = trials.matcher, trials.plan is None or trials.plan.is_aks
    roles = assess(demands, matcher)
    names = {each.group.name for role in roles for each in role.possible if not each.doubts}
    pools = [group.name for group in matcher.groups if group.name in names]
    verdict = Verdict(workload, answer(roles), pools, roles=roles)
    for role in roles:
        prefix = _prefix(role, roles)
        notes = [_not_modelled(role.doubts, infiniband.remedy_for(role, trials))] if role.doubts else []
        verdict.reasons += [prefix + reason for each in role.matches if (reason := each.reason)]
        verdict.reasons += [prefix + note.message for note in notes]
        found = [*notes, *caveats.of_role(role, is_aks, is_daemon_set=not matcher.admitted)]
        verdict.caveats += [replace(caveat, message=prefix + caveat.message) for caveat in found]
    if verdict.fits is False:
        verdict.fixes = fixes_for(roles, trials)
        verdict.reasons.append(" ".join([*verdict.headlines, *verdict.advice]))
    elif matcher.admitted:
        verdict.caveats += [*caveats.of_rollout(workload, roles[0]), *caveats.of_fabric(workload, roles)]
        verdict.caveats += [*infiniband.of_run(workload, roles, trials), *_of_priorities(workload, roles)]
    return verdict


def _of_priorities(workload: Workload, roles: Sequence[RoleOutcome]) -> Iterator[Finding]:
    if caveats.talks_across_nodes(workload) and sum(role.demand.role.replicas for role in roles) > 1:
        return  # a distributed job does well to keep to one pool
    if workload.kind == "Job" and node_metadata.POOL in workload.roles[0].spec.node_selector:
        return  # a single run was sent to that pool, as by `gpupools job`
    for role in roles:
        for caveat in fallback.defeated_priorities(role):
            yield replace(caveat, message=_prefix(role, roles) + caveat.message)


def _prefix(role: RoleOutcome, roles: Sequence[RoleOutcome]) -> str:
    return f"{role.demand.role.name}: " if len(roles) > 1 else ""


def _judge_daemon_set(workload: Workload, demand: Demand, trials: Trials, plan: ClusterPlan) -> Verdict:
    verdict = judge(workload, [demand], trials)
    (role,) = verdict.roles
    if role.possible or stuck_on(role.matches):
        return verdict
    if demand.selectors_mention("windows"):  # charts ship these for clusters that have such nodes
        return replace(verdict, fits=True, reasons=verdict.reasons[:-1], fixes=[])
    return _allow_for_other_pools(verdict, [demand], plan)


def _allow_for_other_pools(verdict: Verdict, demands: Sequence[Demand], plan: ClusterPlan) -> Verdict:
    """The verdict, softened for an existing cluster, whose unseen pools may take any pod not meant for ours."""
    if not plan.is_existing:
        return verdict
    ours = [pool.azure_name for pool in plan.pools.values()]
    if any(each.invalid or each.wants_our_pools(ours) for each in demands):
        return verdict
    if verdict.fits is not False:
        return replace(verdict, caveats=[each for each in verdict.caveats if each.id != "workload-rollout-deadlock"])
    note = _not_modelled(["the existing cluster's other pools"])
    return replace(verdict, fits=None, reasons=[*verdict.reasons, note.message], caveats=[*verdict.caveats, note])


def _not_modelled(constraints: Sequence[str], remedy: str = "") -> Finding:
    problem = (
        "Whether it fits depends on something that gpupools cannot work out from these files: "
        f"{'; '.join(dict.fromkeys(constraints))}."
    )
    return warning("workload-not-modelled", "", f"{problem} {remedy}".rstrip())
