"""The gate's next moves, from one look at the cluster. It is asked again and again, and remembers nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gpupools.findings import counted
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.node_metadata import POOL, SAFE_TO_EVICT
from gpupools.plan.queues import TEAM_OF_POD, amount_of
from gpupools.transition.gate import Clearance
from gpupools.workloads.fit.demand import ONE
from gpupools.workloads.fit.nodes import node_groups
from gpupools.workloads.fit.obstacles import Matcher
from gpupools.workloads.live import Cluster, Node, Pod, Room

_PROTECTED = f'annotated {SAFE_TO_EVICT}: "false", so it has to finish by itself'

# By Azure name, the nodes that Azure reports. None says that the pool is missing, failed or stopped.
Counts = Mapping[str, int | None]


@dataclass
class Moves:
    cordon: list[Node] = field(default_factory=list)
    uncordon: list[Node] = field(default_factory=list)
    evict: list[Pod] = field(default_factory=list)
    delete: list[Node] = field(default_factory=list)
    grow: dict[str, int] = field(default_factory=dict)  # the count that a pool is to have
    waits: list[str] = field(default_factory=list)  # what cannot be hurried, each as a line for the user
    leaving: list[Node] = field(default_factory=list)
    expected: list[Pod] = field(default_factory=list)  # pending pods for which room was set aside

    @property
    def changes_nodes(self) -> bool:
        return bool(self.cordon or self.uncordon or self.delete or self.grow)

    @property
    def is_clear(self) -> bool:
        return not (self.changes_nodes or self.evict or self.waits)


def next_moves(clearance: Clearance, plan: ClusterPlan, cluster: Cluster, counts: Counts) -> Moves:
    moves = Moves()
    pools = [*clearance.closed, *(each.pool for each in clearance.departures)]
    moves.waits += _unseen_nodes(pools, cluster, counts)
    if moves.waits:
        return moves
    moves.cordon += (node for node in cluster.nodes if node.pool in clearance.at_once and not node.is_cordoned)
    _Handover(clearance, plan, cluster, counts, moves).decide()
    for pool in clearance.closed:
        staying = [node for node in cluster.nodes_of(pool) if node not in moves.leaving]
        held = [pod for node in staying for pod in node.work if pod.is_protected]
        moves.waits += (f"{pod} on {pod.node}: {_PROTECTED}" for pod in held)
        if pool in clearance.at_once:
            continue
        if not held and any(node.work for node in staying) and not _is_awaited(pool, plan, cluster):
            # Its other pods will be evicted a node at a time, and need the rest of the pool to go to.
            moves.uncordon += (node for node in staying if node.has_our_cordon)
        else:
            moves.cordon += (node for node in staying if not node.is_cordoned)
    queued = [pod for pod in cluster.pods if pod.labels.get(TEAM_OF_POD) in clearance.queues]
    queued += (pod for team in clearance.shrunk_queues for pod in _over_quota(team, plan, cluster))
    moves.waits += (f"{pod} of the queue {pod.labels[TEAM_OF_POD]}: {_PROTECTED}" for pod in queued if pod.is_protected)
    return moves


def _unseen_nodes(pools: Sequence[str], cluster: Cluster, counts: Counts) -> Iterator[str]:
    """Finding no node is no proof that a pool is idle."""
    found = Counter(node.pool for node in cluster.nodes)
    for pool in pools:
        if found[pool] < (count := counts[pool] or 0):
            yield f"Azure reports {counted(count, 'node')} in {pool}, but the cluster shows {found[pool]}"
        elif counts[pool] is None and not any(found[each] for each in counts) and any(counts.values()):
            yield f"Azure cannot count the nodes of {pool}, and the cluster shows none of the stack's"


def _is_awaited(pool: str, plan: ClusterPlan, cluster: Cluster) -> bool:
    """Whether a protected pod would start on the pool if it were opened."""
    keys = {node.labels.get(POOL) for node in cluster.nodes_of(pool)}
    matcher = Matcher([group for group in node_groups(plan) if group.name in keys], admitted=False)
    pending = (pod for pod in cluster.pods if pod.is_protected and not pod.node)
    return any(not match.obstacles for pod in pending for match in cluster.matches(pod, matcher))


def _over_quota(team: str, plan: ClusterPlan, cluster: Cluster) -> Iterator[Pod]:
    """The team's pods on each pool where they would be borrowers, any of which Kueue may stop."""
    for pool in plan.pools.values():
        nodes = (node for node in cluster.nodes if node.labels.get(POOL) == pool.name)
        pods = [pod for node in nodes for pod in node.work if pod.labels.get(TEAM_OF_POD) == team]
        quota = plan.settings.queues[team].gpus.get(pool.name, 0)
        used = {name: sum(pod.demand.requests.get(name, 0) for pod in pods) for name in pool.gpu_resources}
        if any(count > amount_of(name, quota, pool) * ONE for name, count in used.items()):
            yield from pods


