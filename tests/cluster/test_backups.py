"""Snapshots of real etcd, their upload, and what `doctor` makes of the status on the real API server."""

import base64
import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.cluster.etcd_machines import EtcdMachines
from tests.cluster.fake_machine import FakeMachine
from tests.support import CONTAINER, CPU
from tests.support.mocks import run_program
from tests.support.nodes import cloud_config, extension_script
from tests.support.plans import json_command
from tests.support.stacks import vmss, write

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("backups")]

POOLS = {"cpu": {"vmSize": CPU}}
SETTINGS = vmss(POOLS, backup={"containerId": CONTAINER})
CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps"
STATUS = f"{CONFIG_MAPS}/gpupools-backup"
SNAPSHOTS = "/var/lib/etcddisk/snapshots"
TIMER = "/etc/systemd/system/gpupools-backup.timer"
NO_ROLE = (403, "AuthorizationPermissionMismatch")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with EtcdMachines(tmp_path_factory.mktemp("vms"), run_program(SETTINGS)) as vms:
        vms.storage.refusals = [NO_ROLE] * 13  # more than the timer's runs put up with
        vms.start()
        vms.first_uploads = list(vms.storage.blobs)
        yield vms


@pytest.fixture
def vms(running, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(running.machines[0].path("/etc/kubernetes/admin.conf")))
    running.storage.refusals, running.storage.blobs = [], {}
    return running


def findings(*stack):
    found = json_command("doctor", *stack)[1]["findings"]
    return [each for each in found if each["id"].startswith("backup")]


def verdicts(*stack):
    return [f"{each['severity']} {each['id']}" for each in findings(*stack)]


def stage(vms, *statuses):
    vms.send("DELETE", STATUS)
    data = {f"control-plane-{index}": status for index, status in enumerate(statuses)}
    assert vms.send("POST", CONFIG_MAPS, json={"metadata": {"name": "gpupools-backup"}, "data": data}).ok


def status(hours_ago, error=""):
    succeeded = f"{datetime.now(UTC) - timedelta(hours=hours_ago):%Y%m%dT%H%M%SZ}"
    return json.dumps({"everySeconds": 3600, "succeeded": succeeded, "error": error})


def test_the_bootstrap_waits_for_the_role_and_uploads(vms):
    (blob,) = vms.first_uploads
    assert blob.startswith("gpupools-test/")


def test_a_snapshot_of_several_blocks_arrives_whole_through_a_busy_service(vms):
    for index in range(10):
        secret = {"metadata": {"name": f"big-{index}"}, "data": {"a": base64.b64encode(os.urandom(10**6)).decode()}}
        assert vms.send("POST", "/api/v1/namespaces/default/secrets", json=secret).ok
    vms.storage.refusals = [None, (503, "ServerBusy"), (500, "OperationTimedOut")]
    file = vms.machines[0].path(f"{SNAPSHOTS}/{vms.snapshot()}")
    ((name, content),) = vms.storage.blobs.items()
    assert len(vms.storage.blocks[name]) > 1
    assert content == file.read_bytes()
    assert file.stat().st_mode & 0o777 == 0o600


def test_the_disk_keeps_five_of_each_label(vms):
    machine = vms.machines[0]
    for year in range(2000, 2007):
        machine.write(f"{SNAPSHOTS}/{year}0101T000000Z-control-plane-0-upgrade.db", "")
    machine.write(f"{SNAPSHOTS}/19990101T000000Z-control-plane-0-manual.db", "")
    assert vms.tool(0, "snapshot upgrade").returncode == 0
    kept = sorted(each.name[:4] for each in machine.path(SNAPSHOTS).glob("*-upgrade.db"))
    assert kept[:-1] == ["2003", "2004", "2005", "2006"]
    assert machine.path(f"{SNAPSHOTS}/19990101T000000Z-control-plane-0-manual.db").exists()


def test_a_failed_upload_reaches_doctor_until_one_succeeds(vms):
    vms.send("DELETE", STATUS)
    vms.storage.refusals = [(403, "AuthorizationFailure")]
    result = vms.tool(0, "backup")
    assert result.returncode == 1
    assert vms.storage.token not in result.stdout + result.stderr
    assert vms.storage.blobs == {}
    assert verdicts() == ["error backup-failing"]
    assert "firewall must admit" in findings()[0]["message"]
    assert vms.tool(0, "backup").returncode == 0
    assert verdicts() == []


