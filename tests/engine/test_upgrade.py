"""State that a release wrote must preview with nothing replaced or deleted, in every later release.

Never edit or regenerate a folder under released/. To add one: `python -m tests.engine.test_upgrade <version>`.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from gpupools.versions import OPERATOR
from tests.engine.engine import Engine
from tests.engine.rehoming import made_up
from tests.engine.scenes import POOL_KINDS, RELEASED, autoscale, count_of, edited, fails, is_settled, live_pools
from tests.support import ENCRYPTION_SET, SHIPPED, SUBNET

each_release = pytest.mark.parametrize(
    "folder", sorted(RELEASED.glob("*/*")), ids=lambda path: f"{path.parent.name}-{path.name}"
)


def first_pool(engine):
    """The name in the stack file of a pool. If it autoscales, it gets two nodes behind Pulumi's back."""
    name = min(engine.pools())
    if "maxCount" in yaml.safe_load(engine.stack_file.read_text())["config"]["gpupools:pools"][name]:
        autoscale(engine, 2, engine.pools()[name]["name"])
    return name


@pytest.mark.parametrize("refresh", ["--refresh=false", "--refresh=true"])
@each_release
def test_released_state_keeps_every_resource(engine, folder, refresh):
    engine.released_stack(folder)
    assert len(engine.state()["deployment"]["resources"]) > 15
    name = first_pool(engine)
    count = count_of(engine.pools()[name])
    assert {step for step in engine.must("preview", refresh).steps if step[0] not in ("update", "create")} <= {
        ("import", "AgentPool", "gpupools-system")
    }
    result = engine.must("up", refresh)
    assert "this update" not in result.text, "no step may take anything from pods"
    log = result.log
    assert {verb for verb, _, _ in log} <= {"update", "create"}
    assert not {kind for verb, kind, _ in log if verb == "create"} & {
        *POOL_KINDS,
        "ManagedCluster",
        "VirtualMachine",
        "Disk",
    }
    assert count_of(engine.pools()[name]) == count
    if folder.parent.name != "0.1.0":  # its recorded pools lack the fields by which the stand-in tells a reimage
        assert engine.cloud.reimaged == []
    assert is_settled(engine, refresh)


@pytest.mark.parametrize("folder", [RELEASED / "0.1.0/prod", RELEASED / "0.2.0/selfmanaged"], ids=["0.1.0", "0.2.0"])
def test_the_up_that_upgrades_keeps_nodes_added_by_hand_and_marks_each_pool_anew(engine, folder):
    engine.released_stack(folder)
    before = {pool["tags"].get("gpupools-settings", "").partition(".")[0] for pool in engine.pools().values()}
    for name, pool in live_pools(engine).items():
        autoscale(engine, 40, name, **({"maxCount": 40} if "maxCount" in pool else {}))
    engine.must("refresh")
    assert "[changed-outside]" in engine.must("up").text
    assert {count_of(pool) for pool in engine.pools().values()} == {40}
    (owner,) = {pool["tags"]["gpupools-settings"].partition(".")[0] for pool in engine.pools().values()}
    assert owner not in before
    assert is_settled(engine)


@each_release
def test_the_up_that_upgrades_can_replace_a_pool_and_be_reverted(engine, folder):
    engine.released_stack(folder)
    name, before = first_pool(engine), set(live_pools(engine))
    old, released = engine.pools()[name]["name"], yaml.safe_load(engine.stack_file.read_text())["config"]
    pools = released["gpupools:pools"]
    replacing = released | {"gpupools:pools": pools | {name: pools[name] | {"osDiskSizeGb": 200}}}

    engine.configure(replacing)
    with engine.meddle() as cloud:
        cloud.faults = [["delete", kind, 'Status=409 Code="ScopeLocked"'] for kind in POOL_KINDS]
    fails(engine, "ScopeLocked")
    with engine.meddle() as cloud:
        cloud.faults = []
    engine.configure(released)
    engine.must("up")
    assert set(live_pools(engine)) == before

    engine.released_stack(folder)
    engine.configure(replacing)
    deleted = [each for verb, _, each in engine.must("up").log if verb == "delete"]
    assert old in deleted
    assert [each for each in deleted if old not in each] == []
    assert is_settled(engine)


