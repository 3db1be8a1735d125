"""Every decision about one pool. It reads that pool's settings and the cluster's, never another pool's."""

from dataclasses import replace

from gpupools import catalog
from gpupools.catalog import VmSize
from gpupools.config.cluster import ClusterSettings
from gpupools.config.label_syntax import Taint
from gpupools.config.pool import PoolSettings, Upgrade
from gpupools.config.values import GpuStackName
from gpupools.plan import drivers, naming, node_metadata
from gpupools.plan.amd_driver import has_linux_driver
from gpupools.plan.capacity import room_on
from gpupools.plan.kinds import KINDS
from gpupools.plan.model import PoolPlan
from gpupools.plan.vendors import AMD
from gpupools.plan.vmss.machines import autoscaler_tags


def plan_pool(
    name: str, pool: PoolSettings, cluster: ClusterSettings, cluster_name: str, *, hashes_driver: bool = True
) -> PoolPlan:
    planned = _plan(name, pool, cluster, hashes_driver=hashes_driver)
    if cluster.kind == "aks":
        return planned
    return replace(planned, tags=planned.tags | autoscaler_tags(planned, cluster_name))


def _plan(name: str, pool: PoolSettings, cluster: ClusterSettings, *, hashes_driver: bool = True) -> PoolPlan:
    size = _hardware(pool)
    stack = _gpu_stack(pool, size, cluster)
    pool = node_metadata.without_restated_labels(name, pool, size, stack, cluster)
    software = stack if stack != "none" and cluster.install_gpu_software else None
    owner = drivers.driver_owner(stack, size, cluster)
    max_pods = _max_pods(pool, cluster)
    fixed = naming.fixed_settings(pool, size, cluster, stack, max_pods)
    if not hashes_driver:
        fixed = naming.without_driver(fixed)
    azure_name = pool.adopt or naming.azure_name(name, fixed)
    min_count, max_count = _counts(pool)
    return PoolPlan(
        name=name,
        azure_name=azure_name,
        settings=pool,
        immutable_settings=fixed,
        size=size,
        min_count=min_count,
        max_count=max_count,
        # Only the autoscaler brings back the nodes that Azure evicts.
        autoscaled=pool.max_count is not None or bool(pool.spot and max_count and not pool.adopt),
        kubernetes_version=pool.kubernetes_version or cluster.kubernetes_version,
        labels=dict(sorted(pool.labels.items()))
        | node_metadata.pool_labels(name, azure_name, pool, size, stack, cluster),
        taints=_once_each([*node_metadata.pool_taints(pool, size), *sorted(pool.taints, key=str)]),
        tags=node_metadata.pool_tags(name, pool, size, stack, cluster),
        room=room_on(size, cluster.kind, max_pods),
        max_pods=max_pods,
        upgrade=_upgrade(pool, size, cluster),
        gpu_stack=stack,
        gpu_software=software,
        driver_owner=owner,
        driver_version=drivers.driver_version(pool, size, owner, cluster),
    )


def plan_system(cluster: ClusterSettings) -> PoolPlan:
    """AKS's system pool, or the control plane."""
    system, kind = cluster.system, KINDS[cluster.kind]
    keys = {"count", "zones"} if cluster.kind == "vmss" else PoolSettings.model_fields.keys()
    stated = {key: getattr(system, key) for key in system.model_fields_set & keys}
    if stated.keys().isdisjoint(("count", "min_count", "max_count")):
        stated["count"] = kind.default_system_count
    pool = _plan(node_metadata.SYSTEM, PoolSettings(vm_size=system.vm_size).model_copy(update=stated), cluster)
    pool = replace(pool, taints=(kind.system_taint,) if kind.always_taints_system or system.dedicated else ())
    if pool.upgrade is None:
        return with_plain_name(pool)
    return replace(pool, upgrade=Upgrade(max_surge="10%"))  # AKS takes no maxUnavailable here


