"""Which pools are made, written, taken up and deleted.

A pool's Azure name carries a hash of what a running node cannot take up, so an old pool and its replacement are two
pools with one key, and a revert is an edit like any other.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from gpupools.addons import smoke_test
from gpupools.findings import Finding, counted, error, warning
from gpupools.nested import nested, overlaid, value_at
from gpupools.plan import node_metadata
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.overrides import reimaging_settings
from gpupools.plan.pool_inputs import Stated, stated_properties
from gpupools.transition import adopted_properties
from gpupools.transition.gpu_software import driver_image, restarts
from gpupools.transition.record import Ask, PoolEntry, Writes
from gpupools.transition.running import FAILED, Operator, Reply, Running, RunningPool, bounds_in, count_in
from gpupools.transition.steps import Step, StepKind
from gpupools.transition.writes import Send, Target, Write, plan_write

_VERSION = "orchestratorVersion"


@dataclass(frozen=True)
class PoolChange:
    """What happens to one pool of the plan."""

    running: RunningPool  # without `live` if it has to be made
    write: Write
    least: int  # nodes
    count: int | None  # to send. None has AKS keep the count that it has when the write arrives
    kept_inputs: Mapping[str, Any]  # to lay over an AKS pool's, so that the write undoes nothing that costs nodes
    is_taken_up: bool  # Azure has it, and Pulumi's state is to get it
    comes_with_cluster: bool  # the write that makes the cluster makes it too
    deleted_first: RunningPool | None  # its predecessor, whose quota it needs
    rolls_over: tuple[str, ...]  # the pools from which it takes over node by node
    is_on_trial: bool  # its first node is kept for its smoke test
    driver_to_prove: str  # the start of a new driver's image
    entry: PoolEntry
    steps: tuple[Step, ...]
    findings: tuple[Finding, ...]


def plan_pool(pool: PoolPlan, plan: ClusterPlan, running: Running, digest: object, operator: Operator) -> PoolChange:
    """`operator` is the plan's."""
    own = running.pool(pool.azure_name)
    if own.state == "Deleting":
        own = replace(own, live=None)
    former = [each for each in departing(plan, running) if each.key == pool.name]
    entry = running.record.pools.get(own.name, PoolEntry())
    if own.live is None and (own.stored is not None or own.name in running.record.pools):
        entry = PoolEntry(rebuilds=entry.rebuilds + 1)

    deleted_first = None
    if pool.settings.replace == "delete-first" and own.live is None and own.stored is None and not pool.is_adopted:
        # Pulumi can delete only one first. A replacement that failed has only asked for its nodes.
        deleted_first = max(former, key=lambda each: (_may_run_pods(each, running), each.count), default=None)
    busy = [each for each in (*former, *_renamed_to(pool, plan, running)) if _may_run_pods(each, running)]
    takes_over = pool.max_count > 0 and not deleted_first and bool(busy)
    rolls = takes_over and plan.drain_seconds() > 0 and not pool.is_adopted
    driver = _driver_to_prove(pool, plan, own, running, operator)
    must_work = takes_over or _brings_a_new_driver(pool, plan, former, running)
    # After a blocked patch, an AKS pool that works is Failed too. A write would resume that patch.
    is_broken = own.state in FAILED and not (plan.is_aks and rolls and _may_run_pods(own, running))
    need = ""
    if must_work and (own.count == 0 or is_broken):
        need = f"{own.name} needs a node that works before it can take over"
        entry = replace(entry, is_proved=entry.is_proved or own.count == 0)
    elif driver and own.count == 0:
        need = f"{own.name} needs a node on which to prove its new driver"

    least = max(pool.min_count if pool.has_stated_size else 0, 1 if must_work or driver else 0)
    if rolls:
        least = min(least, max(own.count, pool.nodes_beside(sum(each.count for each in busy))))
    target = _target(pool, plan, own, digest, need, least, is_gated=entry.is_gated)
    last = running.record.writes.get(own.name, Writes())
    write = plan_write(target, last, running.record.owner, plan.settings.acknowledge)
    is_taken_up = own.stored is None and (own.live is not None or pool.is_adopted)
    steps = [Step(StepKind.TAKE_UP, own.name)] if is_taken_up else []
    steps += (step for step in write.steps if not (is_taken_up and step.kind is StepKind.CREATE))
    if plan.is_aks and write.send is Send.NOW:
        steps += _other_disruptions(pool, own, running)
    if own.live is not None:
        steps += restarts(pool, own, running, operator)
    is_gated = rolls or any(step.kind is StepKind.SHRINK for step in steps) or (entry.is_gated and bool(target.drift))
    return PoolChange(
        running=own,
        write=write,
        least=least,
        count=_count(pool, own, least, write.most),
        kept_inputs=_kept_inputs(pool, write, least),
        is_taken_up=is_taken_up and own.live is not None,
        comes_with_cluster=pool.is_system and not running.lists_pools,
        deleted_first=deleted_first,
        rolls_over=tuple(each.name for each in busy) if rolls else (),
        is_on_trial=rolls and own.count == 0 and any(addon.name == smoke_test.NAME for addon in pool.addons),
        driver_to_prove=driver,
        entry=replace(entry, is_protected=pool.settings.protect, is_gated=is_gated, driver=pool.driver_version or ""),
        steps=tuple(steps),
        findings=(*_obstacles(pool, plan, own, former, running), *write.findings),
    )


