"""Pools with slices of several sizes, with one size and with MPS, side by side on the real scheduler."""

import pytest

from tests.cluster.helm import chart_of, helm
from tests.cluster.staging import admission_of, manifests_of, nodes_of, pod
from tests.support import A100, T4
from tests.support.mocks import revealed, run_program
from tests.support.plans import json_command
from tests.support.stacks import config, vmss, write

pytestmark = pytest.mark.xdist_group("control-plane")

LAYOUT = {"1g.10gb": 2, "2g.20gb": 1, "3g.40gb": 1}
POOLS = {
    "mixed": {"vmSize": A100, "gpuStack": "operator", "mig": LAYOUT},
    "single": {"vmSize": A100, "gpuStack": "operator", "mig": "3g.40gb"},
    "mps": {"vmSize": T4, "mps": 3},
    "operated": {"vmSize": T4, "gpuStack": "operator", "mps": 2},
}


@pytest.mark.parametrize("kind", [config, vmss])
def test_printed_jobs_fill_every_slice_and_share_and_no_more(empty_cluster, tmp_path, kind):
    run, stack = run_program(kind(POOLS)), write(tmp_path, kind(POOLS))
    cluster = empty_cluster(admission_of(run))
    cluster.add_nodes(nodes_of(run))
    cluster.create(*manifests_of(run))
    placed = {name.rpartition("-")[0] + str(nodes) for name, nodes in cluster.placement().items()}
    assert placed >= {"nvidia-device-plugin['mps-0']", *(f"gpu-smoke-test['{name}-0']" for name in POOLS)}

    cluster.clear()
    cluster.add_nodes(nodes_of(run))
    expected = {}
    room = [("mixed", "--slice", name, count) for name, count in LAYOUT.items()]
    room += [(name, "--pool", name, count) for name, count in (("single", 2), ("mps", 3), ("operated", 2))]
    for number, (pool, option, value, count) in enumerate(room):
        _, printed = json_command("job", stack, "--gpus", 1, "--pool", pool, option, value, "--name", f"j{number}")
        (job,) = [each for each in printed["items"] if each["kind"] == "Job"]
        job["spec"]["parallelism"] = count + 1
        cluster.create(job)
        expected[f"j{number}"] = [None, *[f"{pool}-0"] * count]
    cluster.create(pod("without-a-gpu", nodeSelector={"gpupools/pool": "mixed"}))
    assert cluster.placement() == expected | {"without-a-gpu": [None]}


@pytest.mark.slow
def test_the_first_mixed_pool_takes_the_strategy_out_of_the_operators_policy_and_the_last_puts_it_back(empty_cluster):
    cluster = empty_cluster()
    target = ("--kubeconfig", cluster.kubeconfig, "--namespace", "gpu-operator", "--no-hooks")

    def policy_with(*names):
        release = revealed(run_program(config({name: POOLS[name] for name in names})).one("Release").inputs)
        arguments = ("gpu-operator", chart_of(release), "--install", "--create-namespace", *target)
        result = helm("upgrade", *arguments, values=release["values"])
        assert result.returncode == 0, result.stderr
        spec = cluster.items("/apis/nvidia.com/v1/clusterpolicies")[0]["spec"]
        return spec.get("mig", {}).get("strategy"), spec["migManager"]["config"].get("name")

    try:
        assert policy_with("single") == ("single", None)
        assert policy_with("single", "mixed") == (None, "gpupools-mig-layouts")
        assert policy_with("single") == ("single", None)
    finally:
        helm("uninstall", "gpu-operator", *target)
