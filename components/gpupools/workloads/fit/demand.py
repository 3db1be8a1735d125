"""What one pod asks of a node."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

from gpupools.addons.nvlink import RACK_LABEL, RACK_NODES
from gpupools.findings import escaped
from gpupools.plan import gpu_resources
from gpupools.plan.vendors import NVIDIA, VENDOR_PREFIXES
from gpupools.workloads.pod_spec import Container, LabelSelector, PodSpec, PodTerm, Requirement, Resources
from gpupools.workloads.workload import PodRole, map_at

ONE = 1000  # amounts are in thousandths
GIB = 2**30 * ONE
PODS = "pods"
DISK = "ephemeral-storage"
NVLINK = "NVLink channel"  # a claim, counted like a resource of which a node has one
HOSTNAME = "kubernetes.io/hostname"
OBSOLETE_GPU = "alpha.kubernetes.io/nvidia-gpu"

_WHAT_IS_TOLERATED = attrgetter("key", "operator", "value", "effect")


@dataclass(slots=True)
class Demand:
    role: PodRole
    requests: dict[str, int]
    one_per_node: bool
    host_ports: frozenset[str]
    invalid: list[str]  # what the API server would refuse
    unmodelled: list[str]
    mentioned: list[str]  # resources that any container names, even with 0; each earns a toleration
    in_one_rack: bool = False

    def wants_our_pools(self, azure_names: Iterable[str]) -> bool:
        wants_any_gpu = any(map(is_gpu, self.requests)) and not self.selectors_mention("agentpool")
        return wants_any_gpu or any(map(self.selectors_mention, ("gpupools/", *azure_names)))

    @property
    def gpu(self) -> str | None:
        """The name under which it asks for GPUs."""
        return next(filter(is_gpu, self.requests), None)

    @property
    def has_several_gpus_in_a_container(self) -> bool:
        if self.requests.get(NVIDIA.resource, 0) <= ONE:  # a fix edits only the pod's total
            return False
        containers = (*self.role.spec.init_containers, *self.role.spec.containers)
        return any(_asked(each.resources).get(NVIDIA.resource, 0) > ONE for each in containers)

    def selectors_mention(self, text: str) -> bool:
        return text in repr((self.role.spec.node_selector, self.role.spec.affinity))

    @property
    def placement(self) -> Hashable:
        """Everything but resources that decides where it may run."""
        spec = self.role.spec
        selection = tuple(spec.node_selector.items()), spec.affinity and repr(spec.affinity)
        tolerated = tuple(map(_WHAT_IS_TOLERATED, spec.tolerations))
        return *selection, tolerated, spec.runtime_class_name, frozenset(self.mentioned), self.in_one_rack

    @property
    def shape(self) -> Hashable:
        """Everything that a verdict depends on."""
        return self.outline, tuple(self.requests.values())

    @property
    def outline(self) -> Hashable:
        """Its shape, without the amounts."""
        inside = self.has_volumes, self.mounts_shared_memory, self.has_several_gpus_in_a_container
        notes = (*self.invalid, *self.unmodelled), self.one_per_node, inside, self.role.scaled_by
        return self.role.name, self.role.replicas, self.placement, tuple(self.requests), self.host_ports, notes

    @property
    def claims(self) -> dict[str, int]:
        """Its requests, and its host ports as resources of which a node has one."""
        return self.requests | dict.fromkeys(sorted(self.host_ports), ONE) if self.host_ports else self.requests

    @property
    def mounts_shared_memory(self) -> bool:
        """Whether a container that has NVIDIA's GPUs also has a /dev/shm of its own."""
        for container in self.role.spec.containers:
            for mount in container.volume_mounts:
                if mount.mount_path == "/dev/shm" and _asked(container.resources).get(NVIDIA.resource):
                    return True
        return False

    @property
    def has_volumes(self) -> bool:
        return any("persistentVolumeClaim" in volume for volume in self.role.spec.volumes)