def _renamed_to(pool: PoolPlan, plan: ClusterPlan, running: Running) -> Iterator[RunningPool]:
    """The departing pools whose key is gone, and for which this is the first new pool of the same size."""
    keys = {each.key for each in running.pools.values()}

    def is_gated(name: str) -> bool:
        return running.record.pools.get(name, PoolEntry()).is_gated

    for old in (each for each in departing(plan, running) if each.key not in plan.node_pools):
        alike = (new for new in plan.pools.values() if new.size.size.lower() == old.vm_size.lower())
        heirs = (new for new in alike if new.name not in keys or (is_gated(old.name) and is_gated(new.azure_name)))
        if next(heirs, None) is pool:
            yield old


def _driver_to_prove(pool: PoolPlan, plan: ClusterPlan, own: RunningPool, running: Running, operator: Operator) -> str:
    old, new = (driver_image(each.drivers.get(own.name)) for each in (running.operator, operator))
    is_unproved = old not in ("", new) or own.name in running.unfinished_gate.proving
    return new if is_unproved and own.live is not None and _can_prove(pool, plan) else ""


def _brings_a_new_driver(pool: PoolPlan, plan: ClusterPlan, former: list[RunningPool], running: Running) -> bool:
    """Whether it replaces a pool that has another driver. It is then tested even if that pool has no nodes."""
    drivers = {running.record.pools.get(each.name, PoolEntry()).driver for each in former} - {""}
    return bool(pool.driver_version and drivers - {pool.driver_version}) and _can_prove(pool, plan)


def _can_prove(pool: PoolPlan, plan: ClusterPlan) -> bool:
    return bool(pool.max_count and pool.gpu_software and plan.settings.smoke_test and plan.drain_seconds())


def to_make(plan: ClusterPlan, running: Running) -> list[PoolPlan]:
    return [pool for pool in plan.pools.values() if running.pool(pool.azure_name).live is None and not pool.is_adopted]


def departing(plan: ClusterPlan, running: Running) -> list[RunningPool]:
    """The pools that Pulumi will delete, since its state has them and the plan does not."""
    planned = {pool.azure_name for pool in plan.node_pools.values()}
    return [pool for pool in running.pools.values() if pool.stored is not None and pool.name not in planned]


def _may_run_pods(pool: RunningPool, running: Running) -> bool:
    """Whether a pool has nodes. One that never came up has only asked for them, but an old one may fail and be busy."""
    return pool.count > 0 and not (running.record.is_new(pool.name) and pool.state in (*FAILED, "Creating"))


