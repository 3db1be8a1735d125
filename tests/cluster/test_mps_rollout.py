"""The wait for MPS's daemons, with the real DaemonSet controller."""

import asyncio
from unittest import mock

import pytest

from gpupools.kubernetes import drain, eviction
from gpupools.kubernetes.api import Api
from gpupools.kubernetes.mps_rollout import MpsRollout
from gpupools.transition.gate import Clearance
from tests.cluster.control_plane import eventually
from tests.cluster.drain_scenes import CONTAINERS, KEEP, add_node, add_pod, cordoned
from tests.cluster.mps_operator import DAEMONS, install_daemons, reconcile
from tests.support.world import planned

pytestmark = pytest.mark.xdist_group("control-plane")

PODS = "/api/v1/namespaces/gpu-operator/pods"
UNANSWERED = "the GPU Operator has not updated their DaemonSet yet"


@pytest.fixture
def cluster(empty_cluster, monkeypatch):
    monkeypatch.setattr(drain, "_PAUSE_SECONDS", 0.05)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    cluster = empty_cluster()
    add_node(cluster, "a-0", "a")
    add_node(cluster, "a-1", "a")
    return cluster


def api_of(cluster):
    return Api(cluster.kubeconfig.read_text())


def set_ready(cluster, name):
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    cluster.patch(f"{PODS}/{name}/status", {"status": status})


def daemons(cluster):
    return {pod["metadata"]["name"]: pod for pod in cluster.items(PODS)}


def test_the_daemons_count_as_restarted_only_when_the_new_operator_has_answered_and_each_node_has_its_own(cluster):
    install_daemons(cluster)
    eventually(lambda: sum("nodeName" in pod["spec"] for pod in daemons(cluster).values()) == 2, "the daemons")
    old = set(daemons(cluster))
    for name in old:
        set_ready(cluster, name)
    for name in ("old", "new"):
        metadata = {"name": name, "labels": {"app": "gpu-operator", "pod-template-hash": name}}
        cluster.send("POST", PODS, json={"metadata": metadata, "spec": {"nodeName": "a-0", "containers": CONTAINERS}})
        set_ready(cluster, name)

    rollout = MpsRollout(api_of(cluster))
    assert rollout.what_is_left() == "the old GPU Operator has not stopped yet"
    cluster.send("DELETE", f"{PODS}/old?gracePeriodSeconds=0")
    assert [rollout.what_is_left() for _ in range(3)] == [UNANSWERED] * 3
    reconcile(cluster)  # a pass that still had the old settings
    assert rollout.what_is_left() == UNANSWERED
    assert cluster.send("GET", DAEMONS).json()["metadata"]["generation"] == 1  # so asking restarts nothing
    reconcile(cluster, image="new")

    def finish_stopping():
        for name, pod in daemons(cluster).items():
            if "deletionTimestamp" in pod["metadata"]:
                cluster.send("DELETE", f"{PODS}/{name}?gracePeriodSeconds=0")
        return rollout.what_is_left()

    eventually(lambda: finish_stopping() == "1 of the cluster's 2 have restarted", "the first restart")
    (first,) = daemons(cluster).keys() - old - {"new"}
    set_ready(cluster, first)
    eventually(lambda: finish_stopping() == "", "the second restart")
    assert old.isdisjoint(daemons(cluster))


def test_daemons_that_are_missing_or_never_restarted_are_not_waited_for(cluster):
    assert MpsRollout(api_of(cluster)).what_is_left() == ""
    install_daemons(cluster, updateStrategy={"type": "OnDelete"})
    assert MpsRollout(api_of(cluster)).what_is_left() == ""


def test_a_node_that_joins_a_closed_pool_is_cordoned_too_and_an_open_pool_is_left_alone(cluster):
    install_daemons(cluster)
    gate = drain.Drain(cluster.kubeconfig.read_text(), planned("aks", {}, drainTimeout="1s"), None, print)
    asyncio.run(gate.await_daemons("a"))
    assert cordoned(cluster) == set()

    eviction.set_cordons(api_of(cluster), ["a"], wanted=True)
    add_node(cluster, "a-2", "a")
    with pytest.raises(drain.DrainError, match="a stays cordoned"):
        asyncio.run(gate.await_daemons("a"))
    assert cordoned(cluster) == {"a-0", "a-1", "a-2"}


@pytest.mark.parametrize("left_closed", [set(), {"a-0", "a-1"}], ids=["open", "closed"])
def test_a_retry_that_times_out_on_another_pool_leaves_this_one_as_it_found_it(cluster, left_closed):
    add_node(cluster, "b-0", "b")
    add_pod(cluster, "job", "b-0", annotations=KEEP)
    eviction.set_cordons(api_of(cluster), ["a"], wanted=bool(left_closed))
    azure = mock.AsyncMock(**{"count.return_value": 1})
    gate = drain.Drain(cluster.kubeconfig.read_text(), planned("aks", {}, drainTimeout="1s"), azure, print)
    with pytest.raises(drain.DrainError, match="still waiting"):
        asyncio.run(gate.clear(Clearance(closed=["a", "b"], restarting=["a"])))
    assert cordoned(cluster) == left_closed
