"""A new release's defaults reach no running node unasked, and a first `up` that cannot succeed makes nothing."""

import re
from dataclasses import replace

import pytest

from gpupools.transition import transition
from gpupools.transition.assumed import assumed
from gpupools.transition.pinned_drivers import with_running_names
from gpupools.transition.running import Running
from gpupools.transition.steps import StepKind
from gpupools.versions import OPERATOR
from tests.support import A100, GB200, MI300X, SUBNET, T4
from tests.support.plans import json_command, plan, reviewed
from tests.support.stacks import VMSS, config, write

OPERATED = {"vmSize": A100, "gpuStack": "operator"}
OLDER = {"operator": {"version": "v26.3.2"}}


def from_an_older_release(planned):
    """What runs if the values that this plan states were that release's defaults."""
    running = assumed(planned)
    return replace(running, record=replace(running.record, asked=()))


def refusals(running, planned):
    return {each.path: each.message for each in transition(running, planned).findings if each.severity == "error"}


def test_a_newer_operator_waits_for_either_line():
    running = from_an_older_release(plan({"g": OPERATED}, **OLDER))
    ((path, message),) = refusals(running, plan({"g": OPERATED})).items()
    assert path == "cluster.operator.version"
    assert (
        f'as they are, write version: "v26.3.2". To accept the change, write version: "{OPERATOR.version}"' in message
    )
    assert not transition(running, plan({"g": OPERATED}, **OLDER)).gate.entry
    accepted = transition(running, plan({"g": OPERATED}, operator={"version": OPERATOR.version}))
    assert (accepted.findings, bool(accepted.gate.entry)) == ([], True)


def test_a_newer_driver_waits_too():
    running = from_an_older_release(plan({"g": OPERATED | {"driverVersion": "580.126.20"}}))
    assert 'write driverVersion: "580.126.20"' in refusals(running, plan({"g": OPERATED}))["pools.g.driverVersion"]


def steps_to(running, planned):
    decided = transition(running, with_running_names(planned, running))
    assert decided.findings == []
    return {step.kind for step in decided.steps} - {StepKind.UPDATE}


def with_older_driver(planned):
    """What runs if an older release made the pool, whose default driver was another."""
    running, name = from_an_older_release(planned), planned.pools["g"].azure_name
    drivers = {name: running.operator.drivers[name] | {"version": "580.126.20"}}
    return replace(running, operator=replace(running.operator, drivers=drivers))


@pytest.mark.parametrize("size", [A100, GB200, "Standard_ND40rs_v2"])
@pytest.mark.parametrize(("kind", "key"), [({}, "driverVersion"), (VMSS, "driverVersion"), ({}, "version")])
def test_neither_line_for_a_driver_or_an_operator_replaces_a_pool(kind, size, key):
    pool = OPERATED | {"vmSize": size}
    unstated = plan({"g": pool}, **kind)
    is_driver = key == "driverVersion"
    running = with_older_driver(unstated) if is_driver else from_an_older_release(plan({"g": pool}, **kind, **OLDER))
    (message,) = refusals(running, unstated).values()
    keep, accept = (
        plan({"g": pool | {key: value}}, **kind) if is_driver else plan({"g": pool}, **kind, operator={key: value})
        for value in re.findall(f'write {key}: "(.+?)"', message)
    )
    assert (steps_to(running, keep), steps_to(running, accept)) == (set(), {StepKind.RESTART})


def test_a_scale_set_with_a_driver_in_its_hash_keeps_that_name_and_another_driver_still_replaces_it():
    unstated = plan({"g": OPERATED}, **VMSS)
    default, other = (
        plan({"g": OPERATED | {"driverVersion": each}}, **VMSS)
        for each in (unstated.pools["g"].driver_version, "580.173.02")
    )
    both = replace(assumed(default), pools={**assumed(unstated).pools, **assumed(default).pools})
    assert with_running_names(default, assumed(default)) is with_running_names(default, both) is default
    assert steps_to(assumed(unstated), other) == {StepKind.CREATE, StepKind.REMOVE}


