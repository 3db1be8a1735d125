"""The Azure stand-in, held against pulumi/pulumi-azure-native. Paths are under that repository's provider/pkg/."""

import asyncio
import importlib
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pulumi
import pytest
from pulumi.provider.experimental import provider as sdk

from tests.engine.standins.azure import Azure
from tests.engine.standins.cloud import CancelledWriteError, Cloud, RefusedError, UnfinishedError, at, opened
from tests.engine.standins.plain import plain, properties
from tests.support import CPU, EXISTING

GROUP = {"resourceGroupName": "rg", "location": "eastus2"}
SYSTEM = {"name": "system", "mode": "System", "count": 1, "vmSize": CPU}
CLUSTER = GROUP | {"resourceName": "aks", "kubernetesVersion": "1.36", "agentPoolProfiles": [SYSTEM]}
CLUSTER |= {"networkProfile": {"networkPlugin": "azure"}}
POOL = {"resourceGroupName": "rg", "resourceName": "aks", "agentPoolName": "pool", "vmSize": CPU, "count": 0}
SCALE_SET = GROUP | {"vmScaleSetName": "pool", "sku": {"name": CPU, "capacity": 1}}
INPUTS = {"ResourceGroup": GROUP, "ManagedCluster": CLUSTER, "AgentPool": POOL, "VirtualMachineScaleSet": SCALE_SET}

# Of what real replies hold unasked, in provider/testdata/recorded/TestProviderUpgrade/*/2.90.0/stack.json
# (upgrade-aks-api-version and upgrade-containerservice-agentpool). The stand-in also adds a windowsProfile, which
# those lack: it forces a replacement, so a program must be safe if it comes.
UNASKED = {
    "ManagedCluster": """networkProfile.podCidrs networkProfile.serviceCidrs networkProfile.ipFamilies
        networkProfile.loadBalancerProfile identityProfile servicePrincipalProfile storageProfile bootstrapProfile
        metricsProfile nodeProvisioningProfile workloadAutoScalerProfile powerState currentKubernetesVersion""",
    "AgentPool": """orchestratorVersion currentOrchestratorVersion nodeImageVersion enableAutoScaling enableFIPS
        enableNodePublicIP kubeletDiskType maxPods osDiskSizeGB osDiskType osSKU powerState scaleDownMode
        upgradeSettings provisioningState""",
}
# From forceNewMap in gen/replacement.go, which has no entry for a scale set.
REPLACES = {
    "ManagedCluster": """diskEncryptionSetID dnsPrefix fqdnSubdomain linuxProfile windowsProfile nodeResourceGroup
        networkProfile.serviceCidr networkProfile.serviceCidrs networkProfile.podCidr networkProfile.podCidrs
        networkProfile.ipFamilies networkProfile.dnsServiceIP networkProfile.networkMode networkProfile.networkPlugin
        networkProfile.networkPluginMode networkProfile.networkDataplane networkProfile.networkPolicy
        networkProfile.outboundType""",
    "AgentPool": "vmSize gpuInstanceProfile",
}


class World:
    def __init__(self, path):
        self.path, self.azure, self.ids, self.outputs = path, Azure(path), {}, {}
        for kind, inputs in INPUTS.items():
            self.ids[kind], self.outputs[kind] = self.put(kind, inputs)

    def put(self, kind, inputs):
        with opened(self.path) as cloud:
            return self.azure.put(cloud, kind, self.ids.get(kind), inputs)

    def read(self, kind, inputs, outputs):
        return self.azure.refreshed(Cloud(self.path), kind, self.ids[kind], inputs, outputs)[0]

    def replaced_by(self, kind, old, new):
        request = sdk.DiffRequest(
            f"urn:pulumi:a::b::azure-native:c:{kind}::d", "", properties(old), properties(new), []
        )
        return asyncio.run(self.azure.diff(request)).replaces

    def get(self, kind, **names):
        request = sdk.InvokeRequest(f"azure-native:c:get{kind}", properties(names))
        return plain(asyncio.run(self.azure.invoke(request)).return_value)

    def expect(self, **faults):
        with opened(self.path) as cloud:
            vars(cloud).update(faults)


