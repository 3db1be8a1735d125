"""The extension's script upgrades a running control plane, on stand-ins that keep a cluster's state."""

from functools import cache

import pytest
import yaml

from tests.cluster.kubeadm_cluster import ADDRESSES, KubeadmCluster
from tests.support import CPU
from tests.support.mocks import run_program
from tests.support.nodes import cloud_config, extension_script
from tests.support.stacks import vmss

pytestmark = pytest.mark.slow

FIRST, SECOND, THIRD = ADDRESSES
MIRROR = "mirror.example/all"


@cache
def stack(version, mirror=False):
    pools = {"held": {"vmSize": CPU, "kubernetesVersion": "1.35"}} if version == "1.36" else {}
    more = {"mirror": {"images": MIRROR}} if mirror else {}
    return run_program(vmss(pools, system={"count": 3}, kubernetesVersion=version, **more))


def custom_data(version):
    return cloud_config(stack(version).one("VirtualMachine", "-0"))


def running(folder, version="v1.35.2", count=3):
    return KubeadmCluster(folder, custom_data("1.35"), version, count)


def run(cluster, name, version, mirror=False, **environment):
    script = extension_script(stack(version, mirror).one("VirtualMachineExtension", name[-2:]))
    return cluster.machines[name].run(script, **environment)


def up(cluster, version, mirror=False):
    for name in cluster.machines:
        result = run(cluster, name, version, mirror)
        assert result.returncode == 0, result.stderr


def fails(result, words):
    assert result.returncode != 0
    assert words in result.stderr


def with_fault(cluster, name, fault, version="1.36"):
    with cluster.meddle() as state:
        state["faults"][name] = fault
    result = run(cluster, name, version)
    with cluster.meddle() as state:
        state["faults"] = {}
    return result


def cordoned(cluster):
    return [name for name, node in cluster.state["nodes"].items() if node.get("cordoned")]


def test_three_vms_reach_the_next_minor(tmp_path):
    cluster = running(tmp_path)
    up(cluster, "1.36")
    assert cluster.versions() == {"v1.36.5"}
    assert cluster.steps(FIRST) == [
        *("snapshot", "install kubeadm", "pull"),
        *("kubeadm preflight", "kubeadm api server", "kubeadm killed", "kubeadm apply late"),
        *("drain", "install kubelet", "install kubectl", "restart kubelet"),
        "backup",
    ]
    assert cluster.steps().count("kubeadm node late") == 2
    assert all(node["patched"] for node in cluster.state["nodes"].values())
    assert cordoned(cluster) == []
    assert cluster.machines[FIRST].calls("apt-mark") == ["apt-mark hold kubeadm", "apt-mark hold kubelet kubectl"]

    before = cluster.steps()
    up(cluster, "1.36")
    assert cluster.steps() == before


@pytest.mark.parametrize("version", ["1.35", "1.35.2"])
def test_a_released_vm_at_the_stacks_version_is_left_alone_though_a_patch_is_out(tmp_path, version):
    cluster = running(tmp_path, count=1)
    up(cluster, version)
    assert cluster.steps() == ["backup"]
    assert cluster.machines[FIRST].calls("systemctl restart containerd") == []


def test_a_patch_needs_no_drain(tmp_path):
    cluster = running(tmp_path, count=1)
    up(cluster, "1.35.9")
    assert cluster.versions() == {"v1.35.9"}
    assert "drain" not in cluster.steps()


def test_the_others_follow_the_first_vms_patch_when_a_newer_one_comes_out(tmp_path):
    cluster = running(tmp_path)
    assert run(cluster, FIRST, "1.36").returncode == 0
    with cluster.meddle() as state:
        state["published"].append("1.36.6")
    up(cluster, "1.36")
    assert cluster.versions() == {"v1.36.5"}


@pytest.mark.parametrize(
    ("runs", "asked", "words"),
    [
        ("v1.36.5", "1.35", 'Write kubernetesVersion: "1.36.5"'),
        ("v1.35.9", "1.35.2", "cannot go back"),
        ("v1.34.7", "1.36", 'Go to "1.35" first'),
    ],
)
def test_a_downgrade_or_a_skipped_minor_changes_nothing(tmp_path, runs, asked, words):
    cluster = running(tmp_path, runs, count=1)
    fails(run(cluster, FIRST, asked), words)
    assert cluster.steps() == []


def test_a_node_too_far_behind_stops_the_upgrade(tmp_path):
    cluster = running(tmp_path, count=1)
    with cluster.meddle() as state:
        state["nodes"]["old000001"] = {"kubelet": "v1.33.4", "ready": True, "address": "10.0.0.5"}
    fails(run(cluster, FIRST, "1.36"), "old000001 runs v1.33.4")
    assert cluster.steps() == []


