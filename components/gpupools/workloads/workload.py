"""What is kept of manifests: workloads, disruption budgets, and an account of each object."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gpupools.plan.gpu_resources import gpus_in
from gpupools.workloads.pod_spec import PodSpec

Outcome = Literal["judged", "not-a-workload", "not-judged"]


@dataclass(slots=True)
class PodRole:
    """Identical pods. A PyTorchJob has two roles; a Deployment has one."""

    name: str
    replicas: int
    spec: PodSpec
    template: dict[str, Any]
    unmodelled: tuple[str, ...] = ()  # what else shapes these pods, and could not be read
    scaled_by: str = ""  # the field of another object that sets `replicas`
    nvlink_templates: frozenset[str] = frozenset()  # the claim templates of the ComputeDomains among the manifests

    @property
    def labels(self) -> dict[str, Any]:
        return map_at(self.template, "metadata", "labels")

    @property
    def annotations(self) -> dict[str, Any]:
        return map_at(self.template, "metadata", "annotations")


@dataclass(slots=True)
class Workload:
    kind: str
    name: str
    place: str
    roles: tuple[PodRole, ...]
    is_partial: bool = False  # it also asks for GPUs outside its pod templates
    namespace: str = ""
    stops_no_pod_first: bool = False  # its rolling update stops an old pod only once a new one runs
    api_version: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)  # of the object or, for a CronJob, of its Jobs
    spec: dict[str, Any] = field(default_factory=dict)  # of the object
    groups: int = 1  # of equal pods that start apart from each other, as a LeaderWorkerSet's do
    beside: frozenset[tuple[str, str]] = frozenset()  # the kinds and names of Kueue's objects among the manifests
    has_unseen_defaults: bool = False  # its controller's own settings may add tolerations, for example
    may_bring_nodes: bool = False  # its controller can create nodes outside the stack

    @property
    def labels(self) -> dict[str, Any]:
        return map_at(self.metadata, "labels")

    @property
    def annotations(self) -> dict[str, Any]:
        return map_at(self.metadata, "annotations")

    def may_run_anyway(self, cluster_has_gpus: bool) -> bool:
        """Whether it could be working although it does not fit as written, so that it must not stop a stack."""
        if not self.has_unseen_defaults:
            return self.may_bring_nodes
        return cluster_has_gpus or not any(gpus_asked(role.template) for role in self.roles)


@dataclass(frozen=True)
class Budget:
    """A PodDisruptionBudget."""

    name: str
    namespace: str
    place: str
    spec: dict[str, Any]


@dataclass(slots=True)
class Account:
    """What became of one object."""

    kind: str
    name: str
    namespace: str
    place: str
    outcome: Outcome
    reason: str = ""  # why it is not judged

    def to_json(self) -> dict[str, str | None]:
        return {
            "kind": self.kind,
            "name": self.name,
            "namespace": self.namespace or None,
            "place": self.place,
            "outcome": self.outcome,
            "reason": self.reason or None,
        }


def map_at(value: object, *keys: str) -> dict[str, Any]:
    """The map under these keys, or an empty one."""
    for key in keys:
        if not isinstance(value, dict) or (value := value.get(key)) is None:
            return {}
    return value if isinstance(value, dict) else {}


def gpus_asked(value: object) -> list[str]:
    """The GPU resource of every request and limit in a value, at any depth."""
    if isinstance(value, list):
        return [name for item in value for name in gpus_asked(item)]
    if not isinstance(value, dict):
        return []
    return gpus_in(value) + gpus_asked(list(value.values()))