def with_plain_name(system: PoolPlan) -> PoolPlan:
    """The system nodes without a hash in their name: a control plane, or the pool of release 0.2.0 and before."""
    labels = {node_metadata.POOL: node_metadata.SYSTEM, node_metadata.POOL_ID: node_metadata.SYSTEM}
    return replace(system, azure_name=node_metadata.SYSTEM, labels=labels)


def operator_obstacle(pool: PoolSettings, size: VmSize) -> str | None:
    """Why the operator's public driver cannot serve this pool."""
    if size.driver == "grid":
        return f"{size.size} needs Azure's GRID driver, which the GPU Operator cannot install"
    if pool.os_sku.startswith("AzureLinux"):
        return "the GPU Operator has no driver for Azure Linux"
    return None


def amd_can_be_served(size: VmSize, cluster: ClusterSettings) -> bool:
    """Of AMD's GPUs, AKS documents only the MI300X."""
    is_undocumented = cluster.kind == "aks" and size.gpu_model == "V710" and size.aks_supported != "yes"
    return has_linux_driver(size) and not is_undocumented


def _hardware(pool: PoolSettings) -> VmSize:
    known = catalog.describe(pool.vm_size)
    return replace(known, **pool.hardware.model_dump(exclude_none=True)) if pool.hardware else known


def _gpu_stack(pool: PoolSettings, size: VmSize, cluster: ClusterSettings) -> GpuStackName | None:
    if size.vendor == AMD.name:
        is_on = cluster.gpu_stack != "none" and cluster.install_gpu_software and not pool.adopt
        is_default = pool.gpu_stack is None and is_on and amd_can_be_served(size, cluster)
        return "device-plugin" if is_default or pool.gpu_stack == "device-plugin" else "none"
    if not size.is_nvidia:
        return "none" if size.has_gpu else None
    if pool.gpu_stack:
        return pool.gpu_stack
    if pool.adopt:  # whatever serves its GPUs today goes on doing so
        return "none"
    if node_metadata.tag_is_true(pool.tags, node_metadata.SKIP_DRIVER_TAG):
        return "operator"
    asks_for_branch = cluster.kind == "vmss" and (pool.driver_version or "").isdigit()  # which the boot script installs
    is_open = cluster.install_gpu_software and not ("gpuStack" in cluster.stated() or asks_for_branch)
    stack = "operator" if size.is_in_racks and is_open else cluster.gpu_stack  # NVLink between nodes needs it
    return "device-plugin" if stack == "operator" and operator_obstacle(pool, size) else stack


def _max_pods(pool: PoolSettings, cluster: ClusterSettings) -> int | None:
    # An existing cluster's default depends on its network plugin, so there every value counts.
    is_default = cluster.existing is None and pool.max_pods == KINDS[cluster.kind].default_max_pods
    return None if is_default else pool.max_pods


def _counts(pool: PoolSettings) -> tuple[int, int]:
    if pool.max_count is not None:
        return pool.min_count or 0, pool.max_count
    count = 1 if pool.count is None else pool.count
    return count, count


def _upgrade(pool: PoolSettings, size: VmSize, cluster: ClusterSettings) -> Upgrade | None:
    if cluster.kind != "aks" or pool.spot:
        return None
    asked = pool.upgrade or Upgrade()
    if pool.adopt and not asked.stated():
        return None
    surge = asked.max_surge or ("0" if size.has_gpu or not is_zero(asked.max_unavailable) else "10%")
    # undrainableNodeBehavior stays at AKS's default, Schedule: Cordon strands a busy node, and bills for a second.
    return Upgrade(max_surge=surge, max_unavailable=asked.max_unavailable or ("1" if is_zero(surge) else "0"))


def is_zero(share: str | None) -> bool:
    return not int((share or "0").rstrip("%"))


def _once_each(taints: list[Taint]) -> tuple[Taint, ...]:
    return tuple({str(taint): taint for taint in taints}.values())
