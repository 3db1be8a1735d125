"""What must be true of the pods before each disruptive step. A step's kind alone decides it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from gpupools.catalog import size_key
from gpupools.catalog.prices import Rate, prices_in
from gpupools.nested import value_at
from gpupools.plan.model import ClusterPlan
from gpupools.plan.node_metadata import SYSTEM
from gpupools.transition.pools import PoolChange
from gpupools.transition.record import GateEntry
from gpupools.transition.running import FAILED, Running, RunningPool
from gpupools.transition.steps import Step, StepKind


@dataclass(frozen=True)
class Departure:
    """Nodes that a pool gives up."""

    pool: str  # its Azure name
    keep: int = 0
    successor: str = ""  # the pool that gains a node for each that this one loses
    needs_room: bool = True  # whether its pods wait until they can run elsewhere
    rate: Rate | None = None
    floor: int = 0  # Azure lets this many go only with the whole pool


@dataclass(frozen=True)
class Clearance:
    """What one stage of the gate waits for."""

    closed: Sequence[str] = ()  # pools that stay, and must be free of protected pods
    queues: Sequence[str] = ()  # the same for teams' queues
    departures: Sequence[Departure] = ()
    at_once: Sequence[str] = ()  # those of the closed pools whose nodes all change together
    shrunk_queues: Sequence[str] = ()  # whose protected pods must fit in the new quota
    restarting: Sequence[str] = ()  # the pools that stay closed until the operator has restarted their daemons

    @property
    def subjects(self) -> list[str]:
        pools = [*self.closed, *(each.pool for each in self.departures)]
        return list(dict.fromkeys([*pools, *self.queues, *self.shrunk_queues]))

    def keeps_closed(self, pool: str) -> bool:
        return pool in self.closed or pool in self.restarting

    def cost_of_waiting(self, nodes: Mapping[str, int]) -> str:
        """What so many nodes of each departing pool cost, such as "$7.35 an hour". Empty if none has a price."""
        rates = [(nodes[each.pool], each.rate) for each in self.departures if nodes.get(each.pool)]
        known = [(count, rate) for count, rate in rates if rate]
        bound = "more than " if len(known) < len(rates) else ""
        about = "an estimated " if any(rate.is_estimate for _, rate in known) else ""
        return f"{bound}{about}${sum(count * rate.usd for count, rate in known):,.2f} an hour" if known else ""

    def __bool__(self) -> bool:
        return bool(self.subjects)


@dataclass(frozen=True)
class GatePlan:
    entry: Clearance = Clearance()  # before any write that it could concern
    before_pools: Clearance = Clearance()  # before the writes that shrink a pool, or delete it first
    after_pools: Clearance = Clearance()  # once the pools of the plan work
    drivers: Mapping[str, str] = field(default_factory=dict)  # by pool, the start of the image that must be proved

    @property
    def departures(self) -> list[Departure]:
        return [*self.entry.departures, *self.before_pools.departures, *self.after_pools.departures]


def plan_gate(steps: Sequence[Step], changes: Sequence[PoolChange], plan: ClusterPlan, running: Running) -> GatePlan:
    successors = {old: change.running.name for change in changes for old in change.rolls_over}
    closed, at_once, queues, shrunk_queues, before, after = set(), set(), [], [], [], []
    for step in (step for step in steps if step.kind.is_disruptive):
        pool, own, is_the_clusters = step.subject, running.pool(step.subject), step.subject not in running.pools
        departure = Departure(pool, step.nodes, rate=_rate(own, plan, running), floor=_floor(own))
        match step.kind:
            case StepKind.REMOVE:
                after.append(replace(departure, successor=successors.get(pool, "")))
            case StepKind.REMOVE_FIRST:
                before.append(replace(departure, needs_room=False))
            case StepKind.SHRINK:
                before.append(departure)
            case StepKind.REMOVE_QUEUE:
                queues.append(step.subject)
            case StepKind.SHRINK_QUEUE:
                shrunk_queues.append(step.subject)
            case StepKind.REIMAGE | StepKind.RESTART:
                closed |= {name for name, each in running.pools.items() if each.live} if is_the_clusters else {pool}
            case _:
                closed.add(pool)
                at_once.add(pool)
    restarting = _restarting(steps, running)
    at_once |= closed.intersection(restarting)  # or another edit would open it early
    first = [each for each in before if each.pool in closed]
    return GatePlan(
        entry=Clearance(sorted(closed), queues, first, sorted(at_once), shrunk_queues, restarting),
        before_pools=Clearance(departures=[each for each in before if each not in first], restarting=restarting),
        after_pools=Clearance(departures=after),
        drivers={change.running.name: change.driver_to_prove for change in changes if change.driver_to_prove},
    )


def _restarting(steps: Sequence[Step], running: Running) -> list[str]:
    """Departing pools too, since a revert may keep them. The operator goes on with what an unfinished run asked."""
    names = {step.subject for step in steps if step.kind is StepKind.RESTART_DAEMONS}
    names.update(running.unfinished_gate.restarting)
    last = running.record.gate
    names.update(set(last.restarting) & set(last.leaving))  # a round ends without waiting for a departing pool's
    return sorted(name for name in names if running.pool(name).live is not None)


def _rate(pool: RunningPool, plan: ClusterPlan, running: Running) -> Rate | None:
    """What one of its nodes costs. An existing cluster's region is Azure's word, whatever the stack names."""
    region = "".join(str(value_at(running.cluster.live, "location") or plan.location).split()).lower()
    planned = plan.pools.get(pool.key)
    is_same_size = planned is not None and size_key(planned.size.size) == size_key(pool.vm_size)
    stated = planned.size.usd_per_hour_linux if planned and is_same_size else None
    return prices_in(region).rate(pool.vm_size, spot=pool.is_spot, stated=stated)


def _floor(pool: RunningPool) -> int:
    """A system pool keeps a node. A failed AKS pool keeps its minimum, since to lower that would resume what failed."""
    least = int(value_at(pool.live, "minCount") or 0) if pool.state in FAILED else 0
    return max(least, int(pool.key == SYSTEM))


def next_entry(last: GateEntry, gate: GatePlan, plan: ClusterPlan) -> GateEntry:
    planned = {*(pool.azure_name for pool in plan.all_pools), *plan.settings.queues}
    is_reverted = not planned.isdisjoint(last.leaving)  # so its cordons have to be lifted
    if not (gate.entry or gate.departures or gate.drivers or gate.entry.restarting or is_reverted):
        return last
    removed = [*(each.pool for each in gate.departures), *gate.entry.queues]
    leaving = tuple(name for name in removed if name not in planned)
    return GateEntry(
        last.round + 1, leaving, tuple(gate.drivers), tuple(gate.entry.restarting), tuple(gate.entry.at_once)
    )
