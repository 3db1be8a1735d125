"""MIG layouts of several sizes, and MPS: what is refused, and what `fit` and `job` make of such pools."""

import json
from collections import Counter
from functools import cache
from itertools import product

import pytest
import yaml

from gpupools import catalog
from gpupools.addons import sharing
from gpupools.plan import mig
from tests.support import A100, CPU, EXISTING, H100, MI300X, T4
from tests.support.plans import assert_only, command, findings, json_command, plan, reviewed
from tests.support.stacks import config, vmss, write

BALANCED = {"1g.10gb": 2, "2g.20gb": 1, "3g.40gb": 1}
MIXED = {"vmSize": A100, "gpuStack": "operator", "mig": BALANCED}
MPS = {"vmSize": T4, "mps": 4}
AUTOSCALED = {"minCount": 0, "maxCount": 2}
TOLERATION = {"key": "nvidia.com/gpu", "operator": "Exists"}
# As NVML lists them for the A100: the eighths of memory that an instance takes, and where it may start.
PLACEMENTS = {
    "1g.10gb": (1, range(7)),
    "1g.20gb": (2, (0, 2, 4, 6)),
    "2g.20gb": (2, (0, 2, 4)),
    "3g.40gb": (4, (0, 4)),
    "4g.40gb": (4, (0,)),
    "7g.80gb": (8, (0,)),
}


@cache
def can_be_placed(names, taken=frozenset()):
    if not names:
        return True
    size, starts = PLACEMENTS[names[0]]
    places = (frozenset(range(start, start + size)) for start in starts)
    return any(can_be_placed(names[1:], taken | place) for place in places if not place & taken)


def test_a_layout_fits_exactly_if_its_slices_can_be_placed_and_the_nearest_drops_no_slice_that_would():
    for counts in product(range(8), range(5), range(4), range(3), range(2), range(2)):
        if asked := +Counter(dict(zip(PLACEMENTS, counts, strict=True))):
            assert (asked in mig.layouts("A100-80GB")) == can_be_placed(tuple(asked.elements())[::-1]), asked
            kept = Counter(mig.nearest(asked, "A100-80GB"))
            assert kept <= asked
            assert not any(can_be_placed((name, *kept.elements())) for name in asked - kept)


@pytest.mark.parametrize("model", catalog.mig_models())
def test_the_mig_manager_has_one_entry_for_whatever_a_pool_may_ask_of_this_gpu(model):
    named = json.loads(sharing.mig_layouts()["config.yaml"])["mig-configs"]
    for layout in mig.layouts(model):
        assert len(mig.name_of(layout)) <= 63
        assert [entry["mig-devices"] for entry in named[mig.name_of(layout)]] == [layout]
    for name, profile in catalog.mig_profiles(model).items():
        device = f"0x{''.join(profile.pci_devices[:1])}10DE"
        matching = [entry for entry in named[f"all-{name}"] if device in entry.get("device-filter", [device])]
        assert [entry["mig-devices"] for entry in matching] == [{name: profile.instances_per_gpu}]