@pytest.mark.parametrize("lacking", ["etcd", "serves", "ready"])
def test_no_vm_is_touched_while_another_is_unhealthy(tmp_path, lacking):
    cluster = running(tmp_path)
    with cluster.meddle() as state:
        state["nodes"][THIRD][lacking] = False
    fails(run(cluster, FIRST, "1.36"), "not healthy, so this VM was left as it is")
    assert cluster.steps() == []


def test_a_member_that_fails_during_the_downloads_keeps_its_quorum(tmp_path):
    cluster = running(tmp_path)
    failing = f"""sed -i 's/"etcd": true/"etcd": false/2' {cluster.file}"""
    cluster.machines[FIRST].stand_in("apt-mark", failing)
    fails(run(cluster, FIRST, "1.36"), "kubeadm was not started")
    assert not cluster.state["lost_quorum"]


_BEFORE_THE_API_SERVER = ["snapshot", "install kubeadm", "pull", "kubeadm preflight", "kubeadm api server"]
_LATER = ["kubeadm killed", "kubeadm apply late", "drain", "install kubelet", "restart kubelet", "kubelet stays down"]


@pytest.mark.parametrize("fault", ["api", *_BEFORE_THE_API_SERVER, *_LATER])
def test_the_next_run_finishes_after_a_failure_at_any_step(tmp_path, fault):
    cluster = running(tmp_path, count=1)
    fails(with_fault(cluster, FIRST, fault), "stage upgrade_control_plane failed")
    assert cordoned(cluster) == []
    up(cluster, "1.36")
    assert cluster.versions() == {"v1.36.5"}
    assert "kubeadm apply late" in cluster.steps()


@pytest.mark.parametrize("fault", ["kubeadm api server", "kubeadm node late"])
def test_the_next_run_finishes_on_the_last_vm_and_repeats_nothing_on_the_others(tmp_path, fault):
    cluster = running(tmp_path, count=2)
    assert run(cluster, FIRST, "1.36").returncode == 0
    fails(with_fault(cluster, SECOND, fault), f"{fault} went wrong")
    before = cluster.steps(FIRST)
    up(cluster, "1.36")
    assert cluster.versions() == {"v1.36.5"}
    assert cluster.steps(FIRST) == before


def test_retries_do_not_push_out_the_snapshot_from_before_the_upgrade(tmp_path):
    cluster = running(tmp_path, count=1)
    fails(with_fault(cluster, FIRST, "drain"), "went wrong")
    up(cluster, "1.36")
    assert cluster.steps().count("snapshot") == 1


def test_a_restored_snapshot_of_the_older_version_is_upgraded_again(tmp_path):
    cluster = running(tmp_path, "v1.36.4", count=1)
    with cluster.meddle() as state:
        state["config"], state["kube-proxy"] = state["config"].replace("v1.36.4", "v1.35.2"), "v1.35.2"
    up(cluster, "1.36")
    assert cluster.versions() == {"v1.36.4"}
    assert cluster.steps()[0] == "snapshot"


def test_a_vm_that_a_restore_has_stopped_is_not_told_to_start_on_its_old_data(tmp_path):
    cluster = running(tmp_path, count=1)
    kubernetes = cluster.machines[FIRST].path("/etc/kubernetes")
    (kubernetes / "manifests").rename(kubernetes / "stopped-for-restore")
    fails(run(cluster, FIRST, "1.35"), "Run `gpupools restore` again")


@pytest.mark.parametrize("fault", ["pull", "kubeadm api server"])
def test_a_revert_works_while_the_api_server_is_the_old_one(tmp_path, fault):
    cluster = running(tmp_path, count=1)
    fails(with_fault(cluster, FIRST, fault), "went wrong")
    up(cluster, "1.35")
    assert cluster.versions() == {"v1.35.2"}
    assert "restart kubelet" not in cluster.steps()


def test_a_revert_is_refused_once_the_api_server_is_the_new_one(tmp_path):
    cluster = running(tmp_path, count=1)
    fails(with_fault(cluster, FIRST, "kubeadm killed"), "went wrong")
    fails(run(cluster, FIRST, "1.35"), "cannot go back")


def test_a_version_that_does_not_exist_can_be_corrected(tmp_path):
    cluster = running(tmp_path, count=1)
    fails(run(cluster, FIRST, "1.36.99"), "was not found")
    up(cluster, "1.35.9")
    assert cluster.versions() == {"v1.35.9"}


