"""The add-ons that AKS would have brought. Their values name no pool, and per-node ones tolerate every taint."""

from typing import Any

from gpupools import versions
from gpupools.plan import marks
from gpupools.plan.model import ClusterPlan, Manifest
from gpupools.plan.operator import system_placement

NAMESPACE = "kube-system"


def join_token(token_id: Any, token_secret: Any) -> Manifest:
    """Without an expiry, since the autoscaler may add a node at any time."""
    return {
        "token-id": token_id,
        "token-secret": token_secret,
        "usage-bootstrap-authentication": "true",
        "usage-bootstrap-signing": "true",
        "auth-extra-groups": "system:bootstrappers:kubeadm:default-node-token",
    }


def flannel(plan: ClusterPlan) -> Manifest:
    return {
        "podCidr": plan.network.pod_cidr,
        "flannel": {"mtu": 1400, "tolerations": marks.TOLERATE_EVERYTHING},
        "netpol": {"enabled": True},  # or every NetworkPolicy would be accepted and ignored
    }


def cloud_provider(plan: ClusterPlan) -> Manifest:
    tag = versions.SELF_MANAGED[versions.minor(plan.settings.kubernetes_version)].cloud_provider
    return {
        "infra": {"clusterName": plan.name},
        "cloudControllerManager": {
            # Pod ranges come from kube-controller-manager: this pod waits for flannel, which waits for them.
            "allocateNodeCidrs": "false",
            "configureCloudRoutes": "false",
            "clusterCIDR": plan.network.pod_cidr,
            "imageTag": tag,
            "updateStrategy": {"type": "Recreate"},  # a second pod could not bind the host's port
        },
        "cloudNodeManager": {"imageTag": tag},
    }


def disk_csi() -> Manifest:
    return {
        "controller": {"runOnControlPlane": True, "replicas": 1},
        "linux": {"tolerations": marks.TOLERATE_EVERYTHING},
        "windows": {"enabled": False},
    }


def storage_class() -> Manifest:
    return {
        "metadata": {"name": "managed-csi", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
        "provisioner": "disk.csi.azure.com",
        "parameters": {"skuName": "StandardSSD_LRS"},
        "allow_volume_expansion": True,
        "volume_binding_mode": "WaitForFirstConsumer",
    }


def autoscaler(plan: ClusterPlan, subscription_id: Any, client_id: Any) -> Manifest:
    settings = plan.settings.autoscaler
    return {
        "cloudProvider": "azure",
        "autoDiscovery": {"clusterName": plan.name},
        "azureSubscriptionID": subscription_id,
        "azureResourceGroup": plan.resource_group,
        "azureUseManagedIdentityExtension": True,
        "azureUserAssignedIdentityID": client_id,
        "image": {"tag": versions.SELF_MANAGED[versions.minor(plan.settings.kubernetes_version)].autoscaler},
        # Only the control plane's own network reaches its Azure identity.
        "hostNetwork": True,
        "dnsPolicy": "Default",
        "updateStrategy": {"type": "Recreate"},  # a second pod could not bind the host's port
        **system_placement("vmss"),
        "extraArgs": {
            "enforce-node-group-min-size": "true",
            "expander": settings.expander,
            "max-node-provision-time": settings.max_node_provision_time,
            "scale-down-unneeded-time": settings.scale_down_unneeded_time,
            "scale-down-delay-after-add": settings.scale_down_delay_after_add,
            "max-graceful-termination-sec": str(settings.max_graceful_termination_sec),
            "balance-similar-node-groups": str(settings.balance_similar_node_groups).lower(),
            "skip-nodes-with-local-storage": str(settings.skip_nodes_with_local_storage).lower(),
        },
    }