@pytest.mark.parametrize(
    ("pool", "key", "words"),
    [
        (MIXED | {"mig": {"3g.40gb": 2, "1g.10gb": 1}}, "mig", "The nearest that fits is {3g.40gb: 2}."),
        (MIXED | {"mig": {"1g.20gb": 4, "1g.10gb": 1}}, "mig", "fits is {1g.10gb: 1, 1g.20gb: 3}."),
        (MIXED | {"mig": {"1g.5gb": 1, "2g.20gb": 1}}, "mig", '"1g.5gb" is not a profile of the A100-80GB'),
        (MIXED | {"vmSize": T4}, "mig", "cannot be partitioned"),
        (MIXED | {"gpuStack": "device-plugin"}, "mig", "Use gpuStack: operator"),
        (MIXED | {"gpuStack": "none"}, "mig", "would do nothing"),
        (MIXED | {"timeSlicing": 2}, "timeSlicing", "write one profile"),
        (MIXED | AUTOSCALED, "mig", "it would delete them as broken"),
        (MIXED | {"spot": True}, "mig", "without spot"),
        (MIXED | {"mps": 2}, "mps", "cannot go with mig"),
        (MPS | {"timeSlicing": 2}, "mps", "cannot go with timeSlicing"),
        (MPS | {"gpuStack": "none"}, "mps", "would do nothing"),
        (MPS | {"mps": 49}, "mps", "48"),
        (MPS | {"vmSize": "Standard_ND40rs_v2", "mps": 17}, "mps", "more than the 16"),
        (MPS | {"vmSize": "Standard_NC144ds_xl_RTXPRO6000BSE_v6"}, "mps", "MIG instance"),
        (MPS | {"vmSize": CPU}, "mps", "has no GPU"),
        (MPS | {"vmSize": MI300X}, "mps", "for NVIDIA GPUs"),
    ],
)
def test_refused(pool, key, words):
    assert_only(findings({"a": pool}, "error"), f"pools.a.{key}", words)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({}, "Write a count for each profile"),
        (["1g.10gb"], "Write a count for each profile"),
        ("{1g.10gb: 2}", "without quotes"),
        ({"1g": {"10gb": "2"}}, """--path 'gpupools:pools.NAME.mig["1g.10gb"]'"""),
        ({"1g.10gb": 2, "1G.10GB": 1}, "twice"),
        ({"1g.10gb": 0}, "at least 1"),
        ({"small": 1}, "not a MIG profile"),
        ({"1g.10gb": "two"}, "whole number"),
        ({"1g.10gb": 1.5}, "whole number"),
    ],
)
def test_a_mistyped_layout_gets_one_error(typed, words):
    (finding,) = reviewed(config({"a": MIXED | {"mig": typed}})).findings
    assert finding.path.startswith("pools.a.mig")
    assert words in finding.message


def test_a_stacks_layout_merges_with_the_defaults_and_null_removes_a_profile():
    stack = config({"a": {"mig": {"2g.20gb": None, "1g.10gb": 4}}}) | {"gpupools:defaults": {"pools": {"a": MIXED}}}
    assert reviewed(stack).plan.pools["a"].slices == {"1g.10gb": 4, "3g.40gb": 1}


def test_sizes_lists_the_profiles_of_one_size():
    assert "7 x 1g.10gb, 4 x 1g.20gb" in " ".join(command("sizes", A100).output.split())
    assert json_command("sizes", A100)[1]["migProfiles"] == list(PLACEMENTS)
    assert "MIG" not in command("sizes", T4).output


def test_on_aks_a_mixed_pool_is_refused_where_it_could_stop_the_autoscaler():
    pools = {"a": MIXED, "b": {"vmSize": CPU, **AUTOSCALED}}
    assert_only(findings(pools, "error"), "pools.a.mig", "scaling pools.b")
    assert "any pool of this cluster" in findings({"a": MIXED}, "error", existing=EXISTING)["pools.a.mig"]
    assert not findings(pools, "error", acknowledge=["mig-mixed-stops-autoscaler"])


@pytest.mark.parametrize(
    ("values", "key"),
    [
        ({"migManager": {"config": {"name": "mine"}}}, "migManager.config"),
        ({"devicePlugin": {"env": [{"name": "MIG_STRATEGY", "value": "single"}]}}, "devicePlugin.env"),
    ],
)
def test_values_that_would_undo_a_mixed_layout_are_refused_only_with_one(values, key):
    assert list(findings({"a": MIXED}, "error", operator={"values": values})) == [f"cluster.operator.values.{key}"]
    assert not findings({"a": MIXED | {"mig": "1g.10gb"}}, "error", operator={"values": values})


