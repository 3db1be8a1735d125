"""`fit` against the real scheduler: 12 random pool sets, with 50 random pods each."""

import copy
import random
from collections import Counter

import pytest
import yaml

from tests.cluster.random_pods import random_pod, random_stack
from tests.cluster.staging import admission_of, nodes_of, owner, pod
from tests.support import T4
from tests.support.mocks import run_program
from tests.support.plans import json_command
from tests.support.stacks import config, write

pytestmark = pytest.mark.xdist_group("control-plane")

PODS, WITH_REPLICAS = 50, 8


def fit(tmp_path, settings, manifests):
    (tmp_path / "pods.yaml").write_text(yaml.safe_dump_all(manifests))
    return json_command("fit", write(tmp_path, settings), tmp_path / "pods.yaml")[1]


class Trials:
    """Each trial has copies of the nodes to itself, so that no pod takes another's room."""

    def __init__(self):
        self.nodes, self.pods = [], []

    def add(self, name, template, nodes, replicas=1):
        for node in copy.deepcopy(nodes):
            node["metadata"]["name"] = f"{name}-{node['metadata']['name']}"
            node["metadata"]["labels"]["trial"] = name
            self.nodes.append(node)
        spec = template["spec"] | {"nodeSelector": {**template["spec"].get("nodeSelector", {}), "trial": name}}
        self.pods += [pod(f"{name}.{index}", **spec) for index in range(replicas)]

    def succeeded(self, cluster):
        cluster.add_nodes(self.nodes)
        cluster.create(*self.pods)
        placed = cluster.placement()
        names = {name: name.partition(".")[0] for name in placed}
        return set(names.values()) - {names[name] for name, nodes in placed.items() if nodes == [None]}


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))])
def test_fit_and_the_scheduler_agree(empty_cluster, tmp_path, seed):
    rng = random.Random(seed)
    settings = random_stack(rng)
    run = run_program(settings)
    nodes, pools, trials = nodes_of(run, full=True), {}, Trials()
    for node in nodes:  # one node for each zone of each pool
        labels = node["metadata"]["labels"]
        pools.setdefault(labels["gpupools/pool"], {})[labels["topology.kubernetes.io/zone"]] = node
    pods = [random_pod(rng, f"w{index}", nodes) for index in range(PODS)]
    for each in pods:
        for name, zones in pools.items():
            trials.add(f"{each['metadata']['name']}-{name}", each, list(zones.values()))
    singles = fit(tmp_path, settings, pods)["workloads"]
    placeable = [each for each, verdict in zip(pods, singles, strict=True) if verdict["pools"]][:WITH_REPLICAS]
    sets = [owner("Deployment", each, replicas=rng.choice([2, 3, 5, 9])) for each in placeable]
    for each, deployment in zip(placeable, sets, strict=True):
        trials.add(each["metadata"]["name"], each, nodes, deployment["spec"]["replicas"])

    succeeded = trials.succeeded(empty_cluster(admission_of(run)))
    expected = [{name for name in pools if f"{verdict['name']}-{name}" in succeeded} for verdict in singles]
    assert [(set(verdict["pools"]), verdict["fits"]) for verdict in singles] == [
        (each, bool(each)) for each in expected
    ]
    assert {verdict["name"]: verdict["fits"] for verdict in fit(tmp_path, settings, sets)["workloads"]} == {
        each["metadata"]["name"]: each["metadata"]["name"] in succeeded for each in sets
    }
    assert min(Counter(map(bool, expected))[answer] for answer in (True, False)) >= 5, "both answers must be common"


@pytest.mark.parametrize(
    "resources",
    [
        {"requests": {"nvidia.com/gpu": 1}},
        {"requests": {"nvidia.com/gpu": 1}, "limits": {"nvidia.com/gpu": 2}},
        {"limits": {"nvidia.com/gpu": "500m"}},
        {"limits": {"gpu": 1}},
        {"requests": {"cpu": 2}, "limits": {"cpu": 1}},
        {"requests": {"cpu": 1, "hugepages-2Mi": "2Mi"}},
    ],
)
def test_fit_refuses_what_the_api_server_refuses(empty_cluster, tmp_path, resources):
    bad = pod("bad", containers=[{"name": "main", "image": "app", "resources": resources}])
    assert empty_cluster().try_create(bad).status_code == 422
    assert fit(tmp_path, config({"g": {"vmSize": T4}}), [bad])["workloads"][0]["fits"] is False


def test_fit_and_the_api_server_refuse_the_same_pods(empty_cluster, tmp_path):
    rng = random.Random(0)

    def amounts():
        return {side: {"memory": f"{rng.randint(1, 5)}Gi"} for side in ("requests", "limits") if rng.random() < 0.5}

    def containers(*names, **more):
        return [{"name": name, "image": "app", "resources": amounts(), **more} for name in names]

    def affinity(operator, values):
        term = {"matchExpressions": [{"key": "a", "operator": operator, "values": values}]}
        return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}

    specs = [
        {
            "resources": amounts(),
            "containers": containers(*"ab"[: rng.randint(1, 2)]),
            "initContainers": rng.choice([[], [], containers("i"), containers("i", restartPolicy="Always")]),
        }
        for _ in range(150)
    ]
    specs += [{"resources": {"limits": {name: 1}}} for name in ("ephemeral-storage", "nvidia.com/gpu")]
    specs += [{"tolerations": [{"key": "a", "operator": "Exists", "value": value}]} for value in ("", "b")]
    specs += [{"affinity": affinity(name, ["1", "2"][:n])} for name in ("In", "Exists", "Gt") for n in range(3)]
    pods = [pod(f"p{number}", **spec) for number, spec in enumerate(specs)]
    cluster, verdicts = empty_cluster(), fit(tmp_path, config({"g": {"vmSize": T4}}), pods)["workloads"]
    refused = [cluster.try_create(each).status_code == 422 for each in pods]
    accepted = {each["name"] for each in verdicts if each["fits"] is not False or each["fixes"]}
    assert [each["metadata"]["name"] not in accepted for each in pods] == refused
    assert 30 < sum(refused) < len(pods) - 30
