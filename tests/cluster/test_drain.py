"""The drain against a real API server."""

import asyncio
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import yaml

from gpupools.catalog.prices import Rate
from gpupools.kubernetes import api, drain, eviction
from gpupools.kubernetes.drain import Drain, DrainError
from gpupools.transition.gate import Clearance, Departure
from gpupools.workloads.live import Pod
from tests.cluster.control_plane import eventually, free_port
from tests.cluster.drain_scenes import (
    BUDGETS,
    CONTAINERS,
    KEEP,
    PODS,
    add_budget,
    add_node,
    add_pod,
    allow_disruptions,
    cordon_by_hand,
    cordoned,
    pods,
    set_phase,
)
from tests.support.world import planned

pytestmark = pytest.mark.xdist_group("control-plane")

RBAC = "/apis/rbac.authorization.k8s.io/v1"


@pytest.fixture
def cluster(empty_cluster, monkeypatch):
    monkeypatch.setattr(drain, "_PAUSE_SECONDS", 0.05)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    cluster = empty_cluster()
    add_node(cluster, "old-0", "old")
    add_node(cluster, "new-0", "new")
    yield cluster
    cluster.send("DELETE", BUDGETS)


def kubeconfig_of(cluster, user=None, server=None):
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    config["users"][0]["user"] = user or {"token": cluster.token}
    config["clusters"][0]["cluster"]["server"] = server or cluster.server
    return yaml.safe_dump(config)


class BusyAzure:
    """Answers these counts, one after another, and then 0. It turns every write away."""

    def __init__(self, counts):
        self._counts = iter(counts)

    async def count(self, name):
        return next(self._counts, 0) if name == "old" else 0

    async def delete(self, *_):
        return False

    grow = cap = delete


def run(cluster, when=None, kubeconfig=None, leaving=("old",), closed=(), seconds=30, in_azure=()):
    """Returns the reports. Each action in `when` runs once, at the first report that holds its key."""
    reports, actions = [], dict(when or {})

    def report(text):
        reports.append(text)
        for key in [key for key in actions if key in text]:
            actions.pop(key)()

    plan = planned("aks", {}, drainTimeout=f"{seconds}s")
    gate = Drain(kubeconfig or kubeconfig_of(cluster), plan, BusyAzure(in_azure), report)
    asyncio.run(gate.clear(Clearance(closed, (), [Departure(name, rate=Rate(10, "list")) for name in leaving])))
    assert not actions, reports
    return reports


def failure(cluster, **options):
    with pytest.raises(DrainError) as raised:
        run(cluster, **options)
    return str(raised.value)


def test_only_the_leaving_pools_are_cordoned_and_emptied(cluster):
    add_node(cluster, "other-0", "other")
    add_node(cluster, "gone-0", "gone")
    for node in ("old-0", "gone-0", "new-0", "other-0"):
        add_pod(cluster, f"on-{node}", node)
    run(cluster, leaving=["old", "gone"])
    assert pods(cluster) == {"on-new-0", "on-other-0"}
    assert cordoned(cluster) == {"old-0", "gone-0"}


def test_azures_marks_outrank_a_label_that_was_copied_to_another_pool(cluster):
    add_node(cluster, "theirs-0", "old")
    cluster.patch("/api/v1/nodes/theirs-0", {"metadata": {"labels": {"kubernetes.azure.com/agentpool": "theirs"}}})
    run(cluster)
    assert cordoned(cluster) == {"old-0"}


def test_nothing_is_evicted_until_the_cluster_shows_the_nodes_that_azure_reports(cluster):
    add_pod(cluster, "web")
    assert "Azure reports 2 nodes in old, but the cluster shows 1" in failure(cluster, seconds=1, in_azure=[2] * 99)
    assert (pods(cluster), cordoned(cluster)) == ({"web"}, set())
    run(cluster, {"shows 1": lambda: add_node(cluster, "old-1", "old")}, in_azure=[3, 3, 2])
    assert (pods(cluster), cordoned(cluster)) == (set(), {"old-0", "old-1"})


