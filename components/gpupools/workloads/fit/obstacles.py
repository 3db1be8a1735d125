"""What keeps one pod off one kind of node."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from gpupools.addons.nvlink import RACK_NODES
from gpupools.config.label_syntax import Taint
from gpupools.findings import escaped, show
from gpupools.plan import node_metadata
from gpupools.plan.vendors import NVIDIA
from gpupools.workloads.fit.demand import DISK, GIB, NVLINK, ONE, Demand, holds, is_extended, is_gpu
from gpupools.workloads.fit.nodes import ZONE_LABELS, NodeGroup
from gpupools.workloads.pod_spec import NodeTerm, PodSpec, Requirement, Toleration

# Under a prefix that AKS keeps to itself, but we know exactly which nodes have them.
_CERTAIN = (node_metadata.SPOT, "kubernetes.azure.com/accelerator")
_MOST_KEPT = 50_000  # matches. A live cluster has a group for each node

DISK_DOUBT = "the size that AKS gives the OS disk, which osDiskSizeGb would settle"


@dataclass(frozen=True)
class Obstacle:
    kind: Literal["label", "affinity", "taint", "no-gpu", "resource", "port"]
    subject: str  # the label's key, the taint, the resource or the port
    cause: str


@dataclass
class Match:
    group: NodeGroup
    obstacles: list[Obstacle] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    nodes: int = 0  # how many of the group's nodes lie in zones that the pod accepts

    @property
    def is_certain(self) -> bool:
        return not (self.obstacles or self.doubts)

    @property
    def causes(self) -> list[str]:
        """The obstacles in words. Where the GPU is missing, the rest are beside the point."""
        no_gpu = [each.cause for each in self.obstacles if each.kind == "no-gpu"]
        return no_gpu or [each.cause for each in self.obstacles]

    @cached_property
    def reason(self) -> str:
        """Why not here; empty if nothing stands in the way."""
        if self.obstacles:
            return f"{self.group.name}: {'; '.join(self.causes)}."
        return f"{self.group.name}: it depends on {'; '.join(self.doubts)}." if self.doubts else ""


class Matcher:
    """Matches pods against a fixed set of groups. Pods differ in their requests far more than in their placement."""

    def __init__(self, groups: Sequence[NodeGroup], *, admitted: bool = True) -> None:
        # A DaemonSet's nodes are chosen before admission, and so before ExtendedResourceToleration sees a pod.
        self.groups, self.admitted = groups, admitted
        self._placements: dict[object, list[Match]] = {}
        self._matches: dict[object, list[Match]] = {}
        offered = {resource for group in groups for resource in group.room}
        self._least = {resource: min(group.room.get(resource) or 0 for group in groups) for resource in offered}

    def matches(self, demand: Demand) -> list[Match]:
        if demand.invalid:
            return []
        if (placed := self._placements.get(demand.placement)) is None:
            placed = self._placements[demand.placement] = [_place(demand, each, self.admitted) for each in self.groups]
        # Amounts that every node holds change nothing, so pods that differ only in those share their matches.
        deciding = self.deciding(demand.requests)
        several = demand.has_several_gpus_in_a_container
        if (key := (id(placed), deciding, several, demand.host_ports)) not in self._matches:
            if len(self._matches) * len(placed) > _MOST_KEPT:
                self._matches.clear()
            self._matches[key] = [_with_resources(demand, each) for each in placed]
        return self._matches[key]

    def deciding(self, requests: dict[str, int]) -> tuple[tuple[str, int], ...]:
        """The requests for GPUs, and those that some node does not hold."""
        return tuple(
            (name, asked) for name, asked in requests.items() if asked > self._least.get(name, 0) or is_gpu(name)
        )


def _place(demand: Demand, group: NodeGroup, admitted: bool) -> Match:
    result, spec = Match(group, nodes=group.count), demand.role.spec
    if spec.node_selector or spec.affinity:
        _match_labels(spec, result)
    if demand.in_one_rack:
        result.nodes = min(result.nodes, RACK_NODES)
    for taint in group.taints:
        added = admitted and taint.effect == "NoSchedule" and is_extended(taint.key) and taint.key in demand.mentioned
        if not (added or is_tolerated(taint, spec.tolerations)):
            result.obstacles.append(Obstacle("taint", str(taint), f"the taint {taint} is not tolerated"))
    if spec.runtime_class_name == "nvidia" and group.pool and "nvidia" not in group.pool.runtime_classes:
        result.doubts.append("runtimeClassName: nvidia, which only the operator's pools are sure to have")
    return result


def is_tolerated(taint: Taint, tolerations: tuple[Toleration, ...]) -> bool:
    return taint.effect == "PreferNoSchedule" or any(
        each.effect in ("", taint.effect)
        and each.key in ("", taint.key)
        and (each.operator == "Exists" or each.value == taint.value)
        for each in tolerations
    )


def required_terms(spec: PodSpec) -> tuple[NodeTerm, ...] | None:
    affinity = spec.affinity and spec.affinity.node_affinity
    required = affinity and affinity.required_during_scheduling_ignored_during_execution
    return required.node_selector_terms if required else None


def selects(spec: PodSpec, labels: dict[str, str], unknown: tuple[str, ...] = ()) -> bool | None:
    """Whether the pod selects a node with these labels. None if it depends on a label that cannot be known."""

    def meets(requirement: Requirement) -> bool | None:
        return (
            None if _is_unknown(requirement.key, labels, unknown) else holds(requirement, labels.get(requirement.key))
        )

    def meets_term(term: NodeTerm) -> bool | None:
        answers = [*map(meets, term.match_expressions), *(None for _ in term.match_fields)]
        return _all(answers) if answers else False

    answers = [None if _is_unknown(k, labels, unknown) else labels.get(k) == v for k, v in spec.node_selector.items()]
    if (terms := required_terms(spec)) is not None:
        answers.append(_any([meets_term(term) for term in terms]))
    return _all(answers)


def _all(answers: list[bool | None]) -> bool | None:
    """Whether all are true. None means unknown, here and in `_any`."""
    if False in answers:
        return False
    return None if None in answers else True


def _any(answers: list[bool | None]) -> bool | None:
    if True in answers:
        return True
    return None if None in answers else False


def _is_unknown(key: str, labels: dict[str, str], unknown: tuple[str, ...]) -> bool:
    return key not in labels and key.startswith(unknown) and key not in _CERTAIN


def _match_labels(spec: PodSpec, result: Match) -> None:
    group = result.group
    labels = group.labels | group.late_labels
    variants = [labels | dict.fromkeys(ZONE_LABELS, zone) for zone in group.zones] or [labels]
    answers = [selects(spec, variant, group.unknown_labels) for variant in variants]
    if True in answers:
        # Azure spreads a pool over its zones, so count only what the accepted ones are sure to get.
        sure = group.count * answers.count(True) // len(answers)
        result.nodes = sure or min(group.count, 1)
        if result.nodes > sure:
            result.doubts.append("which zones Azure gives a node, since the pool has fewer nodes than zones")
    elif None in answers:
        result.doubts.append("a selector on labels whose values are known only on the running node")
    else:
        result.obstacles += _label_obstacles(spec, group, variants)


def _label_obstacles(spec: PodSpec, group: NodeGroup, variants: list[dict[str, str]]) -> list[Obstacle]:
    unknown = group.unknown_labels
    unmet = [
        key
        for key, value in spec.node_selector.items()
        if not any(labels.get(key) == value or _is_unknown(key, labels, unknown) for labels in variants)
    ]
    obstacles = [Obstacle("label", key, f"no label {escaped(f'{key}={spec.node_selector[key]}')}") for key in unmet]
    if unmet and spec.affinity:
        spec = spec.model_copy(update={"node_selector": {}})
    if not unmet or (spec.affinity and all(selects(spec, labels, unknown) is False for labels in variants)):
        keys = sorted({each.key for term in required_terms(spec) or () for each in term.match_expressions})
        obstacles.append(Obstacle("affinity", "", f"the node affinity on {escaped(', '.join(keys))} is not met"))
    return obstacles


def _with_resources(demand: Demand, placed: Match) -> Match:
    group, result = placed.group, Match(placed.group, [*placed.obstacles], [*placed.doubts], placed.nodes)
    for resource, asked in demand.requests.items():
        has = group.room.get(resource, 0)
        if has is not None and asked <= has:
            continue
        if has is None:
            result.doubts.append(f"the {resource} of a size that the catalog lacks; add it under hardware")
        elif resource == DISK and group.disk_may_be_larger:
            result.doubts.append(DISK_DOUBT)
        elif resource not in group.room and _may_be_added(resource, group):
            result.doubts.append(_doubt_about(resource, group))
        else:
            result.obstacles.append(_shortfall(resource, asked, has, group))
    way = group.pool.way_of_sharing if group.pool else None
    if way and way.against_several and not result.obstacles and demand.has_several_gpus_in_a_container:
        result.obstacles.append(Obstacle("resource", NVIDIA.resource, way.against_several))
    for port in sorted(demand.host_ports & group.room.keys()):
        result.obstacles.append(Obstacle("port", port, f"a DaemonSet holds {escaped(port)}"))
    return result


def _shortfall(resource: str, asked: int, has: int, group: NodeGroup) -> Obstacle:
    name = escaped(resource)
    if not has and resource == node_metadata.RDMA_RESOURCE:
        return Obstacle("resource", resource, f"no {name}, which needs an InfiniBand size and rdma: true")
    if not has and is_gpu(resource) and group.pool and group.pool.is_mixed:
        return Obstacle("no-gpu", resource, f"no {name}, only {', '.join(group.pool.gpu_resources)}")
    if not has:
        return Obstacle("no-gpu" if is_gpu(resource) else "resource", resource, f"no {name}")
    needs = amount(resource, asked, round_up=True)
    return Obstacle("resource", resource, f"the pod needs {needs} {name}, a node has {amount(resource, has)}")


def _doubt_about(resource: str, group: NodeGroup) -> str:
    doubt, pool = f"{show(resource)}, which only software of your own can offer", group.pool
    if pool and resource == node_metadata.RDMA_RESOURCE:
        return f"{doubt}, since {pool.path}.rdma is not true"
    if pool and pool.settings.rdma and resource.startswith("rdma/"):
        return f"{doubt} (this pool's InfiniBand is {node_metadata.RDMA_RESOURCE})"
    return doubt


def _may_be_added(resource: str, group: NodeGroup) -> bool:
    pool = group.pool
    if pool is None:
        return False
    if resource == NVLINK:
        return pool.size.is_in_racks and not pool.gpu_software
    if is_gpu(resource):
        return resource.startswith(f"{pool.size.vendor}.com/") and not pool.gpu_software
    if resource == node_metadata.RDMA_RESOURCE:
        return bool(pool.size.infiniband)
    return pool.size.infiniband is not False if resource.startswith("rdma/") else True


def amount(resource: str, thousandths: int, *, round_up: bool = False) -> str:
    """The amount as a Kubernetes quantity. Sizes are in GiB, to a tenth."""
    if resource in ("memory", DISK) or resource.startswith("hugepages-"):
        tenths = -(-thousandths * 10 // GIB) if round_up else thousandths * 10 // GIB
        return f"{tenths // 10}.{tenths % 10}".removesuffix(".0") + "Gi"
    return f"{thousandths // ONE}.{thousandths % ONE:03}".rstrip("0").removesuffix(".")
