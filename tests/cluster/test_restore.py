"""`gpupools restore` and the extension's own script, on real etcd and a real API server."""

import json
import shutil
from contextlib import ExitStack

import pytest

from tests.cluster.etcd_machines import EtcdMachines
from tests.support import CONTAINER, CPU
from tests.support.mocks import run_program
from tests.support.plans import json_command
from tests.support.stacks import vmss, write

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("restore")]

SECRETS = "/api/v1/namespaces/default/secrets"
DISK = "/var/lib/etcddisk"


@pytest.fixture
def started(tmp_path, monkeypatch):
    with ExitStack() as stack:

        def start(count, serving=0, **cluster):
            settings = vmss({"cpu": {"vmSize": CPU}}, system={"count": count}, **cluster)
            vms = stack.enter_context(EtcdMachines(tmp_path, run_program(settings), serving))
            vms.stack = write(tmp_path, settings)
            monkeypatch.setenv("PATH", vms.path)
            vms.start()
            return vms

        yield start


def add(vms, name):
    """Returns its revision."""
    response = vms.send("POST", SECRETS, json={"metadata": {"name": name}, "stringData": {"key": name}})
    assert response.ok, response.text
    return int(response.json()["metadata"]["resourceVersion"])


def names(vms):
    return [each["metadata"]["name"] for each in vms.send("GET", SECRETS).json()["items"]]


def restore(vms, snapshot):
    status, result = json_command("restore", vms.stack, snapshot, "--yes")
    assert result["findings"] == []
    assert status == 0
    return result


def refusal(vms, snapshot):
    status, result = json_command("restore", vms.stack, snapshot, "--yes")
    assert status == 1
    return result["findings"][0]["message"]


def members(vms, index):
    listed = vms.etcdctl(index, "member", "list")["members"]
    return {each["name"]: each["peerURLs"] for each in listed if not each.get("isLearner")}


def expected_members(vms, *indexes):
    return {f"control-plane-{index}": [f"https://{vms.addresses[index]}:2380"] for index in indexes}


def test_one_vm_comes_back_from_the_container(started):
    vms = started(1, backup={"containerId": CONTAINER})
    machine, seen = vms.machines[0], add(vms, "before")
    snapshot = vms.snapshot()
    later = add(vms, "after")
    shutil.rmtree(machine.path(f"{DISK}/snapshots"))
    assert {"name": snapshot, "in": ["container"]} in json_command("restore", vms.stack)[1]["snapshots"]

    (blob,) = (name for name in vms.storage.blobs if name.endswith(snapshot))
    sound = vms.storage.blobs[blob]
    vms.storage.blobs[blob] = sound[:5000] + bytes([sound[5000] ^ 1]) + sound[5001:]
    assert 'checksum does not match.". The cluster is as it was.' in refusal(vms, snapshot)
    assert "BlobNotFound" in refusal(vms, "20200101T000000Z-control-plane-0-manual.db")
    assert names(vms) == ["after", "before"]
    vms.storage.blobs[blob] = sound

    assert restore(vms, snapshot)["running"] == ["control-plane-0"]
    assert names(vms) == ["before"]
    assert members(vms, 0) == expected_members(vms, 0)
    bumped = add(vms, "again")
    assert bumped > later + 10**9
    # A kubelet that resumes its watch is told to list afresh.
    event = vms.send("GET", SECRETS, params={"watch": 1, "resourceVersion": seen, "timeoutSeconds": 5}).text
    assert json.loads(event.splitlines()[0])["object"]["code"] == 410
    with pytest.raises(Exception, match="exit status") as failure:
        vms.etcdctl(0, "get", "a", f"--rev={later}")
    assert "compacted" in failure.value.stderr
    (aside,) = machine.path(DISK).glob("before-restore-*")
    assert b"/registry/secrets/default/after" in b"".join(each.read_bytes() for each in aside.glob("member/wal/*.wal"))

    restore(vms, snapshot)
    assert int(vms.send("GET", SECRETS).json()["metadata"]["resourceVersion"]) > bumped


