"""What `check`, `job` and `fit` say of AMD pools."""

import pytest
import yaml

from tests.cluster.staging import owner, pod
from tests.support import CPU, MI300X, T4
from tests.support.jobs import PrintedJob
from tests.support.plans import command, json_command, reviewed
from tests.support.stacks import config, vmss, write

V710, V620 = "Standard_NV24ads_V710_v5", "Standard_NG32ads_V620_v1"
SERVED = {"vmSize": MI300X, "gpuStack": "device-plugin", "rdma": True}
FROM_ZERO = {"rdma": False, "minCount": 0, "maxCount": 2}


def found(settings):
    return {each.id: each for each in reviewed(settings).findings}


@pytest.mark.parametrize(
    ("stack", "changes", "finding", "key", "words"),
    [
        (vmss, {"vmSize": V620}, "amd-no-linux-driver", "gpuStack", "no Linux driver for the V620"),
        (config, {"vmSize": V620}, "amd-no-linux-driver", "gpuStack", "no Linux driver"),
        (vmss, {"vmSize": "Standard_NV8as_v4"}, "amd-no-linux-driver", "gpuStack", "MI25"),
        (config, {"vmSize": V710}, "amd-size-not-on-aks", "gpuStack", "kind vmss"),
        (config, {"gpuStack": "operator"}, "needs-nvidia", "gpuStack", "Write device-plugin"),
        (config, {"mig": "1g.10gb"}, "needs-nvidia", "mig", "cannot share or partition"),
        (vmss, {"timeSlicing": 2}, "needs-nvidia", "timeSlicing", "cannot share"),
        (vmss, {"driverVersion": 580}, "needs-nvidia", "driverVersion", '"31.40.1"'),
        (vmss, {"vmSize": T4, "driverVersion": "31.50"}, "needs-amd", "driverVersion", "AMD's driver"),
        (config, {"gpuStack": "none", "driverVersion": "31.50"}, "driver-version-unused", "driverVersion", "nothing"),
        (config, {"osSku": "AzureLinux"}, "os-sku-for-gpu", "osSku", "only on Ubuntu"),
        (config, {"osDiskSizeGb": 63}, "amd-disk-size", "osDiskSizeGb", "64 or more"),
        (
            config,
            {"tags": {"EnableManagedGPUExperience": "true"}},
            "managed-gpu-tag",
            "tags.EnableManagedGPUExperience",
            "AMD GPUs",
        ),
        (
            vmss,
            {"gridDriver": {"url": "https://a.example/b.run", "sha256": "0" * 64}},
            "grid-driver-unused",
            "gridDriver",
            "(GRID) driver",
        ),
    ],
)
def test_what_cannot_work_is_refused_with_its_reason(stack, changes, finding, key, words):
    result = reviewed(stack({"g": SERVED | {"rdma": False} | changes}))
    (refusal,) = [each for each in result.findings if each.severity == "error"]
    assert refusal.id == finding
    assert refusal.path == f"pools.g.{key}"
    assert words in refusal.message


@pytest.mark.parametrize(
    ("stack", "changes"),
    [
        (config, {}),
        (vmss, {"driverVersion": "31.50", "localNvme": True}),
        (vmss, FROM_ZERO | {"vmSize": V710, "osDiskSizeGb": 64}),
        (config, {"vmSize": V710, "rdma": False, "hardware": {"aksSupported": "yes"}}),
        (vmss, {"vmSize": "Standard_ND99isr_v9", "hardware": {"vendor": "amd", "gpus": 8}}),
    ],
)
def test_a_pool_that_can_be_served_has_no_finding(stack, changes):
    assert found(stack({"g": SERVED | changes})) == {}


@pytest.mark.parametrize(
    ("stack", "size", "words"),
    [(config, V710, "kind vmss"), (vmss, V620, "no Linux driver")],
)
def test_a_pool_that_cannot_be_served_is_told_what_would_work(stack, size, words):
    warning = found(stack({"g": {"vmSize": size}}))["amd-software"]
    assert warning.severity == "warning"
    assert words in warning.message


def test_aks_without_gpu_software_leaves_the_driver_to_the_user():
    assert "installGpuSoftware" in found(config({"g": SERVED}, installGpuSoftware=False))["amd-software"].message
    assert found(vmss({"g": SERVED}, installGpuSoftware=False)) == {}


def test_only_aks_is_in_doubt_about_starting_from_zero():
    assert "amd-from-zero" in found(config({"g": SERVED | FROM_ZERO}))
    assert "amd-from-zero" not in found(vmss({"g": SERVED | FROM_ZERO}))


def test_an_unquoted_version_that_would_lose_its_zero_is_refused(tmp_path):
    path = write(tmp_path, config({"g": SERVED | {"driverVersion": "VERSION"}}))
    path.write_text(path.read_text().replace("VERSION", "31.50"))
    result = command("check", path)
    assert result.exit_code == 1
    assert "quot" in result.output


@pytest.mark.parametrize(("stack", "name", "pinned"), [(config, "anjui", "b6tzg"), (vmss, "aiyhf", "b3d6h")])
def test_the_pools_name_is_a_stored_format(stack, name, pinned):
    pool = {"vmSize": MI300X, "gpuStack": "device-plugin"}
    pools = reviewed(stack({"a": pool, "b": pool | {"driverVersion": "31.50"}})).plan.pools
    assert [each.azure_name for each in pools.values()] == [name, pinned]


def test_the_default_job_is_amds_smoke_test(tmp_path):
    printed = PrintedJob(write(tmp_path, config({"amd": SERVED})), "--gpus", 2)
    assert printed.container["resources"]["limits"] == {"amd.com/gpu": "2", "rdma/ib": "1"}
    assert "hipcc" in printed.container["command"][-1]


