"""One pool as a VM scale set. Its VMs get no Azure identity and no private key."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pulumi
from pulumi_azure_native import compute

from gpupools.azure import machine_parts
from gpupools.azure.group import Group
from gpupools.azure.host import pool_options, respelt_size
from gpupools.azure.retries import look_up, with_retry_count
from gpupools.plan.model import PoolPlan
from gpupools.plan.vmss import machines


@dataclass(frozen=True)
class Workers:
    """What every pool of a cluster shares."""

    group: Group
    subnet_id: pulumi.Input[str]
    security_group_id: pulumi.Input[str]
    ssh_public_key: pulumi.Input[str]
    join_script: pulumi.Output[str]


class ScaleSetPool(pulumi.ComponentResource):
    def __init__(self, name: str, pool: PoolPlan, workers: Workers, opts: pulumi.ResourceOptions) -> None:
        super().__init__("gpupools:index:ScaleSetPool", name, None, pulumi.ResourceOptions(parent=opts.parent))
        placement_group = pool.settings.proximity_placement_group_id
        names = {"resource_group_name": workers.group.planned_name, "vm_scale_set_name": pool.azure_name}
        live = look_up(compute.get_virtual_machine_scale_set, self, **names)
        tags = with_retry_count(pool.tags, live)
        common: dict[str, Any] = {**workers.group.common, "tags": tags}
        # A retry needs no edit, so it can come in a run without a refresh, where the count in the state is stale.
        live_count = live.sku.capacity if pool.autoscaled and live and live.sku and live.tags != tags else None
        keeps_count = pool.autoscaled and live_count is None
        self.resource = compute.VirtualMachineScaleSet(
            name,
            vm_scale_set_name=pool.azure_name,
            sku=compute.SkuArgs(
                name=pool.size.size, tier="Standard", capacity=pool.min_count if live_count is None else live_count
            ),
            zones=pool.settings.zones or None,
            orchestration_mode="Uniform",
            upgrade_policy=compute.UpgradePolicyArgs(mode=compute.UpgradeMode.MANUAL),  # Azure would not drain
            overprovision=False,  # surplus VMs could join, and then vanish
            single_placement_group=machines.read_name(pool.size).infiniband,
            proximity_placement_group=compute.SubResourceArgs(id=placement_group) if placement_group else None,
            virtual_machine_profile=_profile(pool, workers),
            **common,
            opts=pool_options(pool, self, workers.group.resource, opts).merge(
                pulumi.ResourceOptions(ignore_changes=["sku.capacity"] * keeps_count + respelt_size(pool, "sku.name"))
            ),
        )
        self.register_outputs({})


def _profile(pool: PoolPlan, workers: Workers) -> compute.VirtualMachineScaleSetVMProfileArgs:
    extension = compute.VirtualMachineScaleSetExtensionArgs(
        name=machine_parts.EXTENSION, **machine_parts.script_extension(workers.join_script)
    )
    return compute.VirtualMachineScaleSetVMProfileArgs(
        os_profile=compute.VirtualMachineScaleSetOSProfileArgs(
            computer_name_prefix=pool.azure_name, **machine_parts.os_profile(pool, workers.ssh_public_key)
        ),
        storage_profile=_storage(pool),
        network_profile=_network(pool, workers),
        extension_profile=compute.VirtualMachineScaleSetExtensionProfileArgs(extensions=[extension]),
        diagnostics_profile=machine_parts.boot_diagnostics(),
        **_options(pool),
    )


def _storage(pool: PoolPlan) -> compute.VirtualMachineScaleSetStorageProfileArgs:
    ephemeral = pool.settings.os_disk_type == "Ephemeral"
    return compute.VirtualMachineScaleSetStorageProfileArgs(
        image_reference=compute.ImageReferenceArgs(**machines.image(pool.size)),
        os_disk=compute.VirtualMachineScaleSetOSDiskArgs(
            create_option="FromImage",
            disk_size_gb=pool.settings.os_disk_size_gb or machines.OS_DISK_GIB,
            caching=compute.CachingTypes.READ_ONLY if ephemeral else compute.CachingTypes.READ_WRITE,
            diff_disk_settings=compute.DiffDiskSettingsArgs(option="Local") if ephemeral else None,
            managed_disk=compute.VirtualMachineScaleSetManagedDiskParametersArgs(
                storage_account_type=machines.os_disk_storage(pool)
            ),
        ),
    )


def _network(pool: PoolPlan, workers: Workers) -> compute.VirtualMachineScaleSetNetworkProfileArgs:
    subnet = compute.ApiEntityReferenceArgs(id=pool.settings.subnet_id or workers.subnet_id)
    nic = compute.VirtualMachineScaleSetNetworkConfigurationArgs(
        name="primary",
        primary=True,
        enable_accelerated_networking=machines.accelerated_networking(pool.size) or None,
        network_security_group=compute.SubResourceArgs(id=workers.security_group_id),
        ip_configurations=[
            compute.VirtualMachineScaleSetIPConfigurationArgs(name="primary", primary=True, subnet=subnet)
        ],
    )
    return compute.VirtualMachineScaleSetNetworkProfileArgs(network_interface_configurations=[nic])


def _options(pool: PoolPlan) -> dict[str, Any]:
    settings, options = pool.settings, dict[str, Any]()
    if settings.spot:
        options["priority"] = "Spot"
        options["eviction_policy"] = "Delete"  # a deallocated VM keeps its quota and disk
        options["billing_profile"] = compute.BillingProfileArgs(max_price=settings.spot_max_price)
    if settings.capacity_reservation_group_id:
        reservation = compute.SubResourceArgs(id=settings.capacity_reservation_group_id)
        options["capacity_reservation"] = compute.CapacityReservationProfileArgs(capacity_reservation_group=reservation)
    if settings.encryption_at_host:
        options["security_profile"] = compute.SecurityProfileArgs(encryption_at_host=True)
    return options
