"""`check --azure` through Azure's real SDK, against a loopback server and with a fake credential."""

import pytest

from tests.support import A100, EXISTING, HB120, T4
from tests.support.fake_azure import FAMILY, SYSTEM, fake_azure
from tests.support.fake_prices import meter
from tests.support.loopback import sku
from tests.support.plans import json_command, plan
from tests.support.stacks import VMSS, config, write


@pytest.fixture
def azure(tmp_path, monkeypatch):
    with fake_azure(tmp_path, monkeypatch) as fake:
        yield fake


@pytest.fixture
def check(azure, tmp_path):
    def run(pool, **cluster):
        settings = config({"g": pool}, **cluster)
        path = write(tmp_path, settings | {"azure-native:subscriptionId": "mine"})
        status, result = json_command("check", path, "--azure")
        assert status == any(each["severity"] == "error" for each in result["findings"])
        return [(each["severity"], each["path"], each["message"]) for each in result["findings"]]

    return run


def assert_one(found, severity, path, words):
    assert [each[:2] for each in found] == [(severity, path)]
    assert words in found[0][2]


def running(name, count, **tags):
    return {
        "name": name,
        "location": "eastus2",
        "sku": {"name": T4, "capacity": count},
        "tags": {"gpupools-pool": "g", **tags},
    }


def test_enough_of_everything_across_pages_and_throttling(azure, check):
    azure.failures = [429, 429]
    assert check({"vmSize": T4, "zones": [1, 3]}) == []
    assert all(path.startswith("/subscriptions/mine/") for path in azure.asked)


@pytest.mark.parametrize(
    ("offer", "pool", "path", "words"),
    [
        (sku(A100, "a", 24), {}, "vmSize", "not offered in eastus2"),
        (
            sku(T4, FAMILY, 4, restrictions=[{"type": "Location", "reasonCode": "NotAvailableForSubscription"}]),
            {},
            "vmSize",
            "NotAvailable",
        ),
        (
            sku(T4, FAMILY, 4, "21", [{"type": "Zone", "restrictionInfo": {"zones": ["2", "3"]}}]),
            {"zones": [2]},
            "zones",
            "among 1.",
        ),
        (sku(T4, FAMILY, 4, LowPriorityCapable=False), {"spot": True}, "spot", "as spot"),
    ],
)
def test_what_is_not_offered(azure, check, offer, pool, path, words):
    azure.skus = [SYSTEM, offer]
    assert_one(check({"vmSize": T4, **pool}), "error", f"pools.g.{path}", words)


@pytest.mark.parametrize(
    ("quota", "figures", "pool", "severity", "words"),
    [
        (FAMILY.upper(), (4, 8), {"count": 2}, "error", "Request 4 more (a limit of 12)"),
        (FAMILY.upper(), (0, 0), {"minCount": 0, "maxCount": 3}, "error", "could never start a node"),
        (FAMILY.upper(), (0, 4), {"minCount": 0, "maxCount": 3}, "warning", "Request 12 more"),
        (
            FAMILY.upper(),
            (0, 12),
            {"minCount": 1, "maxCount": 3, "upgrade": {"maxSurge": 1}},
            "warning",
            "(a limit of 20)",
        ),
        ("cores", (0, 16), {"count": 3}, "error", '"cores" in eastus2 is 16'),
        ("lowPriorityCores", (0, 3), {"spot": True}, "error", "lowPriorityCores"),
    ],
)
def test_too_little_quota(azure, check, quota, figures, pool, severity, words):
    azure.quotas[quota] = figures
    assert_one(check({"vmSize": T4, **pool}), severity, "pools.g", words)


def test_spot_needs_no_family_quota(azure, check):
    azure.quotas[FAMILY.upper()] = (0, 0)
    assert check({"vmSize": T4, "spot": True}) == []


@pytest.mark.parametrize(
    "cluster", [{}, VMSS, {"existing": EXISTING, "installGpuSoftware": True}], ids=["aks", "vmss", "existing"]
)
def test_the_stacks_own_nodes_are_not_counted_twice(azure, check, cluster):
    pool = {"vmSize": T4, "count": 2, "replace": "delete-first"}
    azure.quotas[FAMILY.upper()] = (8, 8)
    assert_one(check(pool, **cluster), "error", "pools.g", "outside these pools use 8")
    name = plan({"g": pool}, **cluster).pools["g"].azure_name
    azure.scale_sets = [running(name if cluster is VMSS else f"aks-{name}-123-vmss", 2)]
    assert check(pool, **cluster) == []


