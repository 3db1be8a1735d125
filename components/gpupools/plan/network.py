"""Address ranges."""

from ipaddress import IPv4Network, collapse_addresses

from gpupools.config.cluster import ClusterSettings
from gpupools.plan.model import NetworkPlan


def plan_network(cluster: ClusterSettings) -> NetworkPlan:
    network = cluster.network
    vnet = IPv4Network(network.vnet_cidr)
    first_part = IPv4Network((vnet.network_address, min(32, max(20, vnet.prefixlen + 1))))
    services = IPv4Network(network.service_cidr)
    return NetworkPlan(
        vnet_cidr=network.vnet_cidr,
        subnet_cidr=network.subnet_cidr or str(first_part),
        pod_cidr=network.pod_cidr,
        service_cidr=network.service_cidr,
        dns_service_ip=str(services[min(10, services.num_addresses - 1)]),
        control_plane_cidr=str(IPv4Network((vnet.broadcast_address, 28), strict=False)),
        authorized_ranges=tuple(map(str, collapse_addresses(map(IPv4Network, cluster.access.authorized_ip_ranges)))),
        nat_gateway=cluster.kind == "vmss" or network.outbound_type == "userAssignedNATGateway",
        is_ours=network.subnet_id is None,
    )


def vnet_of(subnet_id: str) -> str:
    return subnet_id.rsplit("/", 2)[0]
