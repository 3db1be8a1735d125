"""What the edits between the ways of sharing a GPU do to the pools that run."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from itertools import permutations

import pytest

from gpupools.transition import transition
from gpupools.transition.assumed import assumed
from gpupools.transition.moves import next_moves
from gpupools.transition.record import GateEntry
from gpupools.workloads.live import Cluster
from tests.support import A100, EXISTING, T4
from tests.support.plans import json_command, reviewed
from tests.support.stacks import config, vmss, write

OPERATED = {"vmSize": A100, "gpuStack": "operator", "count": 1}
WAYS = {
    "whole": {},
    "one profile": {"mig": "1g.10gb"},
    "map": {"mig": {"1g.10gb": 2, "2g.20gb": 1, "3g.40gb": 1}},
    "fewer slices": {"mig": {"1g.10gb": 1, "2g.20gb": 1, "3g.40gb": 1}},
    "other sizes": {"mig": {"3g.40gb": 1, "4g.40gb": 1}},
    "mps": {"mps": 4},
    "time-slicing": {"timeSlicing": 4},
}
ENTRY = "nvidia.com/device-plugin.config"
KEEP = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}


def planned(kind=config, **ways):
    return reviewed(kind({name: OPERATED | WAYS[way] for name, way in ways.items()})).plan


def plugin_entries(plan):
    objects = (item for addon in plan.addons if addon.name == "gpu-operator" for item in addon.objects())
    return next(item.body["data"] for item in objects if getattr(item, "kind", "") == "ConfigMap")


def test_no_edit_takes_its_entry_from_a_node_that_is_still_being_emptied():
    entries = plugin_entries(planned(a="whole"))
    for way in WAYS:
        plan = planned(a=way)
        assert plugin_entries(plan) == entries
        strategy = json.loads(entries[plan.pools["a"].labels.get(ENTRY, "default")])["flags"]["migStrategy"]
        assert strategy == ("mixed" if isinstance(WAYS[way].get("mig"), dict) else "single")


def cluster_with(pools, *pods):
    """A node of each pool. The first is cordoned and runs the pods, each given as its resource and protection."""
    nodes = [
        {
            "metadata": {"name": pool.azure_name, "labels": pool.labels, "annotations": {"gpupools/cordoned": "true"}},
            "spec": {"unschedulable": pool is pools[0]},
            "status": {
                "allocatable": {"pods": 99, **pool.gpu_resources},
                "conditions": [{"type": "Ready", "status": "True"}],
            },
        }
        for pool in pools
    ]
    running = [
        {
            "metadata": {"name": f"p{n}", "namespace": "a", "uid": f"p{n}", "annotations": KEEP if is_kept else {}},
            "spec": {
                "nodeName": pools[0].azure_name,
                "containers": [{"resources": {"limits": {resource: 1}}}],
                "tolerations": [{"operator": "Exists"}],
            },
        }
        for n, (resource, is_kept) in enumerate(pods)
    ]
    return Cluster(nodes, running, [], datetime.now(UTC))


def moves_at(stage, before, after, *pods):
    pools = list({pool.azure_name: pool for plan in (before, after) for pool in plan.pools.values()}.values())
    running = assumed(before)
    if not before.is_aks:  # a scale set has its nodes' labels only as tags
        unlabelled = {
            name: replace(each, live={**each.live, "nodeLabels": None}) for name, each in running.pools.items()
        }
        running = replace(running, pools=unlabelled)
    clearance = getattr(transition(running, after).gate, stage)
    return next_moves(clearance, after, cluster_with(pools, *pods), {pool.azure_name: 1 for pool in pools})


@pytest.mark.parametrize("kind", [config, vmss])
def test_every_edit_that_takes_a_pods_gpu_waits_for_a_protected_pod(kind):
    plans = {way: planned(kind, a=way) for way in WAYS}
    for old, new in permutations(WAYS, 2):
        pod = (min(plans[old].pools["a"].gpu_resources), True)
        stages = [moves_at(stage, plans[old], plans[new], pod) for stage in ("entry", "after_pools")]
        is_harmless = kind is config and {old, new} == {"whole", "time-slicing"}  # only the plugin starts again
        assert any("has to finish by itself" in wait for each in stages for wait in each.waits) != is_harmless
        assert not any(each.evict or each.delete for each in stages), (old, new)


@pytest.mark.parametrize("kind", [config, vmss])
def test_a_handover_evicts_only_the_pods_whose_slice_the_new_pool_has(kind):
    pods = [("nvidia.com/mig-1g.10gb", False), ("nvidia.com/mig-3g.40gb", False)]
    moves = moves_at("after_pools", planned(kind, a="map"), planned(kind, a="other sizes"), *pods)
    assert [pod.name for pod in moves.evict] == ["p1"]
    (wait,) = moves.waits
    assert "no nvidia.com/mig-1g.10gb" in wait


@pytest.mark.parametrize("kind", [config, vmss])
@pytest.mark.parametrize(("old", "new"), [("mps", "mps"), ("mps", "whole"), ("whole", "whole")])
def test_an_mps_pool_stays_closed_until_the_operator_has_changed_since_its_daemon_waits_for_no_pod(kind, old, new):
    moves = moves_at("entry", planned(kind, a=old), planned(kind, a=new, b="map"), ("nvidia.com/gpu", False))
    assert bool(moves.uncordon) == (old != "mps")


@pytest.mark.parametrize("way", ["mps", "whole"])
@pytest.mark.parametrize("cause", ["failed release", "image"])
def test_only_an_mps_pool_is_closed_for_a_release_that_is_sent_again_or_another_image_of_the_operator(way, cause):
    plan = planned(a=way)
    running = assumed(plan)
    running = replace(running, record=replace(running.record, gate=GateEntry(round=1)))
    was = {"is_unfinished": True}
    if cause == "image":
        was = {"values": {**running.operator.values, "operator": {"version": "v0.1.0"}}}
    gate = transition(replace(running, operator=replace(running.operator, **was)), plan).gate
    assert gate.entry.at_once == gate.entry.restarting == ([plan.pools["a"].azure_name] if way == "mps" else [])


def test_a_failed_release_that_outlives_its_round_does_not_close_an_mps_pool_at_every_update():
    """After a refresh, Pulumi keeps its status and never sends it again."""
    running = assumed(plan := planned(a="mps"))
    record, operator = replace(running.record, gate=GateEntry(round=1)), replace(running.operator, is_unfinished=True)
    assert not transition(replace(running, record=record, operator=operator, passed_round=1), plan).gate.entry


def test_an_mps_pool_whose_daemons_are_still_due_stays_closed_while_its_driver_is_corrected():
    running = assumed(plan := planned(a="mps"))
    name = plan.pools["a"].azure_name
    record = replace(running.record, gate=GateEntry(round=1, restarting=(name,)))
    operator = replace(running.operator, drivers={name: running.operator.drivers[name] | {"version": "580.0.0"}})
    assert transition(replace(running, record=record, operator=operator), plan).gate.entry.at_once == [name]


def test_an_adopted_pool_is_gated_if_the_layout_that_we_stated_is_removed_but_not_for_a_label_of_its_own():
    def adopted(way):
        pools = {"a": OPERATED | WAYS[way] | {"adopt": "old"}}
        return reviewed(config(pools, existing=EXISTING, installGpuSoftware=True)).plan

    stated, unstated = assumed(adopted("one profile")), assumed(adopted("whole"))
    assert transition(stated, adopted("whole")).gate.entry.at_once == ["old"]
    assert not transition(replace(stated, record=unstated.record), adopted("whole")).gate.entry


def changes(folder, old, new):
    stacks = (write(folder, config(pools), name) for name, pools in (("old", old), ("new", new)))
    return {each["pool"]: each for each in json_command("diff", *stacks)[1]["changes"]}


@pytest.mark.parametrize(("old", "new", "words"), [("one profile", "map", "first"), ("map", "one profile", "last")])
def test_diff_shows_the_layouts_as_written_and_why_other_pools_restart(tmp_path, old, new, words):
    others = {"operated": OPERATED, "plain": {"vmSize": T4}}
    found = changes(tmp_path, *({"a": OPERATED | WAYS[way], **others} for way in (old, new)))
    assert found["a"]["reasons"][0] == f"mig: {json.dumps(WAYS[old]['mig'])} to {json.dumps(WAYS[new]['mig'])}"
    assert list(found) == ["a", "operated"]
    assert found["operated"]["disruption"] == "restarts-pods"
    assert f"the {words} pool with slices of several sizes" in found["operated"]["reasons"][0]