def test_a_self_managed_mixed_pool_starts_from_zero_and_counts_as_ready():
    pool = plan({"a": MIXED | AUTOSCALED | {"vmSize": H100}}, **vmss({})["gpupools:cluster"]).pools["a"]
    template = {key.rpartition("_resources_")[2]: value for key, value in pool.tags.items() if "nvidia.com_" in key}
    assert template.items() >= {"nvidia.com_gpu": "0", "nvidia.com_mig-1g.10gb": "16"}.items()
    assert "kubernetes.azure.com/accelerator" not in pool.labels
    assert pool.labels["accelerator"] == "nvidia"


def test_the_order_and_case_of_a_layout_do_not_rename_its_pool():
    retyped = MIXED | {"mig": {name.upper(): str(count) for name, count in reversed(BALANCED.items())}}
    for cluster in ({}, vmss({})["gpupools:cluster"]):
        first, second = (plan({"a": pool}, **cluster).pools["a"] for pool in (MIXED, retyped))
        assert (first.azure_name, first.labels) == (second.azure_name, second.labels)


def job(*limits, pods=1, namespace=None, **spec):
    containers = [{"name": f"c{n}", "image": "app", "resources": {"limits": each}} for n, each in enumerate(limits)]
    template = {"spec": {"containers": containers, "restartPolicy": "Never", **spec}}
    metadata = {"name": "run", "namespace": namespace}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": metadata,
        "spec": {"parallelism": pods, "template": template},
    }


def judged(folder, manifest, pools, **cluster):
    _, report = json_command("fit", write(folder, config(pools, **cluster)), "-", input=yaml.safe_dump(manifest))
    return report["workloads"][0]


@pytest.mark.parametrize(
    ("asked", "offered"),
    [("mig-1g.5gb", "1g.10gb"), ("mig-1g.20gb", "2g.20gb"), ("mig-3g.20gb", "3g.40gb"), ("gpu", "3g.40gb")],
)
def test_fit_says_which_slice_a_pod_needs_and_that_it_must_tolerate_the_taint(tmp_path, asked, offered):
    verdict = judged(tmp_path, job({f"nvidia.com/{asked}": 1}), {"lab": MIXED})
    (fix,) = verdict["fixes"]
    assert (verdict["fits"], fix["fits"]) == (False, True)
    assert f"ask for nvidia.com/mig-{offered} in place of nvidia.com/{asked}" in fix["text"]
    assert "add the toleration" in fix["text"]


def test_fit_offers_no_slice_that_is_too_small(tmp_path):
    (fix,) = judged(tmp_path, job({"nvidia.com/mig-4g.40gb": 1}), {"lab": MIXED})["fixes"]
    assert "add the pool" in fix["text"]


def test_the_job_that_fit_suggests_has_the_slices_that_the_pod_asked_for(tmp_path):
    manifest = job({"nvidia.com/mig-1g.10gb": 3}, tolerations=[TOLERATION])
    fix = judged(tmp_path, manifest, {"lab": MIXED | {"count": 2}})["fixes"][0]["text"]
    printed = command("job", tmp_path / "Pulumi.test.yaml", *fix.split("`")[1].split()[3:])
    assert printed.output.startswith("# 3 x 1 nvidia.com/mig-1g.10gb on pool lab")


def test_a_daemon_set_for_gpu_nodes_is_sent_to_a_mixed_pool_as_to_any_other(tmp_path):
    template = job({}, nodeSelector={"cloud.google.com/gke-accelerator": "x"})["spec"]["template"]
    del template["spec"]["restartPolicy"]
    manifest = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "a"}, "spec": {"template": template}}
    mixed, single = (
        judged(tmp_path, manifest, {"a": pool, "b": pool})["fixes"] for pool in (MIXED, MIXED | {"mig": "1g.10gb"})
    )
    assert mixed[0]["text"] == single[0]["text"]