@pytest.mark.parametrize("found", [None, "580.173.02"], ids=["deleted", "edited"])
def test_a_scale_set_keeps_its_name_when_a_refresh_finds_its_driver_changed_by_hand(found):
    unstated = plan({"g": OPERATED}, **VMSS)
    pinned, name = plan({"g": OPERATED | {"driverVersion": "580.126.20"}}, **VMSS), unstated.pools["g"].azure_name
    running = assumed(with_running_names(pinned, with_older_driver(unstated)))
    drivers = {name: running.operator.drivers[name] | {"version": found}} if found else {}
    refreshed = replace(running, operator=replace(running.operator, drivers=drivers))
    assert steps_to(refreshed, pinned) == ({StepKind.RESTART} if found else set())


def test_a_scale_set_whose_new_driver_failed_goes_back_to_the_old_one_in_place():
    unstated = plan({"g": OPERATED}, **VMSS)
    failed = replace(assumed(unstated), record=transition(with_older_driver(unstated), unstated).record)
    assert steps_to(failed, plan({"g": OPERATED | {"driverVersion": "580.126.20"}}, **VMSS)) == {StepKind.RESTART}


def test_a_scale_set_that_keeps_its_name_is_planned_as_before_and_known_to_diff_and_doctor(tmp_path):
    pools = {"g": OPERATED | {"minCount": 0, "maxCount": 2, "priority": 5}, "t4": {"vmSize": T4}}
    unstated = plan(pools, **VMSS)
    pinned = pools | {"g": pools["g"] | {"driverVersion": unstated.pools["g"].driver_version}}
    kept = with_running_names(plan(pinned, **VMSS), assumed(unstated))
    assert [(each.labels, each.tags, each.room) for each in kept.all_pools] == [
        (each.labels, each.tags, each.room) for each in unstated.all_pools
    ]
    assert plan(pinned, **VMSS).pools_by_azure_name[unstated.pools["g"].azure_name].name == "g"
    files = (write(tmp_path, config(each, **VMSS), name) for name, each in (("old", pools), ("new", pinned)))
    assert json_command("diff", *files)[1]["changes"] == []


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ({}, {"driverVersion": "580.126.20"}, (0, ["pin-may-replace"])),
        ({"driverVersion": "580.126.20"}, {}, (0, ["pin-may-replace"])),
        ({}, {"driverVersion": "580.126.20", "revision": 2}, (1, ["protected"])),
    ],
)
def test_diff_refuses_a_protected_scale_sets_new_driver_only_if_it_surely_replaces_the_pool(tmp_path, old, new, found):
    stacks = {"old": {"g": OPERATED | {"protect": True} | old}, "new": {"g": OPERATED | {"protect": True} | new}}
    status, report = json_command(
        "diff", *(write(tmp_path, config(each, **VMSS), name) for name, each in stacks.items())
    )
    assert (status, [each["id"] for each in report["findings"]]) == found


@pytest.mark.parametrize("kind", [{}, VMSS], ids=["aks", "vmss"])
def test_an_amd_pool_without_software_is_not_replaced_unasked(kind):
    running = from_an_older_release(bare := plan({"g": {"vmSize": MI300X, "gpuStack": "none"}}, **kind))
    message = refusals(running, plan({"g": {"vmSize": MI300X}}, **kind))["pools.g.gpuStack"]
    assert 'write gpuStack: "none". To accept the change, write gpuStack: "device-plugin"' in message
    assert not transition(running, bare).gate.departures
    assert refusals(running, plan({"g": {"vmSize": MI300X, "gpuStack": "device-plugin"}}, **kind)) == {}


