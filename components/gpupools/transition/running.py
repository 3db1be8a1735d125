"""What runs, as plain data. `azure/observe.py` builds it for `up`, and `assumed.py` for `diff`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gpupools.nested import value_at
from gpupools.transition.record import Built, GateEntry, Record
from gpupools.transition.settings_tag import SettingsTag

Reply = Mapping[str, Any]  # a resource, with the property names of Azure's API

FAILED = ("Failed", "Canceled")
_PRIORITY_PATHS = ("scaleSetPriority", "virtualMachineProfile.priority")


@dataclass(frozen=True)
class Resource:
    live: Reply | None = None  # as Azure has it
    stored: Reply | None = None  # as Pulumi's state has it. Empty after a write that was cancelled

    @property
    def state(self) -> str:
        return (self.live or {}).get("provisioningState") or "Succeeded"

    @property
    def tag(self) -> SettingsTag:
        return SettingsTag.on(self.live)


@dataclass(frozen=True, kw_only=True)
class RunningPool(Resource):
    name: str  # in Azure
    id: str = ""
    key: str = ""  # in the stack file. This and the next three are known only for a pool in Pulumi's state
    pulumi_name: str = ""
    urn: str = ""
    is_adopted: bool = False
    is_the_users: bool = False  # a resource of the user's own program manages it
    described: frozenset[str] | None = None  # the only paths of `live` that are known, if it is not Azure's reply

    @property
    def count(self) -> int:
        return count_in(self.live or {}) or 0

    @property
    def vm_size(self) -> str:
        return str(value_at(self.live, "vmSize") or value_at(self.live, "sku.name") or "")

    @property
    def is_spot(self) -> bool:
        return any(value_at(self.live, path) == "Spot" for path in _PRIORITY_PATHS)


@dataclass(frozen=True)
class Group:
    """The resource group that the stack's own cluster is in."""

    name: str
    is_ours: bool  # so it is deleted with the stack
    subscription: str = ""


@dataclass(frozen=True)
class ControlPlane:
    """What a self-managed cluster has in place of AKS."""

    vms: int = 0  # in Pulumi's state
    bootstraps: Mapping[int, Resource] = field(default_factory=dict)  # each VM's extension
    addons_version: str | None = None  # the minor of the last upgrade that finished
    api_rules: Resource = Resource()  # the security group


@dataclass(frozen=True)
class Operator:
    """NVIDIA's GPU Operator, as Pulumi's state has it."""

    version: str = ""
    values: Reply = field(default_factory=dict)
    drivers: Mapping[str, Reply] = field(default_factory=dict)  # each NVIDIADriver's spec, by its pool's Azure name
    is_unfinished: bool = False  # Helm failed, so the cluster may not have this version and these values


@dataclass(frozen=True)
class Running:
    record: Record = field(default_factory=Record)
    subscription: str = ""  # the Azure provider's, if the stack makes its own cluster
    is_mocked: bool = False  # as in a unit test, which says nothing of whether the cluster exists
    has_come_up: bool = False  # the stack's own cluster has worked, even if it has no VM just now
    quotas: Mapping[str, int] = field(default_factory=dict)  # the limits in vCPUs, by lower-case name, as far as known
    built: Built | None = None  # None before the first `up`
    group: Group | None = None
    unrecorded_group: Reply | None = None  # the one that the plan would make, if Azure has it and the state does not
    cluster: Resource = Resource()  # AKS only
    egress_ip: str | None = None  # of our NAT gateway
    control_plane: ControlPlane = ControlPlane()
    pools: Mapping[str, RunningPool] = field(default_factory=dict)  # by Azure name
    lists_pools: bool = False  # so that a pool which is not among them does not exist
    namespace: str | None = None  # of the device plugins and smoke tests
    operator: Operator = Operator()
    queues: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # each team's GPUs, by pool
    passed_round: int = 0  # the last in which every pool got through the gate
    has_kept_storage: bool = False  # for backups, from this stack or an earlier one
    has_backups: bool = False
    has_workspace: bool = False  # an Azure Monitor workspace that gpupools made

    @property
    def has_cluster(self) -> bool:
        """Whether the stack has made a cluster of its own. Before that, an edit can start over and lose nothing."""
        return self.has_come_up or self.cluster.stored is not None or self.control_plane.vms > 0

    @property
    def unfinished_gate(self) -> GateEntry:
        """The last round, or an empty one if every pool got through it."""
        return self.record.gate if self.passed_round < self.record.gate.round else GateEntry()

    def pool(self, name: str) -> RunningPool:
        return self.pools.get(name) or RunningPool(name=name)


def count_in(pool: Reply) -> int | None:
    """The nodes of an agent pool or a scale set, in Azure's reply or in a resource's inputs."""
    count = pool["sku"].get("capacity") if "sku" in pool else pool.get("count")
    return None if count is None else int(count)


def bounds_in(pool: Reply) -> tuple[int, int] | None:
    """The least and the most nodes that the autoscaler may give a pool. A scale set has them as tags."""
    least, most = (value_at(pool, f"tags.{key}" if "sku" in pool else f"{key}Count") for key in ("min", "max"))
    return (int(float(least)), int(float(most))) if all(str(each)[:1].isdigit() for each in (least, most)) else None


def first_system_pool(cluster: Reply) -> Reply:
    return next((pool for pool in cluster.get("agentPoolProfiles") or [] if pool.get("mode") == "System"), {})