def ask_of(pool: PoolPlan, plan: ClusterPlan) -> Ask:
    reimaging = {each.path: each.value for each in _reimaging(pool, plan)}
    if plan.is_aks and pool.settings.governs("kubernetesVersion"):
        reimaging[_VERSION] = pool.kubernetes_version
    return Ask(pool.max_count if pool.has_stated_size else None, reimaging)


def _reimaging(pool: PoolPlan, plan: ClusterPlan) -> list[Stated]:
    """The settings whose change reimages a pool's nodes. The version is not one that anyone can change back."""
    if not plan.is_aks:
        return []
    stated = {each.setting: each for each in stated_properties(pool) if each.change == "reimages"}
    unstated = [] if pool.is_adopted else [each for each in reimaging_settings() if each not in stated]
    off = [Stated(setting, tuple(setting.split(".")[1:]), False, "reimages") for setting in unstated]
    return [each for each in (*stated.values(), *off) if each.path != _VERSION]


def _target(
    pool: PoolPlan, plan: ClusterPlan, own: RunningPool, digest: object, need: str, least: int, *, is_gated: bool
) -> Target:
    live = own.live or {}
    unmet = {each.path: each.value_in(live) or False for each in _reimaging(pool, plan) if not each.holds_in(live)}
    target = Target(
        name=own.name,
        path=pool.path,
        resource=own,
        digest=digest,
        ask=ask_of(pool, plan),
        count=own.count,
        count_path=pool.max_count_path,
        reach=(bounds_in(live) or (0, 0))[1],
        unmet=unmet,
        resumes=plan.is_aks,
        need=need,
    )
    is_outgrown = own.count > pool.max_count
    is_resized = not (_has_size(live, pool, least) or is_outgrown)
    if is_gated and pool.has_stated_size and (is_resized or own.count < least):
        return replace(target, drift=f"The size of {own.name} is left from an unfinished handover")
    if not pool.is_adopted:
        # Left to Pulumi, a write that puts the size back would have a stale count and no new tag.
        is_stale = not _has_size(own.stored or {}, pool, least)
        is_due = is_resized and (pool.autoscaled or is_stale)  # a fixed count is put back once Pulumi knows of it
        drift = f"The size of {own.name} was changed outside Pulumi" if is_due else ""
        return replace(target, drift=drift, follows_refresh=not is_stale)
    # Pulumi's state has stale copies of all that the stack file leaves unstated, so it may write only for a cause.
    drifted = adopted_properties.unmet_settings(pool, live) - ({"maxCount", "count"} if is_outgrown else set())
    unseen = sorted(drifted - adopted_properties.unmet_settings(pool, own.stored or {}))
    drift = f"{own.name} was changed outside Pulumi, in {', '.join(unseen)}" if unseen else ""
    return replace(target, drift=drift, follows_refresh=bool(drifted))


def _has_size(reply: Reply, pool: PoolPlan, least: int) -> bool:
    if not pool.autoscaled:
        return count_in(reply) in (None, least)
    return bounds_in(reply) in (
        None,
        (pool.min_count if "sku" in reply else min(pool.min_count, least), pool.max_count),
    )


def _count(pool: PoolPlan, own: RunningPool, least: int, most: int | None) -> int | None:
    if most is not None and not pool.autoscaled:
        return least if least < pool.min_count else most
    count = max(own.count if most is None else min(own.count, most), least)
    is_unknown = own.live is None and most is None
    return None if is_unknown or (value_at(own.live, "enableAutoScaling") and count == own.count) else count


def _kept_inputs(pool: PoolPlan, write: Write, least: int) -> dict[str, Any]:
    kept = {"maxCount": write.most} if pool.autoscaled and write.most != pool.max_count else {}
    if pool.autoscaled and pool.has_stated_size and least < pool.min_count:
        kept["minCount"] = least
    for path, value in write.kept.items():
        kept = overlaid(kept, nested(path.split("."), value))
    return kept