def test_a_vm_leaves_the_others_statuses_alone(vms):
    stage(vms, status(9), status(9))
    assert vms.tool(0, "backup").returncode == 0
    assert verdicts() == ["warning backup-stale"]
    assert "control-plane-1 last uploaded" in findings()[0]["message"]


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ([status(1.2)], []),
        ([status(2.5)], ["error backup-stale"]),
        ([status(1, "refused"), status(0)], ["warning backup-failing"]),
        ([status(1, "refused"), status(9)], ["error backup-failing", "error backup-stale"]),
        ([json.dumps({"everySeconds": 3600, "error": "refused"})], ["error backup-failing"]),
        (["not JSON", "[]", '{"everySeconds": "x", "error": ""}'], ["error backup-stale"]),
    ],
)
def test_doctor_judges_the_status(vms, statuses, expected):
    stage(vms, *statuses)
    assert verdicts() == expected


def test_doctor_misses_a_status_only_if_the_stack_has_backups(vms, tmp_path):
    vms.send("DELETE", STATUS)
    assert verdicts(write(tmp_path, SETTINGS)) == ["error backup-stale"]
    assert verdicts(write(tmp_path, vmss(POOLS))) == ["error backup-stale"]
    assert verdicts(write(tmp_path, vmss(POOLS, backup=False))) == []


def test_a_kubelet_cannot_write_the_status(vms):
    kubelet = {"Impersonate-User": "system:node:worker", "Impersonate-Group": "system:nodes"}
    assert vms.send("GET", "/api/v1/services", headers=kubelet).ok
    forged = {"metadata": {"name": "gpupools-backup"}, "data": {"control-plane-0": status(0)}}
    stage(vms, status(9))
    for method, path in (("POST", CONFIG_MAPS), ("PUT", STATUS), ("DELETE", STATUS)):
        assert vms.send(method, path, json=forged, headers=kubelet).status_code == 403


def first_vm(root, **cluster):
    return FakeMachine(root, cloud_config(run_program(vmss(POOLS, **cluster)).one("VirtualMachine", "-0")))


def bootstrap(machine, environment=None, **cluster):
    script = extension_script(run_program(vmss(POOLS, **cluster)).one("VirtualMachineExtension", "-0"))
    return machine.run(script, **environment or {})


def test_a_running_vm_follows_the_setting(tmp_path):
    machine = first_vm(tmp_path)
    assert bootstrap(machine, backup=False).returncode == 0
    assert not machine.path(TIMER).exists()
    for every, seconds, uploads in (("1h", 3600, 1), ("1h", 3600, 0), ("15m", 900, 1)):
        assert bootstrap(machine, backup={"containerId": CONTAINER, "every": every}).returncode == 0
        assert f"OnUnitActiveSec={seconds}\n" in machine.read(TIMER)
        assert len(machine.calls("gpupools-etcd backup")) == uploads
        assert "systemctl enable --now gpupools-backup.timer" in machine.calls()
    assert bootstrap(machine, backup=False).returncode == 0
    assert "systemctl disable --now gpupools-backup.timer" in machine.calls()
    assert any("delete configmap gpupools-backup" in call for call in machine.calls("kubectl"))
    assert json.loads(machine.read("/etc/gpupools/etcd.json"))["backup"] is None


def test_a_container_that_refuses_fails_every_bootstrap(tmp_path):
    machine = first_vm(tmp_path)
    machine.stand_in("gpupools-etcd", "[[ $1 != backup ]]")
    for _ in range(2):
        assert "stage schedule_backups failed" in bootstrap(machine, backup={"containerId": CONTAINER}).stderr


def test_a_failed_start_on_the_clusters_data_deletes_nothing_and_can_be_run_again(tmp_path):
    machine = first_vm(tmp_path)
    machine.stand_in("blkid", "")
    machine.write("/var/lib/etcddisk/etcd/member/wal", "data")
    assert "data is kept" in bootstrap(machine, {"KUBEADM_STATUS": "1"}).stderr
    assert machine.calls("kubeadm reset") == []
    assert machine.read("/var/lib/etcddisk/etcd/member/wal") == "data"
    assert bootstrap(machine).returncode == 0
    assert ",FileAvailable--etc-kubernetes-manifests-etcd.yaml," in machine.calls("kubeadm init")[0]
