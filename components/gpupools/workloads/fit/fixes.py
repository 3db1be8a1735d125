"""The fixes for a workload that does not fit. Each is tried, closest first, and offered only if it works."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, islice
from typing import Any

from gpupools import catalog
from gpupools.catalog import VmSize
from gpupools.config.pool import MAX_NODES
from gpupools.findings import counted
from gpupools.plan import node_metadata
from gpupools.plan.amd_driver import has_linux_driver
from gpupools.plan.vendors import Vendor, vendor_of
from gpupools.workloads.fit import routes
from gpupools.workloads.fit.demand import DISK, GIB, ONE, Demand, is_gpu
from gpupools.workloads.fit.edits import Edit, Trials
from gpupools.workloads.fit.intent import family, intent_of
from gpupools.workloads.fit.nodes import NodeGroup
from gpupools.workloads.fit.obstacles import Match
from gpupools.workloads.fit.outcome import RoleOutcome, answer, stuck_on
from gpupools.workloads.fit.packing import per_node
from gpupools.workloads.fit.routes import Pod

_NEW_POOL_COST = 35  # more than any edits of the pod, and less than another model of GPU
_MOST_ATTEMPTS = 12
_SIZES_TRIED = 3
_MOST_HALVINGS = 10


@dataclass(frozen=True)
class Fix:
    edits: tuple[Edit, ...]
    fits: bool | None  # None if, once applied, the answer depends on something that is not modelled
    text: str

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "fits": self.fits, "edits": [edit.to_json() for edit in self.edits]}


def fixes_for(roles: Sequence[RoleOutcome], trials: Trials) -> list[Fix]:
    """The closest fix that works. A second follows where the first changes the work's size or shape, or the bill."""
    demands = [role.demand for role in roles]
    if any(demand.invalid for demand in demands):
        return []
    is_daemon_set = not trials.matcher.admitted
    homeless = [
        (Pod(index, role.demand, intent_of(role.demand), is_daemon_set), role)
        for index, role in enumerate(roles)
        if is_daemon_set or not role.possible
    ]
    if not homeless:
        smaller_roles = [fewer(index, role, role.placed) for index, role in enumerate(roles) if role.fails]
        found = [_tried(demands, [], trials)]
        if all(edit.value for edit in smaller_roles):
            found.append(_tried(demands, smaller_roles, trials, rounds=0))
        return [fix for fix in found if fix]
    closest = _first(demands, [_candidates(pod, role, trials) for pod, role in homeless], trials)
    if closest is None:
        smaller = _scaled_down(homeless[0][0], trials) if len(roles) == 1 and not is_daemon_set else None
        return [smaller] if smaller else []
    if len(homeless) == 1 and any(edit.action == "replicas" for edit in closest.edits):
        larger = _first(demands, [_new_pools(*homeless[0], trials)], trials)
        if larger and larger.edits != closest.edits:
            return [closest, larger]
    return [closest]


def fewer(index: int, role: RoleOutcome, pods: int) -> Edit:
    words = f"run {counted(pods, 'pod')}"
    if scaled_by := role.demand.role.scaled_by:
        words += f", by lowering {scaled_by} too"
    return Edit("replicas", "", pods, words, index)


