import pytest
import yaml

from tests.support import A100, CPU, H100, MI300X, T4
from tests.support.jobs import INFINIBAND_POOL, PrintedJob
from tests.support.plans import command
from tests.support.stacks import config, vmss, write

POOLS = {
    "cpu": {"vmSize": CPU},
    "amd": {"vmSize": MI300X},
    "a100": {"vmSize": A100, "count": 2},
    "t4": {"vmSize": T4, "count": 2},
    "spot": {"vmSize": T4, "count": 1, "spot": True},
    "four": {"vmSize": "NC64as_T4_v3", "minCount": 0, "maxCount": 3},
}


@pytest.fixture
def job(tmp_path):
    return lambda *arguments: command("job", write(tmp_path, config(POOLS)), *arguments)


def pod_of(result):
    *_, job = yaml.safe_load_all(result.stdout)
    return job["spec"].get("parallelism", 1), job["spec"]["template"]["spec"]


@pytest.mark.parametrize(
    ("arguments", "pool", "pods", "each"),
    [
        ([1], "spot", 1, "1"),
        ([2], "four", 1, "2"),
        ([3], "four", 1, "3"),
        ([6], "four", 2, "3"),
        ([2, "--pool", "a100"], "a100", 2, "1"),
    ],
)
def test_the_fewest_nodes_and_then_the_cheapest_pool(job, arguments, pool, pods, each):
    count, spec = pod_of(job("--gpus", *arguments))
    limits = spec["containers"][0]["resources"]["limits"]
    assert spec["nodeSelector"] == {"gpupools/pool": pool}
    assert count == pods
    assert limits == {"nvidia.com/gpu": each}


def test_torchrun_needs_no_flags(job):
    result = job("--gpus", 8, "--image", "app", "--name", "train", "--", "torchrun", "a'b\"$(reboot)", "--lr=1e3", "$$")
    _, service, *_ = yaml.safe_load_all(result.stdout)
    (container,) = pod_of(result)[1]["containers"]
    env = {each["name"]: each.get("value", each.get("valueFrom")) for each in container["env"]}
    assert [env[f"PET_{key}"] for key in ("NNODES", "NPROC_PER_NODE", "MASTER_ADDR")] == ["2", "4", "train-0.train"]
    assert "job-completion-index" in str(env["PET_NODE_RANK"])
    assert service["metadata"]["name"] == "train"
    assert service["spec"]["clusterIP"] == "None"
    assert container["args"] == ["torchrun", "a'b\"$(reboot)", "--lr=1e3", "$$$$"]
    assert {"name": "shm", "mountPath": "/dev/shm"} in container["volumeMounts"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([13], 1, "raise pools.four.maxCount to 4"),
        ([1, "--pool", "cpu"], 1, "cpu has no GPUs"),
        ([1, "--pool", "gone"], 2, "The pools are"),
        ([1, "--", "ls"], 2, "--image"),
        ([1, "--name", "A"], 2, "lower-case"),
        ([1, "--retries", -1], 2, "--retries"),
        ([0], 2, "--gpus"),
        ([1, "--namespace", "My_Team"], 2, "not a namespace's name"),
        ([1, "--queue", "vision"], 2, "Add it under cluster.queues"),
        ([1, "--mount", "data"], 2, "not CLAIM:PATH"),
        ([1, "--mount", "data:/data:ro"], 2, "not CLAIM:PATH"),
        ([1, "--mount", "/home/me:/data"], 2, "not a volume claim's name"),
        ([1, "--mount", "data:data"], 2, "not an absolute path"),
        ([1, "--mount", "data:/a\nb"], 2, "not an absolute path"),
        ([1, "--mount", "data://"], 2, "taken by the image"),
        ([1, "--mount", "data:/dev/shm/"], 2, "taken by shared memory"),
        ([1, "--mount", "data:/etc/gpupools/data"], 2, "the job's own files"),
        ([1, "--mount", "a:/data", "--mount", "b:/x/../data"], 2, "taken by the claim a"),
    ],
)
def test_a_refusal_prints_no_manifest(job, arguments, status, words):
    result = job("--gpus", *arguments)
    assert result.exit_code == status
    assert result.stdout == ""
    assert words in result.stderr


@pytest.mark.parametrize("provision", ["15m", "45m"])
def test_a_pod_that_starts_40_minutes_late_is_waited_for_until_after_kueue_has_acted(tmp_path, provision):
    settings = config(POOLS, autoscaler={"maxNodeProvisionTime": provision}, queues={"a": {"gpus": {"t4": 2}}})
    env = PrintedJob(write(tmp_path, settings), "--gpus", 2, "--queue", "a", "--image", "app", "--", "torchrun").env
    waits = [int(env["GPUPOOLS_WAIT_SECONDS"]), int(env["PET_RDZV_CONF"].removeprefix("timeout="))]
    assert min(waits) > (int(provision[:-1]) + 30) * 60 > 40 * 60