def test_under_mps_a_container_gets_one_share_and_a_pod_may_have_several(tmp_path):
    one = {"nvidia.com/gpu": 1}
    assert judged(tmp_path, job(one, one), {"t4": MPS})["fits"]
    verdict = judged(tmp_path, job({"nvidia.com/gpu": 2}), {"t4": MPS})
    assert verdict["fits"] is False
    assert "run 2 pods of 1 GPU" in verdict["fixes"][0]["text"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("pods", [1, 2])
def test_under_mps_two_jobs_with_the_same_total_keep_their_own_verdicts(tmp_path, order, pods):
    jobs = [job(*[{"nvidia.com/gpu": 2 // containers}] * containers, pods=pods) for containers in (2, 1)]
    stack = write(tmp_path, config({"t4": MPS}))
    _, report = json_command("fit", stack, "-", input=yaml.safe_dump_all(jobs[::order]))
    assert [each["fits"] for each in report["workloads"]] == [True, False][::order]


@pytest.mark.parametrize(("profile", "most"), [("1g.10gb", 2), ("3g.40gb", 1)])
def test_a_quota_counts_whole_gpus_for_fit_and_job(tmp_path, profile, most):
    pools, queues = {"lab": MIXED | {"count": 3}}, {"team": {"gpus": {"lab": 1}}}
    for pods in (most, most + 1):
        manifest = job({f"nvidia.com/mig-{profile}": 1}, pods=pods, namespace="team", tolerations=[TOLERATION])
        verdict = judged(tmp_path, manifest, pools, queues=queues)
        printed = command("job", tmp_path / "Pulumi.test.yaml", "--gpus", pods, "--slice", profile, "--queue", "team")
        assert (verdict["fits"], printed.exit_code == 0) == (pods == most, pods == most)
    assert "set cluster.queues.team.gpus.lab: 2" in verdict["fixes"][0]["text"]
    assert "add up to 4" in findings(pools, "error", queues={"team": {"gpus": {"lab": 4}}}).popitem()[1]


def printed_pod(folder, pools, *options):
    status, report = json_command("job", write(folder, config(pools)), "--gpus", 1, *options)
    assert status == 0, report
    return next(each for each in report["items"] if each["kind"] == "Job")["spec"]["template"]["spec"]


@pytest.mark.parametrize(
    ("options", "pool", "resource"),
    [
        ((), "whole", "gpu"),
        (("--pool", "lab"), "lab", "mig-3g.40gb"),
        (("--slice", "2G.20GB"), "lab", "mig-2g.20gb"),
    ],
)
def test_job_takes_a_slice_only_when_asked(tmp_path, options, pool, resource):
    spec = printed_pod(tmp_path, {"lab": MIXED, "whole": {"vmSize": H100}}, *options)
    assert spec["nodeSelector"] == {"gpupools/pool": pool}
    assert spec["containers"][0]["resources"]["limits"] == {f"nvidia.com/{resource}": "1"}


def test_job_names_the_slices_that_there_are(tmp_path):
    result = command("job", write(tmp_path, config({"lab": MIXED})), "--gpus", 1, "--slice", "large")
    assert result.exit_code == 1
    assert "1g.10gb, 2g.20gb, 3g.40gb" in " ".join(result.output.split())


@pytest.mark.parametrize(("pool", "path"), [(MPS, "/dev/shm"), (MPS, "/data"), ({"vmSize": T4}, "/dev/shm")])
def test_fit_warns_of_a_mount_that_hides_the_memory_of_mps(tmp_path, pool, path):
    manifest = job({"nvidia.com/gpu": 1}, volumes=[{"name": "a", "emptyDir": {"medium": "Memory"}}])
    manifest["spec"]["template"]["spec"]["containers"][0]["volumeMounts"] = [{"name": "a", "mountPath": path}]
    printed = command("fit", write(tmp_path, config({"t4": pool})), "-", input=yaml.safe_dump(manifest))
    assert ("workload-hides-shared-memory" in printed.output) == (pool is MPS and path == "/dev/shm")


def test_job_leaves_shared_memory_to_mps(tmp_path):
    assert "/dev/shm" not in str(printed_pod(tmp_path, {"t4": MPS}))
