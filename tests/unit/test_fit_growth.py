"""Ten times the input costs `fit` at most 12 times the work, counted in calls so that no clock is needed."""

import cProfile
import json

import pytest

from gpupools.workloads.fit import obstacles, routes
from gpupools.workloads.fit.verdicts import check_workloads
from tests.cluster.staging import pod
from tests.support import T4
from tests.support.plans import reviewed
from tests.support.stacks import config


def budgets_that_cover_every_pod(count):
    for number in range(count):
        yield pod(f"p{number}")
        selector = {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": [f"other{number}"]}]}
        yield {"kind": "PodDisruptionBudget", "metadata": {"name": f"b{number}"}, "spec": {"selector": selector}}


def a_pod_for_each_team(count):
    for number in range(count):
        yield pod("p", gpus=1) | {"metadata": {"name": "p", "namespace": f"team{number}"}}


@pytest.mark.parametrize("manifests", [budgets_that_cover_every_pod, a_pod_for_each_team])
def test_work_grows_with_the_input(tmp_path, manifests):
    def calls(count):
        queues = {f"team{number}": {"gpus": {"g": 1}} for number in range(count)}
        plan = reviewed(config({"g": {"vmSize": T4, "count": count}}, queues=queues)).plan
        (tmp_path / "all.json").write_text(json.dumps(list(manifests(count))))
        with cProfile.Profile() as profile:
            findings = check_workloads(plan, ["all.json"], tmp_path)
        assert {each.id for each in findings} <= {"reimaging-stalls"}
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(100) <= 12 * calls(10)


def test_pods_that_fail_for_one_reason_share_the_matching_and_the_ranking_of_the_pools(tmp_path):
    plan = reviewed(config({f"g{number}": {"vmSize": T4} for number in range(5)})).plan

    def calls(count):
        pods = [pod(f"p{number}", gpus=2) for number in range(count)]
        for number, each in enumerate(pods):
            each["spec"]["containers"][0]["resources"]["requests"] = {"memory": f"{number + 1}Mi"}
        (tmp_path / "all.json").write_text(json.dumps(pods))
        with cProfile.Profile() as profile:
            assert len(check_workloads(plan, ["all.json"], tmp_path)) == count
        counts = {entry.code: entry.callcount for entry in profile.getstats()}
        return counts[obstacles._with_resources.__code__] + counts[routes.cost.__code__]

    assert calls(12) - calls(2) <= 10  # each still weighs the pool that a fix would add
