"""The azure-native provider: it replaces only on the fields that it knows, and deletes a named resource first."""

import base64
import re
import uuid

from pulumi.provider.experimental import provider as sdk

from tests.engine.standins import arm
from tests.engine.standins.cloud import Cloud, opened
from tests.engine.standins.plain import PlainProvider, plain, properties
from tests.support import EXISTING, SUBSCRIPTION
from tests.support.mocks import KUBECONFIG

_GROUP = SUBSCRIPTION + "/resourceGroups/{resourceGroupName}"
_AKS = _GROUP + "/providers/Microsoft.ContainerService/managedClusters/{resourceName}"
_NETWORK, _COMPUTE = _GROUP + "/providers/Microsoft.Network", _GROUP + "/providers/Microsoft.Compute"
PATHS = {
    "ResourceGroup": _GROUP,
    "UserAssignedIdentity": _GROUP + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{resourceName}",
    "RoleAssignment": "{scope}/providers/Microsoft.Authorization/roleAssignments/{uuid}",
    "ManagedCluster": _AKS,
    "AgentPool": _AKS + "/agentPools/{agentPoolName}",
    "MaintenanceConfiguration": _AKS + "/maintenanceConfigurations/{configName}",
    "VirtualNetwork": _NETWORK + "/virtualNetworks/{virtualNetworkName}",
    "Subnet": _NETWORK + "/virtualNetworks/{virtualNetworkName}/subnets/{subnetName}",
    "PublicIPAddress": _NETWORK + "/publicIPAddresses/{publicIpAddressName}",
    "NatGateway": _NETWORK + "/natGateways/{natGatewayName}",
    "LoadBalancer": _NETWORK + "/loadBalancers/{loadBalancerName}",
    "NetworkSecurityGroup": _NETWORK + "/networkSecurityGroups/{networkSecurityGroupName}",
    "NetworkInterface": _NETWORK + "/networkInterfaces/{networkInterfaceName}",
    "Disk": _COMPUTE + "/disks/{diskName}",
    "VirtualMachine": _COMPUTE + "/virtualMachines/{vmName}",
    "VirtualMachineExtension": _COMPUTE + "/virtualMachines/{vmName}/extensions/{vmExtensionName}",
    "VirtualMachineScaleSet": _COMPUTE + "/virtualMachineScaleSets/{vmScaleSetName}",
}
_AKS_NETWORK = (
    "serviceCidr dnsServiceIP networkPlugin networkPluginMode podCidr networkDataplane networkPolicy outboundType"
)
_FORCES_NEW = {
    "AgentPool": ["vmSize", "gpuInstanceProfile"],
    "ManagedCluster": ["dnsPrefix", "nodeResourceGroup", *(f"networkProfile.{key}" for key in _AKS_NETWORK.split())],
    "RoleAssignment": ["principalId"],
    "PublicIPAddress": ["sku"],
}


def _parameters(kind):
    return re.findall(r"{(\w+)}", PATHS[kind])


class Azure(PlainProvider):
    def replacing(self, kind):
        return ["location", *_parameters(kind), *_FORCES_NEW.get(kind, [])] if kind in PATHS else []

    def deletes_first(self, kind, old, new):
        return kind != "RoleAssignment"

    def previewed(self, kind, inputs):
        """Of what Azure computes, only the name is known."""
        known = {key: inputs[key] for key in ("location", "tags") if key in inputs}
        return known | {"name": inputs.get(_parameters(kind)[-1], "")}

    def put(self, cloud, kind, id_, inputs):
        verb, id_ = ("update", id_) if id_ else ("create", PATHS[kind].format(**inputs, uuid=uuid.uuid4()))
        arm.refuse(verb == "create" and cloud.get(id_), f"cannot create already existing resource {id_}")
        parent = re.sub(r"(/providers/[^/]+)?/[^/]+/[^/]+$", "", id_)
        arm.refuse(not (cloud.get(parent) or parent == SUBSCRIPTION or "/theirs" in parent), f"NotFound {parent}")
        body = {key: value for key, value in inputs.items() if key == "scope" or key not in _parameters(kind)}
        cloud.write(verb, kind, id_, arm.accept(cloud, kind, id_, body))
        return id_, arm.as_read(cloud, kind, id_)

    def remove(self, cloud, kind, id_):
        arm.may_delete(cloud, id_)
        cloud.write("delete", kind, id_)

    def refreshed(self, cloud, kind, id_, inputs, outputs):
        """Whatever changed between the stored and the live outputs is copied into the inputs."""
        live = arm.as_read(cloud, kind, id_)
        return live and (_copy_changes(inputs, outputs, live), live)

    async def invoke(self, request):
        function, arguments = request.tok.rpartition(":")[2], plain(request.args)
        if Cloud(self.path).faults:  # otherwise write nothing: the CLI does not wait for a read when it gives up
            with opened(self.path) as cloud:
                cloud.strike("read", function.removeprefix("get"))
        if function == "getClientConfig":
            answer = {"objectId": "deployer", "subscriptionId": SUBSCRIPTION.split("/")[2], "tenantId": "tenant"}
        elif (kind := function.removeprefix("get")).startswith("VirtualMachine"):
            answer = arm.as_read(Cloud(self.path), kind, PATHS[kind].format(**arguments))
            arm.refuse(answer is None, "ResourceNotFound")
        else:
            id_ = _AKS.format(**arguments)
            answer = {"id": id_} if id_ == EXISTING else arm.as_read(Cloud(self.path), "ManagedCluster", id_)
            arm.refuse(answer is None, "ResourceNotFound")
            if function == "listManagedClusterUserCredentials":
                answer = {"kubeconfigs": [{"name": "user", "value": base64.b64encode(KUBECONFIG.encode()).decode()}]}
        return sdk.InvokeResponse(properties(answer))


def _copy_changes(inputs, old, live):
    changed = {key: value for key, value in live.items() if old.get(key) != value and key != "provisioningState"}
    nested = {key for key, value in changed.items() if isinstance(value, dict) and key in inputs and key in old}
    return inputs | changed | {key: _copy_changes(inputs[key], old[key], live[key]) for key in nested}
