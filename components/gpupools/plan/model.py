"""What a plan holds."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Network
from typing import Any

from gpupools import catalog, versions
from gpupools.catalog import VmSize
from gpupools.config.cluster import BackupSettings, ClusterSettings, Scraper
from gpupools.config.label_syntax import Taint
from gpupools.config.pool import PoolSettings, Upgrade
from gpupools.config.values import GpuStackName, seconds_in
from gpupools.plan import mig, node_metadata, sharing
from gpupools.plan.addon import Addon, Nodes, Pods
from gpupools.plan.drivers import DriverOwner
from gpupools.plan.kinds import KINDS, KindFacts
from gpupools.plan.naming import azure_name, dns_label, short_hash, without_driver
from gpupools.plan.vendors import VENDORS, Vendor


@dataclass(frozen=True)
class Allocatable:
    """What a fresh node leaves for workloads. None means unknown."""

    millicores: int | None
    memory_mib: int | None
    pods: int


@dataclass(frozen=True)
class PoolPlan:
    name: str
    azure_name: str
    settings: PoolSettings
    immutable_settings: dict[str, Any]  # the settings that only a new pool can take up
    size: VmSize
    min_count: int
    max_count: int
    autoscaled: bool
    kubernetes_version: str
    labels: dict[str, str]
    taints: tuple[Taint, ...]
    tags: dict[str, str]
    room: Allocatable
    max_pods: int | None = None  # None leaves it to the platform
    upgrade: Upgrade | None = None
    gpu_stack: GpuStackName | None = None  # None without a GPU
    gpu_software: GpuStackName | None = None  # what we deploy for it
    driver_owner: DriverOwner | None = None
    driver_version: str | None = None
    addons: tuple[Addon, ...] = ()

    @property
    def is_system(self) -> bool:
        return self.name == node_metadata.SYSTEM

    @property
    def azure_names(self) -> set[str]:
        """What it may be called in a cluster that runs. A system pool of release 0.2.0 has no hash."""
        return {self.azure_name, self.name if self.is_system else self.unpinned_name}

    @property
    def unpinned_name(self) -> str:
        """Its Azure name if it was made before an operator's `driverVersion` was written, which it may have kept."""
        if self.driver_owner != "operator" or "driverVersion" not in self.immutable_settings:
            return self.azure_name
        return azure_name(self.name, without_driver(self.immutable_settings))

    @property
    def parks_nodes(self) -> bool:
        """Whether AKS stops its idle VMs in place of deleting them."""
        return self.settings.overrides.get("scaleDownMode") == "Deallocate"

    @property
    def is_adopted(self) -> bool:
        return self.settings.adopt is not None

    @property
    def has_stated_size(self) -> bool:
        """Whether the stack file decides its size. If not, it is adopted, and the counts here are only a guess."""
        return self.settings.governs("count", "minCount", "maxCount")

    @property
    def path(self) -> str:
        return "cluster.system" if self.is_system else f"pools.{self.name}"

    @property
    def max_count_path(self) -> str:
        """The setting that caps its size."""
        return f"{self.path}.{'count' if self.settings.max_count is None else 'maxCount'}"

    @property
    def priority(self) -> int | None:
        """Its priority with the autoscaler. None for a pool of a fixed size, which the autoscaler never grows."""
        return self.settings.priority if self.autoscaled else None

    @property
    def shares_gpus(self) -> bool:
        """Whether its GPUs are partitioned or shared. A process can then use only one device."""
        return bool(self.settings.mig) or self.pods_per_device > 1

    @property
    def pods_per_device(self) -> int:
        return sharing.pods_per_device(self.settings)

    @property
    def way_of_sharing(self) -> sharing.Way | None:
        """How several pods get one device, if they do."""
        return sharing.way_of(self.settings)

    @property
    def sharing_daemon(self) -> str:
        return way.daemon if (way := self.way_of_sharing) else ""

    @property
    def is_mixed(self) -> bool:
        return sharing.is_mixed(self.settings)

    @property
    def slices(self) -> mig.Layout:
        """The MIG instances of one GPU."""
        asked = self.settings.mig
        if not isinstance(asked, str):
            return dict(sorted((asked or {}).items()))
        profile = catalog.mig_profiles(self.size.gpu_model).get(asked)
        return {asked: profile.instances_per_gpu if profile else 1}

    @property
    def aks_gpu_driver(self) -> str | None:
        """`gpuProfile.driver`, which AKS fixes when it makes the pool. None without a GPU, or if it is not stated."""
        if self.driver_owner is None or not self.settings.governs("gpuStack"):
            return None
        return "Install" if self.driver_owner == "aks" else "None"

    @property
    def vendor(self) -> Vendor | None:
        """The maker of its GPUs, whoever installs their software."""
        return VENDORS.get(self.size.vendor)

    @property
    def gpu_resource(self) -> str | None:
        """Its maker's usual one, which is also the key of its taint."""
        return self.vendor.resource if self.vendor else None

    @property
    def gpu_resources(self) -> dict[str, int]:
        """What a node advertises to Kubernetes."""
        if self.is_mixed:
            return {mig.RESOURCE_PREFIX + name: count * (self.size.gpus or 0) for name, count in self.slices.items()}
        return {self.gpu_resource: self.gpus_per_node} if self.gpu_resource else {}

    @property
    def devices_per_node(self) -> int:
        """GPUs or MIG instances: what a pod can have to itself."""
        return (self.size.gpus or 0) * (sum(self.slices.values()) or 1) if self.size.has_gpu else 0

    @property
    def gpus_per_node(self) -> int:
        """The number of GPUs that a node advertises to Kubernetes."""
        return self.devices_per_node * self.pods_per_device

    @property
    def surge_nodes(self) -> int:
        if self.upgrade is None or self.upgrade.max_surge is None:
            return 0
        surge = self.upgrade.max_surge
        nodes = math.ceil(self.max_count * int(surge[:-1]) / 100) if surge.endswith("%") else int(surge)
        return min(nodes, self.max_count)

    @property
    def spare_nodes(self) -> int:
        """How many nodes more are paid for while it takes over from another pool."""
        return max(self.surge_nodes, 1)

    def nodes_beside(self, old_nodes: int) -> int:
        """The least that it has while the pool that it replaces still has these."""
        return max(min(self.min_count, self.min_count - old_nodes + self.spare_nodes), 1)

    @property
    def runtime_classes(self) -> list[str]:
        return [name for addon in self.addons for name in addon.runtime_classes]

    @property
    def node_selector(self) -> dict[str, str]:
        return {node_metadata.POOL: self.name}

    @property
    def tolerations(self) -> list[dict[str, str]]:
        return [taint.toleration() for taint in self.taints]

    def outputs(self) -> dict[str, Any]:
        return {
            "azureName": self.azure_name,
            "gpusPerNode": self.gpus_per_node,
            "nodeSelector": self.node_selector,
            "tolerations": self.tolerations,
        }