def test_a_rebuilt_vm_never_serves_an_empty_cluster(started):
    vms = started(1, backup={"containerId": CONTAINER})
    add(vms, "before")
    snapshot = vms.snapshot()
    add(vms, "after")

    vms.rebuild(0, keep_disk=True)
    result = vms.bootstrap(0)
    assert result.returncode == 0, result.stderr
    assert names(vms) == ["after", "before"]

    machine = vms.rebuild(0)
    assert "Run `gpupools restore`" in vms.bootstrap(0).stderr
    assert machine.calls("kubeadm init") == []
    assert restore(vms, snapshot)["waiting"] == ["control-plane-0"]
    result = vms.bootstrap(0)
    assert result.returncode == 0, result.stderr
    assert names(vms) == ["before"]


def test_three_vms_come_back_from_one_disk_and_after_a_failure(started):
    vms = started(3, serving=1, backup=False)
    add(vms, "before")
    snapshot = vms.snapshot(1)
    later = add(vms, "after")

    vms.machines[2].write("/deallocated", "")
    assert 'to be running.". The cluster is as it was.' in refusal(vms, snapshot)
    vms.machines[2].path("/deallocated").unlink()

    for machine in vms.machines.values():
        shutil.rmtree(machine.path(f"{DISK}/etcd"))
    tool = vms.machines[2].read("/bin/gpupools-etcd")
    vms.machines[2].write("/bin/gpupools-etcd", tool.replace("PATH=", "[[ $1 != join ]] || exit 137\nPATH="), 0o755)
    message = refusal(vms, snapshot)
    assert "control-plane-2 did not finish" in message
    assert "run the same command again" in message
    vms.machines[2].write("/bin/gpupools-etcd", tool, 0o755)

    assert restore(vms, snapshot)["waiting"] == []
    assert names(vms) == ["before"]
    assert add(vms, "again") > later + 10**9
    for index in range(3):
        assert members(vms, index) == expected_members(vms, 0, 1, 2)
        assert vms.etcdctl(index, "get", "/registry/secrets/default/", "--prefix")["count"] == 2


def test_the_survivor_of_three_regains_quorum_and_takes_the_others_in(started):
    vms = started(3, backup=False)
    add(vms, "before")
    machine = vms.rebuild(1, keep_disk=True)
    assert "still a member" in vms.bootstrap(1, READY=vms.addresses[0]).stderr
    assert machine.path(f"{DISK}/etcd/member").exists()
    vms.delete_vm(2)

    assert restore(vms, vms.snapshot(0))["waiting"] == ["control-plane-1", "control-plane-2"]
    assert names(vms) == ["before"]
    assert members(vms, 0) == expected_members(vms, 0)
    vms.kubelets[1].close()  # the stand-in for kubeadm adds no member
    vms.bootstrap(1, READY=vms.addresses[0])
    assert len(machine.calls("kubeadm join")) == 1
    assert len(list(machine.path(DISK).glob("before-restore-*/member"))) == 1


def test_three_rebuilt_vms_start_from_the_first(started):
    vms = started(3, backup={"containerId": CONTAINER})
    add(vms, "before")
    snapshot = vms.snapshot(2)
    for index in range(3):
        vms.rebuild(index)
    assert "No control-plane VM is set up" in refusal(vms, snapshot)
    assert "Run `gpupools restore`" in vms.bootstrap(0).stderr

    vms.machines[1].write("/var/lib/gpupools/start_control_plane.done", "")
    assert "An older gpupools" in refusal(vms, snapshot)
    vms.machines[1].path("/var/lib/gpupools/start_control_plane.done").unlink()

    assert restore(vms, snapshot)["running"] == []
    result = vms.bootstrap(0)
    assert result.returncode == 0, result.stderr
    assert names(vms) == ["before"]
    assert members(vms, 0) == expected_members(vms, 0)


def test_three_rebuilt_vms_come_back_from_a_disk_that_has_no_snapshot(started):
    vms = started(3, backup=False)
    add(vms, "before")
    vms.flush(0)
    for index in (2, 1, 0):
        vms.rebuild(index, keep_disk=index == 0)
    assert "See Repair" in vms.bootstrap(0).stderr

    result = vms.tool(0, "salvage")
    assert result.returncode == 0, result.stdout + result.stderr
    assert restore(vms, json.loads(result.stdout.partition("done: ")[2]))["running"] == []
    vms.bootstrap(1)
    assert "has no data of etcd" in vms.tool(1, "salvage").stdout
    result = vms.bootstrap(0)
    assert result.returncode == 0, result.stderr
    vms.wait_for_api()
    assert names(vms) == ["before"]
