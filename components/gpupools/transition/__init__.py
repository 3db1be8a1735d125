"""From what runs and a plan to the steps and refusals of an update. Plain data goes in and comes out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gpupools.findings import Finding
from gpupools.plan.model import ClusterPlan
from gpupools.rules import dates, first_update, quota
from gpupools.rules.warning_ids import unacknowledged_errors
from gpupools.transition import adoption, cluster_edits, defaults, kubernetes_versions, pools, system_pool
from gpupools.transition.aks_cluster import plan_cluster_write
from gpupools.transition.control_plane import ControlPlaneChange, plan_control_plane
from gpupools.transition.gate import GatePlan, next_entry, plan_gate
from gpupools.transition.gpu_software import operator_restart, planned_operator
from gpupools.transition.pools import PoolChange
from gpupools.transition.record import CLUSTER, PoolEntry, Record
from gpupools.transition.running import Running, RunningPool
from gpupools.transition.steps import Step, StepKind
from gpupools.transition.writes import Write


@dataclass(frozen=True)
class Transition:
    findings: Sequence[Finding]  # with an error among them, nothing else here may be acted on
    steps: Sequence[Step]
    gate: GatePlan
    record: Record  # to store before the first step
    cluster: Write | None  # of an AKS cluster that the stack makes
    control_plane: ControlPlaneChange
    pools: Mapping[str, PoolChange]  # by the key in the stack file
    strays: Sequence[RunningPool]  # to put in Pulumi's state as they are


def transition(running: Running, plan: ClusterPlan, digests: Mapping[str, object] | None = None) -> Transition:
    """`digests` are the requests', by a pool's Azure name or under CLUSTER. One that is missing counts as edited."""
    digests = digests or {}
    rebuilds = cluster_edits.rebuild_reasons(running.built, plan)
    refusals = list(cluster_edits.refusals(plan, running, rebuilds))
    deployed = kubernetes_versions.deployed(running)
    is_asked_already = plan.is_existing and running.lists_pools  # about the other cluster
    if rebuilds and not is_asked_already:
        running, deployed = _without_cluster(running), dates.NOTHING
    adopted = adoption.next_entries(plan, running)
    operator = planned_operator(plan)
    changes = {
        key: pools.plan_pool(pool, plan, running, digests.get(pool.azure_name), operator)
        for key, pool in plan.node_pools.items()
    }
    strays = pools.strays(plan, running)
    cluster = plan_cluster_write(plan, running, digests.get(CLUSTER)) if plan.is_aks and plan.system else None
    control_plane = ControlPlaneChange() if plan.is_aks else plan_control_plane(plan, running.control_plane)

    first = {change.deleted_first.name for change in changes.values() if change.deleted_first}
    leaving = sorted(pool.name for pool in pools.departing(plan, running) if pool.live is not None)
    steps = [
        *(cluster.steps if cluster else ()),
        *(Step(StepKind.TAKE_UP, pool.name) for pool in strays.taken_up),
        *(step for name in leaving for step in operator_restart(running.pool(name), running, operator)),
        *(Step(StepKind.REMOVE_FIRST, name) for name in leaving if name in first),
        *(step for change in changes.values() for step in change.steps),
        *(Step(StepKind.REMOVE, name) for name in leaving if name not in first),
        *_queue_steps(running, plan),
    ]
    gate = plan_gate(steps, list(changes.values()), plan, running)

    asked, unasked = defaults.judge(plan, running, operator)
    findings = [
        *refusals,
        *unasked,
        *system_pool.refusals(plan, running),
        *adoption.findings(plan, running, adopted),
        *(kubernetes_versions.version_refusals(plan, running) if plan.is_aks else ()),
        *control_plane.findings,
        *(cluster.findings if cluster else ()),
        *(finding for change in changes.values() for finding in change.findings),
        *strays.findings,
        *dates.check(plan, deployed),
        *quota.check_new_pools(pools.to_make(plan, running), running.quotas),
        *(first_update.check(plan) if deployed is None and not running.is_mocked else ()),
    ]

    last = running.record
    entries = {
        **strays.entries,
        **{name: replace(last.pools.get(name, PoolEntry()), is_gated=True) for name in leaving},
        **{change.running.name: change.entry for change in changes.values()},
    }
    writes = {name: each for name, each in last.writes.items() if name in entries}
    writes |= {change.running.name: change.write.record for change in changes.values()}
    record = Record(
        owner=last.owner,
        writes=writes | ({CLUSTER: cluster.record} if cluster else {}),
        pools=entries,
        gate=next_entry(last.gate, gate, plan),
        adopted=adopted,
        asked=asked,
    )
    findings = unacknowledged_errors(dict.fromkeys(findings), plan.settings.acknowledge)
    return Transition(findings, steps, gate, record, cluster, control_plane, changes, strays.taken_up)


def _queue_steps(running: Running, plan: ClusterPlan) -> Iterator[Step]:
    for team, gpus in running.queues.items():
        if (queue := plan.settings.queues.get(team)) is None:
            yield Step(StepKind.REMOVE_QUEUE, team)
        elif any(queue.gpus.get(pool, 0) < before for pool, before in gpus.items()):
            yield Step(StepKind.SHRINK_QUEUE, team)


def _without_cluster(running: Running) -> Running:
    """What is left when the cluster is replaced: the pools in Pulumi's state, and nothing live."""
    stored = {name: replace(pool, live=None) for name, pool in running.pools.items() if pool.stored is not None}
    return replace(running, cluster=replace(running.cluster, live=None), pools=stored, lists_pools=False, queues={})
