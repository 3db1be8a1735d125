"""Reads sizes, quota, features and running nodes from Azure. The SDK is the optional extra `azure`."""

import logging
from collections.abc import Iterable
from typing import Any

from azure.core.exceptions import AzureError, ClientAuthenticationError, HttpResponseError, ResourceNotFoundError
from azure.core.rest import HttpRequest
from azure.identity import AzureCliCredential, ChainedTokenCredential, EnvironmentCredential
from azure.mgmt.compute import ComputeManagementClient

from gpupools import catalog
from gpupools.findings import Finding, error
from gpupools.nested import value_at
from gpupools.plan import node_metadata
from gpupools.plan.addon import Manifest
from gpupools.plan.model import ClusterPlan
from gpupools.plan.naming import hashed_system_name
from gpupools.plan.rdma import AKS_FEATURE, AKS_FEATURE_NAMESPACE
from gpupools.plan.vmss.machines import CONTROL_PLANE
from gpupools.reports.quota import Offer, Quota, Running, Subscription, check_subscription
from gpupools.reports.rdma import check_infiniband, pools_needing_infiniband


def connect(subscription_id: str) -> ComputeManagementClient:
    # Not DefaultAzureCredential, which would also probe the metadata address.
    credential = ChainedTokenCredential(EnvironmentCredential(), AzureCliCredential())
    return ComputeManagementClient(credential, subscription_id, retry_total=5, connection_timeout=10)


def check_azure(plan: ClusterPlan, subscription_id: str) -> tuple[list[Finding], str | None]:
    """The findings, and the cluster's region if Azure answered."""
    logging.getLogger("azure").setLevel(logging.CRITICAL)
    try:
        with connect(subscription_id) as client:
            subscription = _read(client, plan)
            findings = list(check_subscription(plan, subscription))
            if pools := pools_needing_infiniband(plan):
                state = _infiniband_feature(client, subscription_id)
                findings += (finding for pool in pools for finding in check_infiniband(pool, state))
            return findings, subscription.location
    except AzureError as failure:
        return [error("azure-unreachable", "--azure", _explained(failure))], None


def _explained(failure: AzureError) -> str:
    status = failure.status_code if isinstance(failure, HttpResponseError) else None
    if isinstance(failure, ClientAuthenticationError):
        return "could not sign in to Azure. Run `az login`, or set AZURE_CLIENT_ID, AZURE_TENANT_ID and a secret."
    remedies = {403: "Ask for the Reader role on the subscription.", 429: "Azure is throttling you. Try again later."}
    answered = f"Azure answered {status}" if status else "Azure cannot be reached"
    cause = str(failure).partition("\n")[0][:200].rstrip(".")
    return f"{answered}: {cause}. {remedies.get(status or 0, 'Check the subscription, the region and your network.')}"


def _read(client: ComputeManagementClient, plan: ClusterPlan) -> Subscription:
    location, group = plan.location, plan.node_resource_group
    if plan.settings.existing:
        response = client.send_request(HttpRequest("GET", f"{plan.settings.existing}?api-version=2025-09-01"))
        response.raise_for_status()
        location, group = response.json()["location"], response.json()["properties"]["nodeResourceGroup"]
    skus = _plain(client.resource_skus.list(filter=f"location eq '{location}'"))
    offers = {
        catalog.size_key(sku["name"]): _offer(sku) for sku in skus if sku.get("resourceType") == "virtualMachines"
    }
    quotas = {
        usage["name"]["value"].lower(): Quota(
            usage["name"].get("localizedValue") or usage["name"]["value"],
            int(usage["currentValue"]),
            int(usage["limit"]),
        )
        for usage in _plain(client.usage.list(location))
    }
    return Subscription(location, offers, quotas, _running(client, plan, group))


def _infiniband_feature(client: ComputeManagementClient, subscription_id: str) -> str | None:
    features = (
        f"/subscriptions/{subscription_id}/providers/Microsoft.Features/providers/{AKS_FEATURE_NAMESPACE}/features"
    )
    response = client.send_request(HttpRequest("GET", f"{features}/{AKS_FEATURE}?api-version=2021-07-01"))
    # A failure here must not cost the user the findings about quota.
    state = value_at(response.json(), "properties.state") if response.status_code == 200 else None
    return str(state) if state else None


def _offer(sku: Manifest) -> Offer:
    capabilities = {each["name"]: each["value"] for each in sku.get("capabilities") or []}
    restrictions = sku.get("restrictions") or []
    zones = {zone for place in sku.get("locationInfo") or [] for zone in place.get("zones") or []}
    closed = {zone for each in restrictions for zone in value_at(each, "restrictionInfo.zones") or []}
    return Offer(
        family=sku.get("family") or "",
        vcpus=int(capabilities.get("vCPUs", 0)),
        zones=frozenset(zones - closed),
        restriction=next(
            (each.get("reasonCode", "restricted") for each in restrictions if each["type"] == "Location"), None
        ),
        spot=capabilities.get("LowPriorityCapable") != "False",
    )


def _running(client: ComputeManagementClient, plan: ClusterPlan, group: str) -> list[Running]:
    try:
        scale_sets = _plain(client.virtual_machine_scale_sets.list(group))
        machines = [] if plan.is_aks else _plain(client.virtual_machines.list(group))
    except ResourceNotFoundError:  # not up yet
        return []
    running = [
        Running(node_metadata.SYSTEM, node_metadata.SYSTEM, value_at(vm, "properties.hardwareProfile.vmSize"), False, 1)
        for vm in machines
        if vm["name"].startswith(CONTROL_PLANE)
    ]
    names = {each["name"] for each in scale_sets}
    for each in scale_sets:
        tags = each.get("tags") or {}
        azure_name = each["name"].split("-")[1] if each["name"].startswith("aks-") else each["name"]
        if plan.system and azure_name == node_metadata.SYSTEM:
            zones = each.get("zones") or []
            azure_name = hashed_system_name(each["sku"]["name"], zones)
        # Only the state says whether it keeps that name. If not, quota-below-maximum still counts its replacement.
        if (pool := plan.pools.get(tags.get(node_metadata.POOL_TAG, ""))) and azure_name == pool.unpinned_name:
            azure_name = azure_name if pool.azure_name in names else pool.azure_name
        is_adopted = any(pool.settings.adopt == azure_name for pool in plan.pools.values())
        # An existing cluster's other pools are somebody else's use of the quota.
        if not plan.is_existing or is_adopted or tags.get(node_metadata.POOL_TAG) in plan.pools:
            is_spot = value_at(each, "properties.virtualMachineProfile.priority") == "Spot"
            size, count = each["sku"]["name"], int(each["sku"]["capacity"])
            running.append(Running(tags.get(node_metadata.POOL_TAG, ""), azure_name, size, is_spot, count))
    return running


def _plain(models: Iterable[Any]) -> list[Manifest]:
    """The SDK's models are mappings in the shape of the REST reply."""
    return [model.as_dict() for model in models]