@dataclass(frozen=True)
class NetworkPlan:
    vnet_cidr: str
    subnet_cidr: str
    pod_cidr: str
    service_cidr: str
    dns_service_ip: str
    control_plane_cidr: str  # vmss only, like the addresses below
    authorized_ranges: tuple[str, ...]  # merged, since a security rule refuses overlaps
    nat_gateway: bool
    is_ours: bool

    @property
    def api_address(self) -> str | None:
        """A private cluster's API address. None in the user's subnet, where Azure picks the addresses."""
        return self.control_plane_address(6)

    def control_plane_address(self, index: int) -> str | None:
        return str(IPv4Network(self.control_plane_cidr)[4 + index]) if self.is_ours else None


@dataclass(frozen=True)
class ClusterPlan:
    name: str
    location: str
    settings: ClusterSettings
    network: NetworkPlan
    system: PoolPlan | None  # None on an existing cluster
    pools: dict[str, PoolPlan]
    namespace: str  # of the device plugins and smoke tests
    immutable_settings: dict[str, Any]  # the settings that only a new cluster can take up
    addons: tuple[Addon, ...] = ()  # the cluster's own

    @property
    def is_aks(self) -> bool:
        return self.settings.kind == "aks"

    @property
    def is_existing(self) -> bool:
        """Whether the cluster was made elsewhere, so that only its pools are managed here."""
        return self.system is None

    @property
    def kind_facts(self) -> KindFacts:
        return KINDS[self.settings.kind]

    @property
    def resource_group(self) -> str:
        if not self.is_aks:
            return f"{self.name}-vmss-rg"
        return self.settings.resource_group or f"{self.name}-rg"

    @property
    def node_resource_group(self) -> str:
        """Where the scale sets are. On AKS it also becomes a label value, and so must fit in 63 characters."""
        return f"{dns_label(self.name, 57)}-nodes" if self.is_aks else self.resource_group

    @property
    def backup_group(self) -> str:
        """Where gpupools makes the storage for backups. A group cannot move, so each region has its own."""
        return f"{self.name}-backup-{short_hash(self.location, 4)}-rg"

    @property
    def vnet_name(self) -> str:
        return f"{self.name[:59]}-vnet"

    @property
    def backup(self) -> BackupSettings | None:
        stated = self.settings.backup
        if isinstance(stated, BackupSettings):
            return stated
        return BackupSettings() if not self.is_aks and (self.settings.protect if stated is None else stated) else None

    @property
    def scraper(self) -> Scraper | None:
        return self.settings.metrics.scrape if self.settings.metrics else None

    @property
    def makes_monitor_workspace(self) -> bool:
        metrics = self.settings.metrics
        return metrics is not None and metrics.scrape == "azure-monitor" and metrics.workspace_id is None

    @property
    def monitor_workspace(self) -> str:
        """The name of the one that gpupools makes. Azure takes 44 characters."""
        return f"{dns_label(self.name, 36)}-metrics"

    @property
    def all_pools(self) -> list[PoolPlan]:
        return [*([self.system] if self.system else []), *self.pools.values()]

    @cached_property
    def pools_by_azure_name(self) -> dict[str, PoolPlan]:
        return {name: pool for pool in self.all_pools for name in pool.azure_names}

    def namespaces_of(self, team: str) -> list[str]:
        return list(dict.fromkeys(self.settings.queues[team].namespaces or [team]))

    @cached_property
    def teams_by_namespace(self) -> dict[str, list[str]]:
        """The teams that have a queue in each namespace. Kueue takes nothing in any other, whatever its labels."""
        teams: dict[str, list[str]] = {}
        for team in sorted(self.settings.queues):
            for name in self.namespaces_of(team):
                teams.setdefault(name, []).append(team)
        return dict(sorted(teams.items()))

    @cached_property
    def queued_gpus(self) -> Counter[str]:
        """The sum of all the teams' quotas, by pool."""
        total: Counter[str] = Counter()
        for queue in self.settings.queues.values():
            total.update(queue.gpus)
        return total

    @property
    def node_pools(self) -> dict[str, PoolPlan]:
        """Those that are an agent pool or a scale set, by key. A self-managed control plane is neither."""
        return {pool.name: pool for pool in self.all_pools if self.is_aks or not pool.is_system}

    @property
    def deploys_in_kubernetes(self) -> bool:
        addons = [*self.addons, *(addon for pool in self.pools.values() for addon in pool.addons)]
        return any(not (addon.is_on_demand or addon.is_the_users) for addon in addons)

    def pods_on(self, pool: PoolPlan) -> list[tuple[Addon, Pods]]:
        """The add-ons' pods that run on this pool's nodes."""
        places = [Nodes.ALL, Nodes.SYSTEM if pool.is_system else Nodes.OWN_POOL]
        addons = [addon for addon in (*self.addons, *pool.addons) if not addon.is_on_demand]
        return [(addon, pods) for place in places for addon in addons for pods in addon.pods if pods.nodes is place]

    def drain_seconds(self) -> int:
        """How long `up` waits for a departing pool's pods. With 0 it drains nothing."""
        return seconds_in(self.settings.drain_timeout)

    def runs_ubuntu_2404(self, pool: PoolPlan) -> bool:
        if self.is_aks and pool.settings.os_sku == "Ubuntu":
            return versions.minor(pool.kubernetes_version) >= versions.AKS_UBUNTU_2404_SINCE
        return pool.settings.os_sku in ("Ubuntu", "Ubuntu2404")

    def pools_running(self, software: GpuStackName) -> list[PoolPlan]:
        return [pool for pool in self.pools.values() if pool.gpu_software == software]