def test_a_scale_set_that_kept_its_name_when_its_driver_was_pinned_is_not_counted_twice(azure, check):
    pool = {"vmSize": T4, "count": 2, "gpuStack": "operator"}
    made = plan({"g": pool}, **VMSS).pools["g"]
    azure.quotas[FAMILY.upper()], azure.scale_sets = (8, 8), [running(made.azure_name, 2)]
    assert check(pool | {"driverVersion": made.driver_version}, **VMSS) == check(pool, **VMSS)
    assert_one(check(pool | {"driverVersion": "580.82.07"}, **VMSS), "warning", "pools.g", "Request 4 more")


def test_a_size_that_azure_has_dropped_does_not_stop_a_running_pool(azure, check):
    pool = {"vmSize": "Standard_NC8as_T4_v3"}
    azure.prices.meters.append(meter(pool["vmSize"], 1))
    assert_one(check(pool), "error", "pools.g.vmSize", "not offered")
    azure.scale_sets = [running(f"aks-{plan({'g': pool}).pools['g'].azure_name}-123-vmss", 1)]
    assert_one(check(pool), "warning", "pools.g.vmSize", "no longer offered")


def test_the_control_plane_is_not_counted_twice(azure, check):
    azure.quotas["standardDDSv5Family"], azure.scale_sets = (4, 4), []
    azure.machines = [
        {
            "name": "control-plane-0",
            "location": "eastus2",
            "properties": {"hardwareProfile": {"vmSize": SYSTEM["name"]}},
        }
    ]
    assert check({"vmSize": T4}, **VMSS) == []


def test_nodes_that_the_autoscaler_added_stay_and_count(azure, tmp_path):
    pools = {"g": {"vmSize": T4, "minCount": 0, "maxCount": 2}, "new": {"vmSize": T4}}
    azure.quotas[FAMILY.upper()] = (8, 8)
    azure.scale_sets = [running(f"aks-{plan(pools).pools['g'].azure_name}-1-vmss", 2)]
    status, result = json_command(
        "check", write(tmp_path, config(pools) | {"azure-native:subscriptionId": "s"}), "--azure"
    )
    assert status == 1
    assert "Request 4 more" in result["findings"][0]["message"]


def test_a_replacement_needs_room_for_both_pools(azure, check):
    azure.quotas[FAMILY.upper()], azure.scale_sets = (8, 8), [running("aks-gabcd-123-vmss", 2)]
    assert_one(check({"vmSize": T4, "count": 2}), "error", "pools.g", "delete-first")
    assert check({"vmSize": T4, "count": 2, "replace": "delete-first"}) == []


@pytest.mark.parametrize(("status", "words"), [(403, "Reader role"), (429, "throttling"), (401, "az login")])
def test_a_refusal_is_explained(azure, check, status, words):
    azure.failures = [status] * 9
    assert_one(check({"vmSize": T4}), "error", "--azure", words)


def test_empty_lists_are_never_taken_for_enough(azure, check):
    azure.quotas = {}
    assert {each[0] for each in check({"vmSize": T4})} == {"warning"}
    azure.skus = []
    assert_one(check({"vmSize": T4}), "error", "location", "lists no VM sizes")


INFINIBAND = "Microsoft.ContainerService/AKSInfinibandSupport"
RDMA_POOL = {"vmSize": HB120, "rdma": True}


@pytest.fixture
def hpc(azure):
    azure.skus.append(sku(HB120, "standardHBv3Family", 120))
    azure.quotas["standardHBv3Family"] = (0, 999)
    return azure


def test_a_registered_infiniband_feature_yields_nothing(hpc, check):
    hpc.features[INFINIBAND] = "Registered"
    assert check(RDMA_POOL) == []


@pytest.mark.parametrize(
    ("state", "severity", "words"),
    [
        ("NotRegistered", "error", "az feature register --namespace Microsoft.ContainerService --name AKSInfiniband"),
        ("Registering", "error", "Wait until it is Registered"),
        (None, "warning", "az feature show"),
    ],
)
def test_rdma_on_aks_needs_the_subscriptions_feature(hpc, check, state, severity, words):
    hpc.features[INFINIBAND] = state
    assert_one(check(RDMA_POOL), severity, "pools.g.rdma", words)


@pytest.mark.parametrize(("pool", "cluster"), [(RDMA_POOL, VMSS), ({"vmSize": HB120}, {})])
def test_only_rdma_on_aks_asks_for_the_feature(hpc, check, pool, cluster):
    check(pool, **cluster)
    assert [path for path in hpc.asked if "Microsoft.Features" in path] == []