def _scaled_down(pod: Pod, trials: Trials) -> Fix | None:
    """Where the stack cannot grow enough for all the pods, a fix for half of them, or for half of that."""
    for halvings in range(1, _MOST_HALVINGS + 1):
        if not (pods := pod.demand.role.replicas // 2**halvings):
            break
        fewer = Edit("replicas", "", pods, f"run {counted(pods, 'pod')}", pod.role)
        for role in trials.run([pod.demand], [fewer]) or ():
            candidates = (
                edits if any(each.action == "replicas" for each in edits) else [*edits, fewer]
                for edits in _candidates(replace(pod, demand=role.demand), role, trials)
            )
            if fix := _first([pod.demand], [candidates], trials):
                return fix
    return None


def _first(demands: Sequence[Demand], candidates: Sequence[Iterator[list[Edit]]], trials: Trials) -> Fix | None:
    """The first fix that works. Each role moves on to its next candidate, and keeps its last when they run out."""
    chosen: list[list[Edit]] = [[] for _ in candidates]
    for _ in range(_MOST_ATTEMPTS):
        following = [next(each, None) for each in candidates]
        if not any(each is not None for each in following):
            break
        chosen = [old if new is None else new for old, new in zip(chosen, following, strict=True)]
        if fix := _tried(demands, [edit for edits in chosen for edit in edits], trials):
            return fix
    return None


def _tried(demands: Sequence[Demand], edits: list[Edit], trials: Trials, rounds: int = 3) -> Fix | None:
    """The edits as a fix, if they work. If they leave too few nodes, each round makes more room for one role."""
    if (roles := trials.run(demands, edits)) is None:
        return None
    if (fits := answer(roles)) is not False:
        return Fix(tuple(edits), fits, _words(edits, roles) + ("" if fits else "; then it may fit"))
    short = next(role for role in roles if role.fails)
    if rounds and trials.matcher.admitted:
        for more in islice(_more_room(short, trials), 3):
            if fix := _tried(demands, [*(each for each in edits if each.key != more.key), more], trials, rounds - 1):
                return fix
    return None


def _words(edits: Sequence[Edit], roles: Sequence[RoleOutcome]) -> str:
    steps = [
        f"{each.words} for {roles[each.role].demand.role.name}"
        if each.role is not None and len(roles) > 1
        else each.words
        for each in edits
        if each.words
    ]
    *first, last = dict.fromkeys(steps)
    text = f"{', '.join(first)}, and {last}" if first else last
    if len(roles) == 1 and all(each.action in ("request", "tolerate", "repair", "drop-port") for each in edits):
        names = [match.group.name for match in roles[0].possible]
        text += f", to run on {names[0]}" if len(names) == 1 else ""
    return text


def _more_room(role: RoleOutcome, trials: Trials) -> Iterator[Edit]:
    demand, intent = role.demand, intent_of(role.demand)
    before = {group.name: group.count for group in trials.matcher.groups}

    def closeness(match: Match) -> tuple[float, int]:
        return routes.cost(Pod(0, demand, intent, False), match), -per_node(demand, match.group.room_at_best)

    for match in sorted(role.possible, key=closeness):
        group, each = match.group, per_node(demand, match.group.room_at_best)
        if group.pool is None or group.name not in before:
            continue
        but_for_disk = min(per_node(demand, group.room | {DISK: None}), demand.role.replicas)
        if but_for_disk > each and not group.pool.is_system:
            yield routes.larger_disk(group, but_for_disk * demand.requests[DISK])
        # Zones that the pod does not accept take their share of new nodes too.
        share = math.ceil(max(group.count, 1) / max(match.nodes, 1))
        total = group.count + math.ceil((demand.role.replicas - role.placed) / each) * share
        if total <= MAX_NODES:
            path = group.pool.max_count_path
            yield Edit("set", path, total, f"raise {path} from {before[group.name]} to {total}")


def _ranking(pod: Pod, role: RoleOutcome, trials: Trials) -> list[tuple[float, Match]]:
    """Each pool with its cost, the cheapest first. Pods that share their matches ask for the same where it counts."""
    key = (pod.intent, *map(id, role.matches[:1]))  # the ranking keeps that match alive, and so its ID
    if key not in trials.rankings:
        costs = ((routes.cost(pod, match), match) for match in role.matches)
        trials.rankings[key] = sorted(costs, key=lambda each: each[0])
    return trials.rankings[key]


def _candidates(pod: Pod, role: RoleOutcome, trials: Trials) -> Iterator[list[Edit]]:
    ranked = [each for each in _ranking(pod, role, trials) if each[0] < math.inf]
    if pod.is_daemon_set:
        yield from _for_daemon_set(pod, role, [match for _, match in ranked])
        return
    yield from (edits for cost, match in ranked if cost < _NEW_POOL_COST for edits in routes.routes(pod, match))
    yield from _new_pools(pod, role, trials)
    yield from (edits for cost, match in ranked if cost >= _NEW_POOL_COST for edits in routes.routes(pod, match))


def _has_gpus_of(vendor: Vendor, group: NodeGroup) -> bool:
    return any(count and is_gpu(name) and vendor_of(name) is vendor for name, count in group.room.items())


def _for_daemon_set(pod: Pod, role: RoleOutcome, ranked: Sequence[Match]) -> Iterator[list[Edit]]:
    """The candidate fixes for a DaemonSet, which stays on as many of the nodes that it meant as it can."""
    intent, stuck = pod.intent, stuck_on(role.matches)
    if stuck and all(routes.cost(pod, match) < math.inf for match in stuck):
        yield _on_all(pod, stuck, ("resource", "port"))
    on_gpus = [match for match in ranked if _has_gpus_of(intent.vendor, match.group)]
    if on_gpus and (pod.demand.gpu or intent.selects_gpu_nodes) and not (intent.pools or intent.models):
        # A selector that some GPU pool meets is as its author meant it.
        met = [match for match in on_gpus if all(each.kind not in ("label", "affinity") for each in match.obstacles)]
        edits = _on_all(pod, met or on_gpus, ("label", "affinity", "taint", "resource", "port"))
        key, value = next(iter(intent.vendor.labels.items()))
        yield edits if met and not stuck else [*edits, routes.select(pod, key, value)]
    for match in ranked:
        edits = routes.pod_edits(pod, match.group, match.obstacles)
        yield edits
        yield [*edits, routes.select(pod, node_metadata.POOL, match.group.name)]


def _on_all(pod: Pod, matches: Sequence[Match], kinds: Sequence[str]) -> list[Edit]:
    """The edits that clear obstacles of these kinds from all these pools."""
    edits: dict[tuple[str, str], list[Edit]] = {}
    for match in matches:
        for each in (each for each in match.obstacles if each.kind in kinds):
            if each.kind in ("label", "affinity"):
                edits[each.kind, each.subject] = routes.unselect(pod, each)
            elif each.kind == "resource":
                least = min(has for other in matches if (has := other.group.room.get(each.subject)))
                edits[each.kind, each.subject] = [routes.ask_less(pod, each.subject, least)]
            else:
                edits[each.kind, each.subject] = routes.pod_edits(pod, match.group, [each])
    return [edit for some in edits.values() for edit in some]


def _new_pools(pod: Pod, role: RoleOutcome, trials: Trials) -> Iterator[list[Edit]]:
    demand, plan = pod.demand, trials.plan
    if plan is None or not (demand.gpu or pod.intent.models):
        return
    name = next(name for number in count(1) if (name := f"gpu{number}".removesuffix("1")) not in plan.pools)
    nearest = next((match for _, match in _ranking(pod, role, trials)), None)
    model = nearest.group.labels.get(node_metadata.GPU_MODEL) if nearest else None
    sizes = _sizes(pod.intent.models, model, plan.location)
    for size in islice((each for each in sizes if _holds(each, demand)), _SIZES_TRIED):
        # AKS's autoscaler is known to start only NVIDIA's GPUs from zero.
        settings = {"vmSize": size.size, "minCount": 0 if size.is_nvidia or not plan.is_aks else 1}
        settings["maxCount"] = max(demand.role.replicas, 1)
        if plan.is_aks and any(pool.is_mixed for pool in plan.pools.values()):  # then nothing may autoscale
            settings = {"vmSize": size.size, "count": settings["maxCount"]}
        if pod.intent.selects_spot:
            settings["spot"] = True
        if node_metadata.RDMA_RESOURCE in demand.requests:
            settings["rdma"] = True
        rest = ", ".join(f"{key}: {str(value).lower()}" for key, value in settings.items() if key != "vmSize")
        added = Edit("set", f"pools.{name}", settings, f"add the pool {name}: {{vmSize: {size.size}, {rest}}}")
        if matcher := trials.matcher_after([added]):
            new = matcher.matches(demand)[-1]
            if routes.cost(pod, new) < math.inf:
                yield [added, *routes.pod_edits(pod, new.group, new.obstacles)]


@lru_cache(256)
def _sizes(meant: frozenset[str], at_hand: str | None, region: str) -> list[VmSize]:
    sizes = catalog.cheapest(lambda size: not meant or family(size.gpu_model) in meant, region)
    return sorted(
        sizes, key=lambda size: (size.aks_supported != "yes", (size.gpu_fraction or 1) < 1, size.gpu_model != at_hand)
    )


def _holds(size: VmSize, demand: Demand) -> bool:
    gpu, asked = demand.gpu, demand.requests
    if not (size.is_nvidia or has_linux_driver(size)):
        return False
    if gpu and not (gpu.startswith(f"{size.vendor}.com/") and (size.gpus or 0) * ONE >= asked[gpu]):
        return False
    if not size.infiniband and any(name.startswith("rdma/") for name in asked):
        return False
    return (size.vcpus or 0) * ONE > asked.get("cpu", 0) and (size.memory_gib or 0) * GIB > asked.get("memory", 0)