def test_a_newer_default_operator_stops_the_update_until_the_stack_file_chooses(engine):
    engine.released_stack(RELEASED / "0.2.0/prod")
    settings = yaml.safe_load(engine.stack_file.read_text())["config"]

    def older(record, _):
        for each in record.get("deployment", {}).get("resources", []):
            if each["urn"].endswith("Release::gpupools-operator"):
                each["inputs"]["version"] = each["outputs"]["version"] = "v26.3.2"
        return record

    engine.rewrite(older)
    assert fails(engine, 'write version: "v26.3.2"').log == []
    engine.configure(edited(settings, {"cluster.operator.version": OPERATOR.version}))
    assert "the GPU Operator changes" in engine.must("up").text


def test_neither_line_for_a_newer_default_driver_replaces_a_released_scale_set(engine):
    engine.released_stack(RELEASED / "0.2.0/selfmanaged")
    settings, names = yaml.safe_load(engine.stack_file.read_text())["config"], set(live_pools(engine))

    def older(record, _):
        for each in record.get("deployment", {}).get("resources", []):
            if each["type"].endswith("NVIDIADriver"):
                each["inputs"]["spec"]["version"] = each["outputs"]["spec"]["version"] = "580.126.20"
        return record

    engine.rewrite(older)
    keep, accept = re.findall(r'write driverVersion: "(.+?)"', fails(engine, "default-changed").text)[:2]
    for version in (keep, accept):
        settings["gpupools:pools"]["a100"]["driverVersion"] = version
        engine.configure(settings)
        result = engine.must("up")
        assert set(live_pools(engine)) == names
        assert ("its driver changes" in result.text) == (version == accept)
    del settings["gpupools:pools"]["a100"]["driverVersion"]
    engine.configure(settings)
    assert is_settled(engine)


def test_a_released_protected_cluster_gains_backups_and_takes_its_vms_up_after_a_destroy_that_failed(engine):
    engine.released_stack(RELEASED / "0.2.0/selfmanaged")
    settings = yaml.safe_load(engine.stack_file.read_text())["config"]
    engine.configure(settings := edited(settings, {"cluster.backup": None}))
    assert ["create", "BlobContainer", "etcd"] in engine.must("up").log
    engine.configure(edited(settings, {"cluster.protect": False}))
    engine.must("up")
    with engine.meddle() as cloud:
        cloud.faults = [["delete", "ResourceGroup", 'Status=400 Code="RequestDisallowedByPolicy"']]
    assert not engine.attempt("destroy").ok
    # The older release's Helm releases have no mark. test_unrecorded.py hands such a one over.
    log = fails(engine, "Release/flannel").log
    assert {verb for verb, _, _ in log} <= {"update", "create"}
    assert not {kind for verb, kind, _ in log if verb == "create"} & {*POOL_KINDS, "VirtualMachine", "Disk"}


@pytest.mark.parametrize(
    ("stack", "edit"),
    [
        ("dev", {"cluster.diskEncryptionSetId": ENCRYPTION_SET}),
        ("dev", {"cluster.access.private": True}),
        ("dev", {"cluster.overrides": {"dnsPrefix": "other"}}),
        ("dev", {"cluster.network.podCidr": "10.240.0.0/16"}),
        ("enterprise", {"cluster.network.subnetId": f"{SUBNET}2"}),
        ("enterprise", {"cluster.diskEncryptionSetId": None}),
    ],
    ids=lambda each: each if isinstance(each, str) else next(iter(each)),
)
def test_the_up_that_upgrades_refuses_an_edit_that_needs_a_new_cluster(engine, stack, edit):
    engine.released_stack(RELEASED / "0.2.0" / stack)
    engine.configure(edited(yaml.safe_load(engine.stack_file.read_text())["config"], edit))
    assert fails(engine, "[needs-new-cluster]").log == []


def record(version):
    with tempfile.TemporaryDirectory() as scratch, Engine(Path(scratch)) as engine:
        for name in SHIPPED:
            engine.new_stack(name, secrets_provider="passphrase")
            engine.must("up")
            engine.rewrite(lambda record, _: made_up(record, engine.kubernetes.access))
            state, folder = engine.state(), RELEASED / version / name
            for resource in state["deployment"]["resources"]:
                for key in ("sourcePosition", "stackTrace"):  # paths of the machine that wrote it
                    resource.pop(key, None)
            folder.mkdir(parents=True)
            (folder / "state.json").write_text(json.dumps(state, indent=1) + "\n")
            shutil.copy(engine.stack_file, folder / "stack.yaml")
            shutil.copy(engine.cloud_file, folder / "cloud.json")


if __name__ == "__main__":
    record(sys.argv[1])