def test_pods_that_end_with_their_node_are_passed_over(cluster):
    labels = {"app": "agent"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": CONTAINERS}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    cluster.create({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "agent"}, "spec": spec})
    assert cluster.placement()["agent"] == ["new-0", "old-0"]
    add_pod(cluster, "mirror", annotations={"kubernetes.io/config.mirror": "hash"})
    add_pod(cluster, "succeeded", phase="Succeeded", annotations=KEEP)
    add_pod(cluster, "failed", phase="Failed")
    smoke_labels = {"app.kubernetes.io/name": "gpu-smoke-test", "gpupools/pool-id": "old"}
    add_pod(cluster, "smoke", phase="Pending", labels=smoke_labels)
    before = pods(cluster)
    run(cluster, seconds=2)
    assert pods(cluster) == before


def test_a_disruption_budget_holds_a_pod_until_it_allows_the_eviction(cluster):
    add_pod(cluster, "web", labels={"app": "web"})
    add_budget(cluster, "web-budget")
    run(cluster, {"disruption budget web-budget needs 1": lambda: allow_disruptions(cluster, "web-budget", 1)})
    assert pods(cluster) == set()


def test_a_pod_under_two_budgets_is_explained_and_tried_again(cluster):
    add_pod(cluster, "web", labels={"app": "web"})
    add_budget(cluster, "first")
    add_budget(cluster, "second")
    run(cluster, {"more than one PodDisruptionBudget": lambda: cluster.send("DELETE", BUDGETS)})
    assert pods(cluster) == set()


def test_a_pod_that_may_not_be_evicted_is_waited_for(cluster):
    add_pod(cluster, "train", annotations=KEEP)
    run(cluster, {"default/train on old-0: annotated": lambda: set_phase(cluster, "train", "Succeeded")})
    assert pods(cluster) == {"train"}


def test_an_evicted_pod_is_waited_for_until_it_has_stopped(cluster):
    add_pod(cluster, "slow", spec={"terminationGracePeriodSeconds": 1})
    assert "default/slow on old-0: shutting down" in failure(cluster, seconds=2)


def test_a_pod_on_a_dead_node_is_given_up_after_its_grace_period(cluster):
    add_node(cluster, "old-1", "old", ready="Unknown")
    add_pod(cluster, "stranded", "old-1", spec={"terminationGracePeriodSeconds": 3})
    *_, waiting, last = run(cluster)
    assert "stranded on old-1: shutting down" in waiting
    assert last == "Drained old."


def test_a_pod_that_comes_in_spite_of_the_cordon_is_left_to_end_with_its_node(cluster):
    tolerant = {"tolerations": [{"operator": "Exists"}]}
    add_pod(cluster, "first", spec=tolerant, annotations=KEEP)

    def arrive():
        set_phase(cluster, "first", "Succeeded")
        add_pod(cluster, "second", spec=tolerant)
        add_pod(cluster, "scheduled-just-before-the-cordon")

    run(cluster, {"default/first": arrive})
    assert pods(cluster) == {"first", "second"}


def test_a_node_added_in_mid_drain_is_drained_too(cluster):
    add_pod(cluster, "early", annotations=KEEP)

    def scale_up():
        set_phase(cluster, "early", "Succeeded")
        add_node(cluster, "old-1", "old")
        add_pod(cluster, "late", "old-1")

    run(cluster, {"default/early": scale_up})
    assert pods(cluster) == {"early"}
    assert cordoned(cluster) == {"old-0", "old-1"}


def test_a_time_out_names_the_pods_and_the_cost_and_keeps_the_cordons(cluster):
    add_node(cluster, "old-1", "old")
    cordon_by_hand(cluster, "old-1")
    for number in range(22):
        add_pod(cluster, f"train-{number:02}", annotations=KEEP)
    text = failure(cluster, seconds=1)
    assert "waiting for old:\n  default/train-00 on old-0: annotated" in text
    assert "\n  and 2 more\n" in text
    assert "cost $20.00 an hour" in text
    assert cordoned(cluster) == {"old-0", "old-1"}
    assert len(pods(cluster)) == 22


@pytest.mark.parametrize(("reminder", "repeats"), [(600, False), (0, True)])
def test_unchanged_progress_is_repeated_only_as_a_reminder(cluster, monkeypatch, reminder, repeats):
    monkeypatch.setattr(drain, "_REMINDER_SECONDS", reminder)
    add_pod(cluster, "train", annotations=KEEP)
    sweep, sweeps = Drain._sweep, []

    async def finish_at_the_fourth(self, clearance):
        sweeps.append(self)
        if len(sweeps) == 4:
            set_phase(cluster, "train", "Succeeded")
        return await sweep(self, clearance)

    monkeypatch.setattr(Drain, "_sweep", finish_at_the_fourth)
    reports = run(cluster)
    assert (len(set(reports)) < len(reports)) == repeats


def test_a_revert_lifts_our_cordons_and_no_others(cluster):
    add_node(cluster, "old-before", "old")
    add_node(cluster, "old-after", "old")
    cordon_by_hand(cluster, "old-before")
    run(cluster)
    cordon_by_hand(cluster, "old-after", False)
    cordon_by_hand(cluster, "old-after")
    eviction.set_cordons(api.Api(kubeconfig_of(cluster)), ["old"], wanted=False)
    assert cordoned(cluster) == {"old-before", "old-after"}
    assert "annotations" not in cluster.send("GET", "/api/v1/nodes/old-0").json()["metadata"]


@pytest.mark.parametrize(
    ("change", "left"), [({"spec": {"unschedulable": True}}, {"old-0"}), ({"metadata": {"labels": {"a": "b"}}}, set())]
)
def test_a_node_that_changes_just_before_its_cordon_is_judged_again(cluster, monkeypatch, change, left):
    set_cordon = eviction.set_cordon

    def race(client, node, wanted):
        if wanted:
            cluster.patch("/api/v1/nodes/old-0", change)
        set_cordon(client, node, wanted=wanted)

    monkeypatch.setattr(eviction, "set_cordon", race)
    run(cluster)
    assert cordoned(cluster) == {"old-0"}
    annotations = cluster.send("GET", "/api/v1/nodes/old-0").json()["metadata"].get("annotations", {})
    assert ("gpupools/cordoned" in annotations) == (not left)


@pytest.mark.parametrize(("stage", "left"), [({}, {"old-0"}), ({"leaving": [], "closed": ["old"]}, set())])
def test_cancelling_lifts_the_cordons_of_the_nodes_that_stay(cluster, stage, left):
    add_pod(cluster, "train", annotations=KEEP)

    def cancel():
        assert cordoned(cluster) == {"old-0"}
        asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        run(cluster, {"default/train": cancel}, **stage)
    assert cordoned(cluster) == left


def test_an_unreachable_server_fails_at_once(cluster):
    server = f"https://127.0.0.1:{free_port()}"
    text = failure(cluster, kubeconfig=kubeconfig_of(cluster, server=server), seconds=3600)
    assert f"Cannot reach {server}" in text
    assert "authorized ranges" in text


@pytest.fixture
def outage(monkeypatch):
    """Refuses every connection while its list holds anything."""
    exchange, down = api._exchange, []
    closed = SimpleNamespace(server="the server", request=Mock(side_effect=OSError("Connection refused")))
    monkeypatch.setattr(api, "_exchange", lambda real, *request: exchange(closed if down else real, *request))
    return down


def test_a_short_outage_in_mid_drain_is_ridden_out(cluster, outage):
    def recover():
        outage.clear()
        set_phase(cluster, "train", "Succeeded")

    add_pod(cluster, "train", annotations=KEEP)
    run(cluster, {"default/train": lambda: outage.append(True), "trying again": recover})
    assert cordoned(cluster) == {"old-0"}


def test_a_long_outage_ends_the_drain(cluster, outage, monkeypatch):
    monkeypatch.setattr(drain, "_OUTAGE_SECONDS", 0)
    add_pod(cluster, "train", annotations=KEEP)
    assert "Connection refused" in failure(cluster, when={"default/train": lambda: outage.append(True)}, seconds=3600)


@pytest.mark.parametrize(("suffix", "remedy"), [("-nobody", "Ask for the rights"), ("-wrong", "Sign in again")])
def test_a_refused_token_fails_at_once(cluster, suffix, remedy):
    text = failure(cluster, kubeconfig=kubeconfig_of(cluster, {"token": cluster.token + suffix}), seconds=3600)
    assert remedy in text
    assert cluster.token not in text


def test_a_user_who_may_not_evict_fails_at_once(cluster, request):
    rules = [
        {"apiGroups": [""], "resources": ["nodes", "pods", "persistentvolumes"], "verbs": ["get", "list", "patch"]}
    ]
    binding = {"roleRef": {"kind": "ClusterRole", "name": "cordon"}, "subjects": [{"kind": "User", "name": "nobody"}]}
    for kind, body in {"clusterroles": {"rules": rules}, "clusterrolebindings": binding}.items():
        cluster.send("POST", f"{RBAC}/{kind}", json={"metadata": {"name": "cordon"}} | body).raise_for_status()
        request.addfinalizer(lambda kind=kind: cluster.send("DELETE", f"{RBAC}/{kind}/cordon"))
    token = f"{cluster.token}-nobody"
    eventually(lambda: cluster.send("GET", PODS, headers={"Authorization": f"Bearer {token}"}).ok, "the role")
    add_pod(cluster, "web")
    text = failure(cluster, kubeconfig=kubeconfig_of(cluster, {"token": token}))
    assert "Ask for the rights" in text
    assert "pods/eviction" in text


def test_an_eviction_spares_the_next_pod_of_the_same_name(cluster):
    add_pod(cluster, "train-0")
    (judged,) = cluster.pods()
    cluster.send("DELETE", f"{PODS}/train-0").raise_for_status()
    add_pod(cluster, "train-0", annotations=KEEP)
    assert "eviction refused" in eviction.evict(api.Api(kubeconfig_of(cluster)), Pod(judged))
    assert pods(cluster) == {"train-0"}


def test_a_pod_that_stays_pending_beside_free_room_stops_holding_it(cluster, monkeypatch):
    monkeypatch.setattr(drain, "_SCHEDULING_SECONDS", 0.2)
    cluster.patch("/api/v1/nodes/new-0/status", {"status": {"capacity": {"pods": "1"}, "allocatable": {"pods": "1"}}})
    add_pod(cluster, "web")
    add_pod(cluster, "unscheduled", node="", phase="Pending", spec={"schedulerName": "absent"})
    assert "no other node has room" in run(cluster, seconds=5)[0]
    assert pods(cluster) == {"unscheduled"}


def test_buying_back_a_node_that_the_autoscaler_removed_does_not_restart_the_clock(cluster):
    class Autoscaled(BusyAzure):
        bought = 0

        async def grow(self, *_):
            self.bought += 1
            assert self.bought < 100, "the time never ran out"
            return True

    cluster.send("DELETE", "/api/v1/nodes/new-0")
    add_pod(cluster, "web")
    plan, azure = planned("aks", {"cpu": {"minCount": 0, "maxCount": 2}}, drainTimeout="1s"), Autoscaled([])
    leaving = Departure("old", successor=plan.pools["cpu"].azure_name)
    with pytest.raises(DrainError, match="default/web"):
        asyncio.run(Drain(kubeconfig_of(cluster), plan, azure, print).clear(Clearance(departures=[leaving])))
    assert azure.bought > 1