def _other_disruptions(pool: PoolPlan, own: RunningPool, running: Running) -> Iterator[Step]:
    """What else a write to a live AKS pool does to its pods."""
    if own.live is None:
        return
    if any(each.path == _VERSION and not each.holds_in(own.live) for each in stated_properties(pool)):
        yield Step(StepKind.REIMAGE, own.name, f"Kubernetes {pool.kubernetes_version}")
    for taint in adopted_properties.missing_taints(pool, own.live):
        if taint.endswith(":NoExecute"):
            yield Step(StepKind.EVICT, own.name, taint)
    # Azure shows a taint or a label once it has accepted the write, which may not have reached every node.
    if own.state != "Succeeded" and own.name in running.unfinished_gate.changing:
        yield Step(StepKind.RECONFIGURE, own.name, "its last change did not finish")


def _obstacles(
    pool: PoolPlan, plan: ClusterPlan, own: RunningPool, predecessors: list[RunningPool], running: Running
) -> Iterator[Finding]:
    if pool.is_adopted:
        return
    if own.live is None:
        if own.stored is not None and running.lists_pools:
            yield warning("write-resent", "", f"Azure does not have {own.name}, so `pulumi up` sends it again.")
    elif own.stored is None and not _is_ours(own, plan, running):
        yield error(
            "pool-unmanaged",
            pool.path,
            f"would be made as {own.name}, which exists and lacks this stack's mark. If another stack made it, give "
            "this pool another name. If an older gpupools made it in an update that did not finish, finish that "
            "update with that release.",
        )
    elif predecessors and pool.settings.replace == "delete-first":
        yield warning(
            "delete-first-too-late",
            f"{pool.path}.replace",
            f"cannot delete {predecessors[0].name} first, because {own.name} exists already. If quota "
            "is short, revert the edit and run `pulumi up`, then make it again with delete-first.",
        )


def _is_ours(pool: RunningPool, plan: ClusterPlan, running: Running) -> bool:
    """Whether this stack made a pool that its state lacks. On AKS, other stacks may add pools to the same cluster."""
    mark = pool.tag.owner
    if pool.name == node_metadata.SYSTEM and not plan.is_existing:  # it came with the cluster
        return True
    if pool.is_the_users or not mark:
        return False
    is_the_clusters = running.cluster.stored is not None and mark == running.cluster.tag.owner
    return not plan.is_aks or mark == running.record.owner or (is_the_clusters and not pool.tag.is_legacy)


@dataclass(frozen=True)
class Strays:
    """The live pools that may be this stack's, and that neither its state nor its plan has."""

    taken_up: tuple[RunningPool, ...]  # a killed run made them. The next run finds them in the state, and deletes them
    entries: Mapping[str, PoolEntry]
    findings: tuple[Finding, ...]


def strays(plan: ClusterPlan, running: Running) -> Strays:
    record = running.record
    others = {node_metadata.SYSTEM, *(pool.azure_name for pool in plan.all_pools), *record.adopted}
    taken_up, entries, findings = [], {}, []
    for pool in running.pools.values():
        key = value_at(pool.live, f"tags.{node_metadata.POOL_TAG}")
        if not key or pool.stored is not None or pool.is_the_users or pool.name in others or pool.state == "Deleting":
            continue
        entry = record.pools.get(pool.name)
        found = f"Azure has the pool {pool.name}, with {counted(pool.count, 'node')}, which the stack file does not."
        if entry and record.is_new(pool.name) and pool.tag.owner == record.owner:
            taken_up.append(replace(pool, key=key))
            entries[pool.name] = replace(entry, is_protected=False)
            remedy = "This update puts it in Pulumi's state. Run `pulumi up` once more, which drains and deletes it."
            findings.append(warning("pool-forgotten", "pools", f"{found} A killed run made it. {remedy}"))
        elif entry or _is_ours(pool, plan, running) or not (plan.is_existing or pool.tag.owner):
            entries |= {pool.name: entry} if entry else {}
            remedy = (
                f"It is billed, and may be in use. If it is this stack's, put pools.{key} back as it was, and "
                "`pulumi up` takes it up. Removing it after that drains it."
            )
            findings.append(warning("pool-forgotten", "pools", f"{found} Pulumi's state lacks it too. {remedy}"))
    return Strays(tuple(taken_up), entries, tuple(findings))