class _Handover:
    """Empties and deletes nodes. A successor gains a node before the old pool loses one."""

    def __init__(self, clearance: Clearance, plan: ClusterPlan, cluster: Cluster, counts: Counts, moves: Moves) -> None:
        self._departures = {each.pool: each for each in clearance.departures}
        self._keeps_closed, self._at_once = clearance.keeps_closed, clearance.at_once
        self._stuck: list[Node] = []  # empty, but they go only with their pool
        self._plan, self._cluster, self._counts, self._moves = plan, cluster, counts, moves
        successors = {each.successor for each in clearance.departures}
        self._successors = [pool for pool in plan.all_pools if pool.azure_name in successors]

    def decide(self) -> None:
        moves = self._moves
        for departure in self._departures.values():
            nodes = sorted(self._cluster.nodes_of(departure.pool), key=_idlest_first)
            excess = max(len(nodes) - departure.keep, 0)
            moves.leaving += nodes[:excess]
            self._stuck += (node for node in nodes[max(len(nodes) - departure.floor, 0) : excess] if not node.work)
            if not self._keeps_closed(departure.pool):
                moves.uncordon += (node for node in nodes[excess:] if node.has_our_cordon)
        moves.cordon += (node for node in moves.leaving if not (node.is_cordoned or node in moves.cordon))
        if moves.changes_nodes:  # a pod may have arrived just before its node's cordon
            return
        busy = sorted((node for node in moves.leaving if node.work), key=_idlest_first)
        is_short = any(self._count(pool) < pool.min_count for pool in self._successors)
        if busy or is_short or any(each.keep for each in self._departures.values()):
            self._delete_idle_nodes()  # otherwise Pulumi is about to delete the whole pools
        if not moves.delete:
            self._grow_to_minimum()
        if work := {node: node.work for node in busy} | dict(self._pods_under_new_taints()):
            self._move_pods(work)

    def _pods_under_new_taints(self) -> Iterator[tuple[Node, list[Pod]]]:
        """A NoExecute taint would evict these at once, whatever their budgets and the room elsewhere."""
        for pool in (pool for pool in self._plan.all_pools if pool.azure_name in self._at_once):
            taints = [taint for taint in pool.taints if taint.effect == "NoExecute"]
            for node in self._cluster.nodes_of(pool.azure_name):
                pods = [pod for pod in node.work if not (pod.is_protected or all(map(pod.tolerates, taints)))]
                if pods and node not in self._moves.leaving:
                    yield node, pods

    def _count(self, pool: PoolPlan) -> int:
        count = self._counts[pool.azure_name]
        return sum(node.is_ready for node in self._cluster.nodes_of(pool.azure_name)) if count is None else count

    def _old_nodes(self, successor: PoolPlan) -> list[Node]:
        leaving = (node for node in self._moves.leaving if node not in self._stuck)
        return [node for node in leaving if self._departures[node.pool].successor == successor.azure_name]

    def _delete_idle_nodes(self) -> None:
        """GPUs that are given back may be gone for good, so the two pools never fall short of the minimum."""
        idle = [node for node in self._moves.leaving if not (node.work or node in self._stuck)]
        self._moves.delete += (node for node in idle if not self._departures[node.pool].successor)
        for pool in self._successors:
            old = self._old_nodes(pool)
            surplus = max(len(old) + self._count(pool) - pool.min_count, 0)
            self._moves.delete += [node for node in old if not node.work][:surplus]

    def _grow_to_minimum(self) -> None:
        for pool in self._successors:
            wanted = pool.nodes_beside(len(self._old_nodes(pool)))
            if self._count(pool) < min(wanted, pool.min_count):
                self._moves.grow[pool.azure_name] = wanted

    def _move_pods(self, busy: Mapping[Node, Sequence[Pod]]) -> None:
        moves, cluster = self._moves, self._cluster
        room = Room(cluster, [node for node in cluster.nodes if node.is_ready and not node.is_cordoned])
        work = [pod for pods in busy.values() for pod in pods if not pod.is_protected]
        # These are ahead in the scheduler's queue, or their replacements soon will be.
        ahead = [*(pod for pod in work if pod.stops_at), *(pod for pod in cluster.pods if work and not pod.node)]
        backlog = [pod for pod in ahead if not room.promise(pod)]
        moves.expected = [pod for pods in room.promised.values() for pod in pods if not pod.node]
        homeless: dict[Node, list[Pod]] = {node: [] for node in busy}
        for node, pods in busy.items():
            needs_room = node.pool not in self._departures or self._departures[node.pool].needs_room
            for pod in pods:
                if pod.stops_at or pod.is_protected:
                    moves.waits.append(f"{pod} on {node.name}: {'shutting down' if pod.stops_at else _PROTECTED}")
                elif not needs_room or room.promise(pod):
                    moves.evict.append(pod)
                else:
                    homeless[node].append(pod)
        # A new node is worth its price only if it frees an old one, and none is about to be freed anyway.
        may_grow = not moves.changes_nodes and all(homeless[node] for node in busy if not node.is_held)
        matcher = Matcher(node_groups(self._plan), admitted=False)
        # The backlog would take a new node. Where that is wanted, the autoscaler adds it.
        wanted = {m.group.name: pod for pod in backlog for m in cluster.matches(pod, matcher) if not m.obstacles}
        for node, pods in homeless.items():
            for pod in pods:
                pool, why = self._pool_for(pod, matcher)
                if pool and pool.name in wanted:
                    why += f", but pods that are pending, such as {wanted[pool.name]}, would take a new node first"
                elif pool and may_grow and not (node.is_held or moves.grow):
                    self._grow_if_full(pool, room)
                moves.waits.append(f"{pod} on {node.name}: {why}")

    def _pool_for(self, pod: Pod, matcher: Matcher) -> tuple[PoolPlan | None, str]:
        """A pool that can grow and can run the pod, and why the pod has to wait."""
        matches = {match.group.name: match for match in self._cluster.matches(pod, matcher)}
        others = sorted((pool for pool in self._plan.all_pools if pool.autoscaled), key=_smallest_first)
        for pool in (*self._successors, *others):
            count = self._counts[pool.azure_name]
            is_open = pool.azure_name not in (*self._departures, *self._at_once)
            can_grow = is_open and count is not None and count < pool.max_count
            if can_grow and not matches[pool.name].obstacles:
                return pool, f"no node has room for it yet, and {pool.azure_name} could run it"
        reasons = " ".join(matches[pool.name].reason for pool in self._successors if matches[pool.name].obstacles)
        return None, f"it cannot run on {reasons}".rstrip(".") if reasons else "no other node has room for it"

    def _grow_if_full(self, pool: PoolPlan, room: Room) -> None:
        """A machine without pods is still starting, or else shows that another would be of no use."""
        in_use = [node for node in self._cluster.nodes_of(pool.azure_name) if node.work or room.promised[node.name]]
        if self._count(pool) <= len(in_use):
            self._moves.grow[pool.azure_name] = min(self._count(pool) + pool.spare_nodes, pool.max_count)


