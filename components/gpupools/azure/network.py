"""The cluster's own VNet."""

from __future__ import annotations

import pulumi
from pulumi_azure_native import network

from gpupools.plan.model import ClusterPlan


class Network(pulumi.ComponentResource):
    def __init__(
        self, name: str, plan: ClusterPlan, resource_group: pulumi.Input[str], opts: pulumi.ResourceOptions
    ) -> None:
        super().__init__("gpupools:index:Network", name, None, opts)
        self._prefix, self._plan, self._resource_group = name, plan, resource_group
        self.egress_ip: pulumi.Output[str | None] | None = None
        nat = self._nat_gateway() if plan.settings.network.outbound_type == "userAssignedNATGateway" else None
        # Without `subnets`, the provider keeps the ones that are declared apart.
        self.vnet = network.VirtualNetwork(
            f"{name}-vnet",
            virtual_network_name=f"{plan.name[:59]}-vnet",
            resource_group_name=resource_group,
            location=plan.location,
            address_space=network.AddressSpaceArgs(address_prefixes=[plan.network.vnet_cidr]),
            tags=plan.settings.tags,
            opts=pulumi.ResourceOptions(parent=self),
        )
        self.nodes = network.Subnet(
            f"{name}-nodes",
            subnet_name="nodes",
            virtual_network_name=self.vnet.name,
            resource_group_name=resource_group,
            address_prefix=plan.network.subnet_cidr,
            default_outbound_access=False,
            nat_gateway=nat,
            opts=pulumi.ResourceOptions(parent=self),
        )
        self.register_outputs({})

    def _nat_gateway(self) -> network.SubResourceArgs:
        plan = self._plan
        address = network.PublicIPAddress(
            f"{self._prefix}-egress",
            public_ip_address_name=f"{plan.name}-egress",
            resource_group_name=self._resource_group,
            location=plan.location,
            sku=network.PublicIPAddressSkuArgs(name="Standard"),
            public_ip_allocation_method="Static",
            tags=plan.settings.tags,
            opts=pulumi.ResourceOptions(parent=self),
        )
        self.egress_ip = address.ip_address
        gateway = network.NatGateway(
            f"{self._prefix}-nat",
            nat_gateway_name=f"{plan.name}-nat",
            resource_group_name=self._resource_group,
            location=plan.location,
            sku=network.NatGatewaySkuArgs(name="Standard"),
            public_ip_addresses=[network.SubResourceArgs(id=address.id)],
            tags=plan.settings.tags,
            opts=pulumi.ResourceOptions(parent=self),
        )
        return network.SubResourceArgs(id=gateway.id)