@pytest.fixture
def world(tmp_path):
    return World(tmp_path / "cloud.json")


@pytest.fixture
def cli(tmp_path):
    # A shell's background job ignores SIGINT, and so would its children. With a preexec_fn, gRPC could abort the child.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(["sleep", "60"]) as process:
        signal.signal(signal.SIGINT, before)
        (tmp_path / "cli.pid").write_text(str(process.pid))
        yield process
        process.kill()


@pytest.mark.parametrize("kind", UNASKED)
def test_a_reply_holds_what_the_recordings_do(world, kind):
    assert [path for path in UNASKED[kind].split() if at(world.outputs[kind], path) is None] == []
    assert "/resourcegroups/rg/" in world.ids[kind]


@pytest.mark.parametrize("kind", REPLACES)
def test_dropping_a_field_that_forces_a_replacement_replaces(world, kind):
    paths = [path.split(".") for path in REPLACES[kind].split()]
    old = {path[0]: "a" for path in paths} | {"tags": {"a": "b"}}
    old["networkProfile"] = {path[1]: "a" for path in paths if path[1:]} | {"loadBalancerSku": "standard"}
    assert set(world.replaced_by(kind, old, {"networkProfile": {}})) == set(REPLACES[kind].split())


def test_a_refresh_copies_server_defaults_only_when_no_outputs_were_stored(world):
    as_usual = world.read("ManagedCluster", CLUSTER, world.outputs["ManagedCluster"])
    assert world.replaced_by("ManagedCluster", as_usual, CLUSTER) == []
    cancelled = world.read("ManagedCluster", CLUSTER, {})
    assert "networkProfile.podCidrs" in world.replaced_by("ManagedCluster", cancelled, CLUSTER)


def test_a_refresh_merges_the_pools_by_index_into_a_list_that_aks_refuses(world):
    refreshed = world.read("ManagedCluster", CLUSTER, world.outputs["ManagedCluster"])
    assert [pool.get("orchestratorVersion") for pool in refreshed["agentPoolProfiles"]] == [None, "1.36"]
    with pytest.raises(RefusedError, match="NotAllAgentPoolOrchestratorVersionSpecifiedAndUnchanged"):
        world.put("ManagedCluster", refreshed)


@pytest.mark.parametrize(
    ("module", "kind"),
    [("containerservice", "ManagedCluster"), ("containerservice", "AgentPool"), ("compute", "VirtualMachineScaleSet")],
)
def test_an_import_has_the_names_and_only_inputs_of_the_sdk(world, module, kind):
    imported = world.read(kind, {}, {})
    arguments = getattr(importlib.import_module(f"pulumi_azure_native.{module}"), f"{kind}Args")
    assert imported.keys() <= set(pulumi._types.input_type_py_to_pulumi_names(arguments).values())
    assert imported.keys() > INPUTS[kind].keys()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"count": 0}, "needs a node"),
        ({"scaleSetPriority": "Spot"}, "cannot be spot"),
        ({"vmSize": "Standard_B4ms"}, "SystemPoolSkuNotAllowed"),
        ({"upgradeSettings": {"maxUnavailable": "1"}}, "takes no maxUnavailable"),
    ],
)
def test_a_system_pool_has_rules_of_its_own(world, change, words):
    pool = POOL | {"agentPoolName": "second", "count": 1} | change
    with opened(world.path) as cloud:
        with pytest.raises(RefusedError, match=words):
            world.azure.put(cloud, "AgentPool", None, pool | {"mode": "System"})
        world.azure.put(cloud, "AgentPool", None, pool)