def _idlest_first(node: Node) -> tuple[object, ...]:
    """Among equals, a node that is cordoned already stays the choice."""
    return node.is_held, bool(node.work), node.is_ready, not node.is_cordoned, len(node.work), node.name


def _smallest_first(pool: PoolPlan) -> tuple[int, int]:
    return pool.size.gpus or 0, pool.size.vcpus or 0


def unproved_driver(pool: str, image: str, cluster: Cluster) -> str:
    """Why the pool's new driver does not count as working yet, or nothing once it works on one node.

    The operator starts its validator anew after each driver, and that is ready only when it has run a CUDA program.
    """
    reasons = []
    for node in cluster.nodes_of(pool):
        drivers = (pod for pod in node.pods if pod.labels.get("app.kubernetes.io/component") == "nvidia-driver")
        driver = next((pod for pod in drivers if pod.runs(image)), None)
        if driver and not driver.is_ready:
            reasons.append(f"{driver} on {node.name}: {driver.trouble or 'not ready'}")
        elif driver:
            if any(pod.labels.get("app") == "nvidia-operator-validator" and pod.is_ready for pod in node.pods):
                return ""
            reasons.append(f"the operator has not validated the driver on {node.name}")
    return reasons[0] if reasons else f"no node of {pool} has started {image} yet"
