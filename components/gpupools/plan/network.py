"""Address ranges."""

from ipaddress import IPv4Network

from gpupools.config.cluster import NetworkSettings
from gpupools.plan.model import NetworkPlan


def plan_network(network: NetworkSettings) -> NetworkPlan:
    vnet = IPv4Network(network.vnet_cidr)
    first_part = IPv4Network((vnet.network_address, min(32, max(20, vnet.prefixlen + 1))))
    services = IPv4Network(network.service_cidr)
    return NetworkPlan(
        vnet_cidr=network.vnet_cidr,
        subnet_cidr=network.subnet_cidr or str(first_part),
        pod_cidr=network.pod_cidr,
        service_cidr=network.service_cidr,
        dns_service_ip=str(services[min(10, services.num_addresses - 1)]),
    )


def vnet_of(subnet_id: str) -> str:
    return subnet_id.rsplit("/", 2)[0]