def test_a_job_goes_to_amd_beside_nvidia_only_when_its_pool_is_named(tmp_path):
    stack = write(tmp_path, config({"amd": SERVED, "t4": {"vmSize": T4, "count": 8}}))
    assert PrintedJob(stack, "--gpus", 8, "--image", "app").pool == "t4"
    assert PrintedJob(stack, "--gpus", 8, "--image", "app", "--pool", "amd").pool == "amd"


@pytest.mark.parametrize(
    ("flags", "is_offered"), [(("--gpus", 8), True), (("--gpus", 16), False), (("--gpus", 8, "--pool", "t4"), False)]
)
def test_a_job_too_large_for_nvidia_is_told_of_an_amd_pool_that_holds_it(tmp_path, flags, is_offered):
    result = command("job", write(tmp_path, config({"amd": SERVED, "t4": {"vmSize": T4}})), *flags)
    assert result.exit_code == 1
    assert ("--pool amd" in " ".join(result.stderr.split())) == is_offered


def test_a_job_does_not_choose_a_pool_without_software(tmp_path):
    result = command("job", write(tmp_path, config({"amd": {"vmSize": MI300X, "gpuStack": "none"}})), "--gpus", 1)
    assert result.exit_code == 1
    assert "no AMD pool with its software" in result.stderr


def test_there_is_no_smoke_test_for_a_gpu_without_a_linux_driver(tmp_path):
    result = command("job", write(tmp_path, vmss({"amd": {"vmSize": V620}})), "--gpus", 1, "--pool", "amd")
    assert result.exit_code == 2
    assert "no Linux driver" in result.stderr


def test_the_network_test_runs_on_rccl_and_waits_in_a_queue(tmp_path):
    stack = write(tmp_path, config({"amd": SERVED | {"count": 2}}, queues={"lab": {"gpus": {"amd": 16}}}))
    printed = PrintedJob(stack, "--test", "nccl", "--queue", "lab")
    assert printed.container["image"].startswith("docker.io/rocm/pytorch:")
    assert printed.container["resources"]["limits"] == {"amd.com/gpu": "8", "rdma/ib": "1"}
    assert printed.env["RCCL_MSCCL_ENABLE"] == "0"
    assert printed.job["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "lab"
    assert "nvidia" not in str(printed.job).lower()


@pytest.fixture
def fit(tmp_path):
    def run(settings, manifest):
        return json_command("fit", write(tmp_path, settings), "-", input=yaml.safe_dump(manifest))[1]

    return run


def asking(resource, **spec):
    return pod("p", containers=[{"name": "c", "image": "i", "resources": {"limits": {resource: 1}}}], **spec)


def fix_in(result):
    return result["workloads"][0]["fixes"][0]


@pytest.mark.parametrize(("stack", "least"), [(config, 1), (vmss, 0)])
def test_the_pool_that_fit_proposes_can_start(fit, stack, least):
    (added,) = fix_in(fit(stack({"t4": {"vmSize": T4}}), asking("amd.com/gpu")))["edits"]
    assert added["value"] == {"vmSize": MI300X, "minCount": least, "maxCount": 1}


def test_a_pod_for_nvidia_is_never_told_to_ask_for_amd(fit):
    fix = fix_in(fit(config({"amd": SERVED}), asking("nvidia.com/gpu")))
    assert "add the pool" in fix["text"]
    assert "amd" not in fix["text"]


def test_a_partitions_name_is_corrected_to_the_same_makers_resource(fit):
    fix = fix_in(fit(config({"amd": SERVED, "t4": {"vmSize": T4}}), asking("amd.com/cpx_nps4")))
    assert "ask for amd.com/gpu in place of amd.com/cpx_nps4" in fix["text"]


def test_a_daemon_set_for_amd_nodes_is_sent_to_all_of_them(fit):
    pools = {"cpu": {"vmSize": CPU}, "t4": {"vmSize": T4}, "a": SERVED, "b": SERVED}
    exporter = owner("DaemonSet", pod("p", nodeSelector={"feature.node.kubernetes.io/amd-gpu": "true"}))
    assert "select kubernetes.azure.com/accelerator: amd" in fix_in(fit(vmss(pools), exporter))["text"]


@pytest.mark.parametrize(
    ("stack", "selector", "warns"),
    [
        (config, {}, False),
        (config, {"kubernetes.azure.com/accelerator": "amd"}, True),
        (vmss, {"kubernetes.azure.com/accelerator": "amd"}, False),
    ],
)
def test_only_a_label_that_the_autoscaler_cannot_predict_keeps_the_pool_asleep(fit, stack, selector, warns):
    result = fit(stack({"amd": SERVED | FROM_ZERO}), asking("amd.com/gpu", nodeSelector=selector))
    assert result["workloads"][0]["pools"] == ["amd"]
    assert ("stay Pending while amd has no nodes" in str(result)) == warns


@pytest.mark.parametrize("stack", [config, vmss])
@pytest.mark.parametrize(
    ("cluster", "software"),
    [
        ({}, "device-plugin"),
        ({"gpuStack": "operator"}, "device-plugin"),
        ({"gpuStack": "none"}, None),
        ({"installGpuSoftware": False}, None),
    ],
)
def test_a_pool_gets_its_software_unasked(stack, cluster, software):
    result = reviewed(stack({"g": {"vmSize": MI300X}}, **cluster))
    assert (result.plan.pools["g"].gpu_software, result.findings) == (software, [])