def demand_of(role: PodRole) -> Demand:
    spec = role.spec
    named = [name for each in (*spec.init_containers, *spec.containers) for name in _asked(each.resources)]
    host_ports = _host_ports(spec)
    apart = [_is_about_itself(term, HOSTNAME, role) for term in _anti_affinity(spec)]
    channels = _nvlink_claims(role)
    return Demand(
        role,
        requests=requests_of(spec) | ({NVLINK: channels * ONE} if channels else {}),
        one_per_node=bool(host_ports) or any(apart),
        host_ports=host_ports,
        invalid=list(dict.fromkeys(_refusals(spec))),
        unmodelled=_unmodelled(role, has_other_anti_affinity=not all(apart)),
        mentioned=named,
        in_one_rack=_keeps_to_one_rack(role),
    )


def _refusals(spec: PodSpec) -> Iterator[str]:
    """Why the API server would refuse the pod's requests."""
    for container in (*spec.init_containers, *spec.containers):
        if resources := container.resources:
            for name, amount in resources.asked.items():
                if problem := _problem(name, amount, resources.limits.get(name)):
                    yield problem
    if spec.resources:
        yield from _pod_level_refusals(spec, spec.resources)


def _pod_level_refusals(spec: PodSpec, own: Resources) -> Iterator[str]:
    together = _of_containers(spec)
    for name, amount in own.asked.items():
        limit = own.limits.get(name)
        if not (name in ("cpu", "memory") or name.startswith("hugepages-")):
            yield f"{escaped(name)} cannot be asked for by the pod. Move it to a container."
        elif limit is not None and amount > limit:
            yield f"the pod's request for {name} is above its limit. Lower it."
        elif together.get(name, 0) > amount:
            bound = "request" if name in own.requests else "limit"
            yield (
                f"its containers together ask for more {name} than the pod's own {bound}. Raise that, or lower "
                "their requests. A container's limit is also its request, unless it has one."
            )
        elif limit is not None and any(_limits(each).get(name, 0) > limit for each in spec.containers):
            yield f"a container's limit for {name} is above the pod's own. Lower it."


def _limits(container: Container) -> dict[str, int]:
    return container.resources.limits if container.resources else {}


def is_extended(resource: str) -> bool:
    return "/" in resource and "kubernetes.io/" not in resource


@lru_cache(1024)
def is_gpu(resource: str) -> bool:
    """Whether it is a GPU under a maker's name. Only software of the user's own advertises one under another."""
    return (resource.startswith(VENDOR_PREFIXES) and gpu_resources.is_gpu(resource)) or resource == OBSOLETE_GPU


def holds(requirement: Requirement, value: str | None) -> bool:
    """Whether a label's value, or its absence, meets a selector's requirement."""
    match requirement.operator:
        case "In" | "NotIn":
            return (value in requirement.values) == (requirement.operator == "In")
        case "Exists" | "DoesNotExist":
            return (value is not None) == (requirement.operator == "Exists")
    try:
        difference = int(value or "") - int(requirement.values[0])
    except (ValueError, IndexError):
        return False
    return difference > 0 if requirement.operator == "Gt" else difference < 0


def selects_labels(selector: LabelSelector, labels: Mapping[str, str]) -> bool:
    has_labels = selector.match_labels.items() <= labels.items()
    return has_labels and all(holds(each, labels.get(each.key)) for each in selector.match_expressions)


def _asked(resources: Resources | None) -> dict[str, int]:
    return resources.asked if resources else {}


def requests_of(spec: PodSpec) -> dict[str, int]:
    total = _of_containers(spec)
    if spec.resources:  # pod-level limits stand in for requests only where no container asks
        total = spec.resources.limits | total | spec.resources.requests
    return (_sum(total, spec.overhead) if spec.resources or spec.overhead else total) | {PODS: ONE}


def _sum(*amounts: dict[str, int]) -> dict[str, int]:
    """Without the resources that come to nothing. A Counter is several times slower."""
    total: dict[str, int] = {}
    for each in amounts:
        for name, amount in each.items():
            total[name] = total.get(name, 0) + amount
    return {name: amount for name, amount in total.items() if amount} if 0 in total.values() else total