@pytest.mark.parametrize(
    ("arguments", "warns"), [([8, "--image", "app"], True), ([8, "--image", "app", "--", "a"], False), ([8], False)]
)
def test_several_pods_need_a_command_to_start_again_together(job, arguments, warns):
    result = job("--gpus", *arguments)
    assert result.exit_code == 0
    assert ("job-restarts-alone" in result.stderr) == warns


def test_only_aks_needs_a_budget(tmp_path):
    assert list(PrintedJob(write(tmp_path, vmss({"t4": {"vmSize": T4}})), "--gpus", 1).objects) == ["Job"]


def test_the_number_of_gpus_is_required(job):
    result = job()
    assert result.exit_code == 2
    assert "--gpus: is required" in result.stderr


SPOT_T4S = {"vmSize": T4, "minCount": 0, "maxCount": 8, "spot": True}


def test_one_node_of_four_beats_four_cheaper_nodes(tmp_path):
    pools = {"spot": SPOT_T4S, "t4": {"vmSize": T4, "count": 4}, "a100": {"vmSize": "NC96ads_A100_v4"}}
    assert PrintedJob(write(tmp_path, config(pools)), "--gpus", 4).pool == "a100"


def test_more_nodes_beat_fewer_spot_nodes(tmp_path):
    pools = {"spot": {**SPOT_T4S, "vmSize": "NC64as_T4_v3"}, "a100": {"vmSize": A100, "count": 8}}
    assert PrintedJob(write(tmp_path, config(pools)), "--gpus", 8).pool == "a100"


@pytest.mark.parametrize("pool", [SPOT_T4S, {**SPOT_T4S, "vmSize": A100, "mig": "1g.10gb"}], ids=["whole", "mig"])
def test_a_run_spreads_over_spot_nodes_only_when_asked(tmp_path, pool):
    stack = write(tmp_path, config({"spot": pool}))
    refused = command("job", stack, "--gpus", 4)
    assert refused.exit_code == 1
    assert "add --pool spot" in refused.stderr
    assert PrintedJob(stack, "--gpus", 4, "--pool", "spot").pods == 4


@pytest.mark.parametrize(("gpus", "pool"), [(8, "tcp"), (16, "ib")])
def test_infiniband_beats_the_price_only_across_nodes(tmp_path, gpus, pool):
    pools = {"tcp": {"vmSize": "ND96amsr_A100_v4", "count": 2}, "ib": INFINIBAND_POOL}
    assert PrintedJob(write(tmp_path, config(pools)), "--gpus", gpus).pool == pool


def test_every_object_is_in_the_namespace(tmp_path):
    printed = PrintedJob(write(tmp_path, config({"ib": INFINIBAND_POOL})), "--gpus", 16, "--namespace", "lab")
    namespaces = {kind: each["metadata"]["namespace"] for kind, each in printed.objects.items()}
    assert namespaces == {"ConfigMap": "lab", "Service": "lab", "PodDisruptionBudget": "lab", "Job": "lab"}


def test_claims_are_mounted_and_each_is_one_volume(tmp_path):
    mounts = ["--mount", "data.v2:/data/", "--mount", "out:/scratch", "--mount", "data.v2:/again"]
    printed = PrintedJob(write(tmp_path, config(POOLS)), "--gpus", 1, *mounts)
    sources = {path: source.get("persistentVolumeClaim") for path, source in printed.mounted.items()}
    data = {"claimName": "data.v2"}
    assert sources == {"/dev/shm": None, "/data": data, "/again": data, "/scratch": {"claimName": "out"}}
    assert len(printed.pod["volumes"]) == 3


NVME_POOLS = {"fast": {"vmSize": H100, "localNvme": True}}


def test_scratch_on_aks_is_a_claim_for_the_pods_share_of_the_disks(tmp_path):
    stack = write(tmp_path, config(NVME_POOLS))
    claims = [PrintedJob(stack, "--gpus", gpus).mounted["/scratch"]["ephemeral"] for gpus in (2, 8)]
    quarter, whole = (
        int(each["volumeClaimTemplate"]["spec"]["resources"]["requests"]["storage"][:-2]) for each in claims
    )
    assert quarter == whole // 4
    assert 10_000 < whole < 28_610 / 2  # leaves room for a finished run's


def test_scratch_on_scale_sets_is_under_the_kubelet(tmp_path):
    assert PrintedJob(write(tmp_path, vmss(NVME_POOLS)), "--gpus", 8).mounted["/scratch"].keys() == {"emptyDir"}


def test_a_claim_cannot_hide_the_scratch_space(tmp_path):
    result = command("job", write(tmp_path, config(NVME_POOLS)), "--gpus", 1, "--mount", "data:/scratch")
    assert result.exit_code == 2
    assert "taken by the local disks of fast" in result.stderr


@pytest.mark.parametrize("arguments", [[], ["--pool", "cpu"]])
def test_a_job_for_a_stack_without_gpus_does_not_fit(tmp_path, arguments):
    result = command("job", write(tmp_path, config({"cpu": POOLS["cpu"]})), "--gpus", 1, "--json", *arguments)
    assert '"job-does-not-fit"' in result.stdout