@pytest.mark.parametrize("kubelet", ["v1.35.2", "v1.36.4"])
def test_an_upgrade_by_hand_is_finished_if_it_needs_that_and_keeps_its_patch(tmp_path, kubelet):
    cluster = running(tmp_path, "v1.36.4", count=1)
    with cluster.meddle() as state:
        state["nodes"][FIRST]["kubelet"] = state["packages"][FIRST]["kubelet"] = kubelet
    up(cluster, "1.36")
    assert cluster.versions() == {"v1.36.4"}
    assert (cluster.steps() == ["backup"]) == (kubelet == "v1.36.4")


def test_one_vm_upgrades_and_grows_to_three_in_one_run(tmp_path):
    cluster = running(tmp_path, count=1)
    for name in (SECOND, THIRD):
        cluster.boot(name, custom_data("1.36"))
    up(cluster, "1.36")
    assert list(cluster.state["nodes"]) == [FIRST, SECOND, THIRD]
    assert cluster.versions() == {"v1.36.5"}


def test_a_rebuilt_vm_does_not_join_peers_of_an_older_minor(tmp_path):
    cluster = running(tmp_path, count=2)
    cluster.boot(THIRD, custom_data("1.36"))
    fails(run(cluster, THIRD, "1.36"), 'kubernetesVersion: "1.35" first')
    assert cluster.machines[THIRD].calls("kubeadm join") == []


def test_a_users_own_cordon_stays(tmp_path):
    cluster = running(tmp_path, count=2)
    with cluster.meddle() as state:
        state["nodes"][FIRST]["cordoned"] = True
    assert run(cluster, FIRST, "1.36").returncode == 0
    assert cordoned(cluster) == [FIRST]


def test_kubeadm_is_not_started_when_azure_might_kill_it(tmp_path):
    cluster = running(tmp_path, count=1)
    fails(run(cluster, FIRST, "1.36", SECONDS="3000"), "90 minutes")
    assert cluster.machines[FIRST].calls("kubeadm upgrade") == []


@pytest.mark.parametrize("dns", ["dns: {}", "dns:\n  imageRepository: old.example/coredns"])
def test_an_upgrade_moves_kubeadm_to_the_mirror_once_that_has_the_images(tmp_path, dns):
    cluster = running(tmp_path, count=1)
    with cluster.meddle() as state:
        state["config"] = before = state["config"].replace("dns: {}", dns)
    fails(run(cluster, FIRST, "1.36", mirror=True), "failed to pull")
    assert cluster.state["config"] == before

    with cluster.meddle() as state:
        state["registries"] = [f"{MIRROR}/registry.k8s.io"]
    up(cluster, "1.36", mirror=True)
    sent = yaml.safe_load(yaml.safe_load(cluster.state["patch"])["data"]["ClusterConfiguration"])
    assert sent == yaml.safe_load(before) | {
        "imageRepository": f"{MIRROR}/registry.k8s.io",
        "dns": {"imageRepository": f"{MIRROR}/registry.k8s.io/coredns"},
    }
    assert "old.example" not in cluster.state["config"]


@pytest.mark.parametrize(("runs", "kubeadm"), [("v1.36.4", "v1.36.4"), ("v1.35.2", "v1.35.9")])
def test_a_held_back_pool_joins_with_the_clusters_kubeadm_and_its_own_kubelet(tmp_path, runs, kubeadm):
    cluster, pool = running(tmp_path, runs, count=1), stack("1.36").pool("held")
    machine = cluster.boot("held000000", cloud_config(pool))
    result = machine.run(extension_script(pool))
    assert result.returncode == 0, result.stderr
    assert cluster.state["packages"]["held000000"]["kubeadm"] == kubeadm
    assert cluster.state["nodes"]["held000000"]["kubelet"] == "v1.35.9"


def test_kubeadms_health_check_gets_three_tries_and_no_other_failure_does(tmp_path):
    cluster = running(tmp_path, count=1)
    machine = cluster.machines[FIRST]
    with cluster.meddle() as state:
        state["slow_jobs"] = 5
    fails(run(cluster, FIRST, "1.36"), "could not run its test pod")
    assert cluster.state["nodes"][FIRST]["api"] == "v1.35.2"
    fails(with_fault(cluster, FIRST, "kubeadm api server"), "went wrong")
    assert cluster.steps().count("kubeadm preflight") == 1
    assert len(machine.calls("kubeadm upgrade apply")) == 3
    fails(with_fault(cluster, FIRST, "kubeadm api server"), "went wrong")
    assert len(machine.calls("kubeadm upgrade apply")) == 1
