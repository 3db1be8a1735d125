"""One AKS agent pool."""

from __future__ import annotations

from typing import Any

import pulumi
from pulumi_azure_native import containerservice

from gpupools.azure.host import Host, pool_options, respelt_size
from gpupools.plan.model import PoolPlan
from gpupools.plan.naming import stated_values


class AksPool(pulumi.ComponentResource):
    def __init__(
        self,
        name: str,
        pool: PoolPlan,
        cluster: Host,
        subnet_id: pulumi.Input[str] | None,
        tags: pulumi.Input[dict[str, str]],
        opts: pulumi.ResourceOptions,
    ) -> None:
        super().__init__("gpupools:index:AksPool", name, None, pulumi.ResourceOptions(parent=opts.parent))
        settings = pool.settings
        self.resource = containerservice.AgentPool(
            name,
            agent_pool_name=pool.azure_name,
            resource_group_name=cluster.resource_group,
            resource_name_=cluster.cluster_name,
            mode="User",
            type="VirtualMachineScaleSets",
            vm_size=pool.size.size,
            orchestrator_version=pool.kubernetes_version,
            os_type="Linux",
            os_sku=settings.os_sku,
            os_disk_size_gb=settings.os_disk_size_gb,
            os_disk_type=settings.os_disk_type,
            max_pods=pool.max_pods,
            availability_zones=settings.zones or None,
            vnet_subnet_id=subnet_id,
            capacity_reservation_group_id=settings.capacity_reservation_group_id,
            proximity_placement_group_id=settings.proximity_placement_group_id,
            enable_encryption_at_host=settings.encryption_at_host or None,
            node_labels=pool.labels,
            node_taints=[str(taint) for taint in pool.taints],
            tags=tags,
            **_scale(pool),
            **_priority(pool),
            **_gpu(pool),
            **_node_config(pool),
            opts=pool_options(pool, self, cluster.owner, opts).merge(
                pulumi.ResourceOptions(ignore_changes=respelt_size(pool, "vmSize"))
            ),
        )
        self.register_outputs({})


def _scale(pool: PoolPlan) -> dict[str, Any]:
    if pool.autoscaled:  # no count, or every update would reset the one that the autoscaler chose
        return {"enable_auto_scaling": True, "min_count": pool.min_count, "max_count": pool.max_count}
    return {"enable_auto_scaling": False, "count": pool.min_count}


def _priority(pool: PoolPlan) -> dict[str, Any]:
    if pool.upgrade:
        return {"upgrade_settings": containerservice.AgentPoolUpgradeSettingsArgs(**pool.upgrade.model_dump())}
    return {
        "scale_set_priority": "Spot",
        "scale_set_eviction_policy": "Delete",  # a deallocated node keeps using quota
        "spot_max_price": pool.settings.spot_max_price,
    }


def _gpu(pool: PoolPlan) -> dict[str, Any]:
    if pool.driver_owner is None:
        return {}
    by_aks, mig = pool.driver_owner == "aks", pool.settings.mig
    return {
        "gpu_profile": containerservice.GPUProfileArgs(driver="Install" if by_aks else "None"),
        "gpu_instance_profile": f"MIG{mig.partition('.')[0]}" if by_aks and mig else None,
    }


def _node_config(pool: PoolPlan) -> dict[str, Any]:
    # These settings carry the API's own names.
    return {
        "kubelet_config": stated_values(pool.settings.kubelet_config) or None,
        "linux_os_config": stated_values(pool.settings.linux_os_config) or None,
    }