def _of_containers(spec: PodSpec) -> dict[str, int]:
    """Their total requests. Sidecars run beside all that starts after them; other init containers run alone."""
    sidecars: dict[str, int] = {}
    stages = []
    for container in spec.init_containers:
        stages.append(_sum(sidecars, _asked(container.resources)))
        if container.restart_policy == "Always":
            sidecars = stages[-1]
    peak = _sum(sidecars, *[_asked(each.resources) for each in spec.containers])
    for stage in stages:
        peak |= {name: amount for name, amount in stage.items() if amount > peak.get(name, 0)}
    return peak


def _host_ports(spec: PodSpec) -> frozenset[str]:
    return frozenset(
        f"port {number}/{port.protocol}" + (f" on {port.host_ip}" if port.host_ip not in ("", "0.0.0.0") else "")
        for container in spec.containers
        for port in container.ports
        if (number := port.host_port or (port.container_port if spec.host_network else 0))
    )


@lru_cache(4096)
def _problem(name: str, amount: int, limit: int | None) -> str | None:
    """Why the API server would refuse a container's request."""
    if name == OBSOLETE_GPU:
        return f"{name} is obsolete, and no node has offered it since Kubernetes 1.11. Write {NVIDIA.resource}."
    if not (is_extended(name) or name in ("cpu", "memory", DISK) or name.startswith("hugepages-")):
        return f"{name!r} is not a resource. A GPU is {NVIDIA.resource}."
    if is_extended(name) and amount % ONE:
        return f"{name} must be a whole number. Ask for 1, and share GPUs with mig, mps or timeSlicing."
    if (is_extended(name) or name.startswith("hugepages-")) and limit != amount:
        return f"{name} must be under limits, and any request must equal it. Keep only the limit."
    if limit is not None and amount > limit:
        return f"the request for {name} is above its limit. Lower it."
    return None


def _affinity(spec: PodSpec) -> tuple[PodTerm, ...]:
    rules = spec.affinity and spec.affinity.pod_affinity
    return rules.required_during_scheduling_ignored_during_execution if rules else ()


def _anti_affinity(spec: PodSpec) -> tuple[PodTerm, ...]:
    rules = spec.affinity and spec.affinity.pod_anti_affinity
    return rules.required_during_scheduling_ignored_during_execution if rules else ()


def _is_about_itself(term: PodTerm, topology: str, role: PodRole) -> bool:
    selector = term.label_selector
    return term.topology_key == topology and selector is not None and selects_labels(selector, role.labels)


def _nvlink_claims(role: PodRole) -> int:
    if not role.nvlink_templates:
        return 0
    templates = (map_at(claim).get("resourceClaimTemplateName") for claim in role.spec.resource_claims)
    return sum(str(name) in role.nvlink_templates for name in templates)


def _keeps_to_one_rack(role: PodRole) -> bool:
    """Whether it claims NVLink, and its only required pod affinity is to the rack of its own pods."""
    terms = _affinity(role.spec)
    return bool(terms and _nvlink_claims(role)) and all(_is_about_itself(term, RACK_LABEL, role) for term in terms)


def _unmodelled(role: PodRole, *, has_other_anti_affinity: bool) -> list[str]:
    spec = role.spec
    spread = spec.topology_spread_constraints
    found = []
    if _affinity(spec) and not (_keeps_to_one_rack(role) and role.replicas <= RACK_NODES):
        found.append("required pod affinity")
    if has_other_anti_affinity:
        found.append("required pod anti-affinity")
    if spread and any(constraint.get("whenUnsatisfiable") != "ScheduleAnyway" for constraint in spread):
        found.append("topologySpreadConstraints with DoNotSchedule")
    if spec.node_name:
        found.append("nodeName")
    if spec.scheduler_name not in ("", "default-scheduler"):
        found.append("a scheduler of its own")
    if spec.runtime_class_name not in ("", "nvidia"):
        found.append("runtimeClassName")
    if spec.scheduling_gates:
        found.append("schedulingGates")
    if len(spec.resource_claims) > _nvlink_claims(role):
        found.append("resourceClaims")
    if any(toleration.operator in ("Gt", "Lt") for toleration in spec.tolerations):
        found.append("a toleration with Gt or Lt")
    return [*found, *role.unmodelled]