def test_the_last_system_pool_cannot_go_and_a_write_of_the_cluster_cannot_bring_one_back(world):
    first = f"{world.ids['ManagedCluster']}/agentPools/system"
    with opened(world.path) as cloud, pytest.raises(RefusedError, match="has to be one system pool"):
        world.azure.remove(cloud, "AgentPool", first)
    world.put("AgentPool", POOL | {"mode": "System", "count": 1})
    with opened(world.path) as cloud:
        world.azure.remove(cloud, "AgentPool", first)
    with pytest.raises(RefusedError, match="A new agent pool was introduced"):
        world.put("ManagedCluster", CLUSTER)


def test_an_update_makes_what_is_gone_again(world):
    for _ in range(2):
        with opened(world.path) as cloud:
            world.azure.remove(cloud, "AgentPool", world.ids["AgentPool"])
    world.put("AgentPool", POOL)
    assert Cloud(world.path).get(world.ids["AgentPool"])


@pytest.mark.parametrize(
    ("count", "refusal"), [({}, "count is required"), ({"count": 0}, "between"), ({"count": 4}, "between")]
)
def test_autoscaling_starts_only_with_a_count_in_its_range(world, count, refusal):
    pool = {key: value for key, value in POOL.items() if key != "count"}
    with pytest.raises(RefusedError, match=refusal):
        world.put("AgentPool", pool | {"enableAutoScaling": True, "minCount": 1, "maxCount": 3} | count)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("resourceGroupName", "ResourceGroupNotFound"),
        ("resourceName", "ParentResourceNotFound"),
        ("agentPoolName", "ResourceNotFound"),
    ],
)
def test_a_look_up_says_which_part_is_missing(world, name, code):
    with pytest.raises(RefusedError, match=f'^Status=404 Code="{code}" Message='):
        world.get("AgentPool", **POOL | {name: "other"})


def test_the_existing_cluster_lists_the_pools_added_to_it(world):
    names = {"resourceGroupName": "theirs", "resourceName": EXISTING.rpartition("/")[2]}
    del world.ids["AgentPool"]
    world.put("AgentPool", POOL | names)
    assert [pool["name"] for pool in world.get("ManagedCluster", **names)["agentPoolProfiles"]] == ["nodepool1", "pool"]


@pytest.mark.parametrize(
    ("fault", "error", "count"),
    [
        ("refuse", RefusedError, 1),
        ("fail-late", UnfinishedError, 2),
        ("interrupt", CancelledWriteError, 2),
        ("kill", UnfinishedError, 2),
    ],
)
def test_a_counted_fault_strikes_that_write_only(world, cli, fault, error, count):
    world.expect(nth_write=[2, fault])
    world.put("AgentPool", POOL | {"count": 1})
    with pytest.raises(error):
        world.put("AgentPool", POOL | {"count": 2})
    assert Cloud(world.path).get(world.ids["AgentPool"])["count"] == count
    assert world.put("AgentPool", POOL)[1]["provisioningState"] == "Succeeded"


@pytest.mark.parametrize(("control", "number"), [("interrupts", signal.SIGINT), ("kills", signal.SIGKILL)])
def test_the_cli_is_stopped_and_the_deletion_goes_on(world, cli, control, number):
    world.expect(**{control: ["AgentPool"]})
    with pytest.raises(UnfinishedError), opened(world.path) as cloud:
        world.azure.remove(cloud, "AgentPool", world.ids["AgentPool"])
    assert cli.wait(30) == -number
    assert Cloud(world.path).get(world.ids["AgentPool"]) is None


def test_any_write_to_a_pool_resumes_its_stopped_upgrade(world):
    """From AKS's guide upgrade-aks-node-pools-rolling.md."""
    world.expect(stopped_upgrades=["pool"])
    for _ in range(2):
        world.put("AgentPool", POOL)
        assert Cloud(world.path).reimaged == ["pool"]


def test_writers_side_by_side_lose_nothing(world):
    def write(number):
        with opened(world.path) as cloud:
            cloud.faults.append(number)
        return Cloud(world.path).faults

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(write, range(100)))
    assert sorted(Cloud(world.path).faults) == list(range(100))