@pytest.mark.parametrize("kind", [{}, VMSS], ids=["aks", "vmss"])
def test_a_new_pool_in_a_rack_gets_nvlink_and_a_running_one_is_not_replaced_unasked(kind):
    unstated = plan({"g": {"vmSize": GB200}}, **kind)
    assert "nvlink" in [addon.name for addon in unstated.pools["g"].addons]
    running = from_an_older_release(plan({"g": {"vmSize": GB200, "gpuStack": "device-plugin"}}, **kind))
    assert 'write gpuStack: "device-plugin". To accept' in refusals(running, unstated)["pools.g.gpuStack"]
    assert not transition(running, plan({"g": {"vmSize": GB200}}, gpuStack="device-plugin", **kind)).gate.departures
    assert refusals(running, plan({"g": {"vmSize": GB200, "gpuStack": "operator"}}, **kind)) == {}


@pytest.mark.parametrize(
    ("pool", "cluster"),
    [(OPERATED, OLDER), (OPERATED | {"driverVersion": "580.126.20"}, {}), ({"vmSize": MI300X, "gpuStack": "none"}, {})],
)
def test_deleting_a_line_asks_for_the_default_until_that_is_done(pool, cluster):
    running = assumed(plan({"g": pool}, **cluster))
    without = plan({"g": OPERATED if pool["vmSize"] == A100 else {"vmSize": MI300X}})
    for _ in range(2):  # the first run got no further than its record
        assert refusals(running, without) == {}
        running = replace(running, record=transition(running, without).record)
    assert transition(replace(assumed(without), record=running.record), without).record.asked == ()


@pytest.mark.parametrize(
    ("cluster", "finding"),
    [
        ({"metrics": {"scrape": "prometheus-operator"}}, "metrics-operator-missing"),
        ({"access": {"private": True}}, "private-cluster-unreachable"),
        ({"access": {"private": True}, "network": {"subnetId": SUBNET}}, None),
        ({"sendSkipDriverTag": True, "gpuStack": "operator"}, "skip-driver-tag-sent"),
    ],
)
def test_a_first_update_that_would_fail_is_refused_and_a_running_cluster_is_not(tmp_path, cluster, finding):
    pools, expected = {"g": {"vmSize": T4}}, [finding] if finding else []
    planned = plan(pools, **cluster)
    assert [each.id for each in transition(Running(), planned).findings] == expected
    status, result = json_command("diff", "/dev/null", write(tmp_path, config(pools, **cluster)))
    assert (status, [each["id"] for each in result["findings"] if each["severity"] == "error"]) == (
        len(expected),
        expected,
    )
    assert transition(Running(), plan(pools, **cluster, acknowledge=expected)).findings == []
    assert transition(assumed(planned), planned).findings == []
    assert json_command("preview", write(tmp_path, config(pools, **cluster)))[0] == 0


def test_only_a_running_cluster_may_hold_its_system_pool_back():
    planned = plan({}, system={"kubernetesVersion": "1.35"})
    assert list(refusals(Running(), planned)) == ["cluster.system.kubernetesVersion"]
    assert refusals(assumed(planned), planned) == {}


def test_a_new_cluster_is_refused_zones_in_a_region_without_any():
    stack = config({"g": {"vmSize": T4, "zones": [1]}}) | {"azure-native:location": "westcentralus"}
    assert list(refusals(Running(), reviewed(stack).plan)) == ["pools.g.zones"]


def test_turning_protect_off_says_that_backups_stop():
    running = assumed(plan({}, **VMSS))
    assert [each.id for each in transition(running, plan({}, protect=False, **VMSS)).findings] == ["backups-stopped"]
    assert transition(running, plan({}, protect=False, backup=True, **VMSS)).findings == []


@pytest.mark.parametrize("kind", [{}, VMSS], ids=["aks", "vmss"])
def test_a_spot_pool_of_a_fixed_size_is_given_to_the_autoscaler_in_place(kind):
    fixed, scaled = ({"vmSize": T4, "spot": True, **size} for size in ({"count": 4}, {"minCount": 4, "maxCount": 4}))
    first, second = (plan({"g": pool}, **kind).pools["g"] for pool in (fixed, scaled))
    assert (first.autoscaled, first.azure_name, first.tags) == (True, second.azure_name, second.tags)
