"""The typed settings, as a user's program and its type checker see them."""

import re
import subprocess
import sys

import pulumi
import pytest

import gpupools
from gpupools import ClusterSettings, PoolSettings, SettingsError
from gpupools.config.parse import parse_settings
from scripts.arguments import all_models

T4 = "Standard_NC4as_T4_v3"
USERS_FILE = """\
import pulumi

from gpupools import AccessSettings, ClusterSettings, GpuCluster, LinuxOsConfig, PoolSettings, Sysctls, Taint
from gpupools import Nonsense  # wrong
from gpupools.config.cluster import NetworkSettings

later: pulumi.Output[str] = pulumi.Output.concat("any")
labels: dict[str, str] = {"team": "research"}
pool = PoolSettings(
    vm_size="Standard_NC4as_T4_v3",
    zones=["1"],
    taints=["a=b:NoSchedule", Taint(key="c", effect="NoExecute")],
    labels=labels,
    tags={"a": later, "b": "c"},
    custom_data=None,
    linux_os_config=LinuxOsConfig(sysctls=Sysctls(vm_max_map_count=70000)),
)
settings = ClusterSettings(
    kubernetes_version="1.36",
    network=NetworkSettings(subnet_id=later),
    access=AccessSettings(admin_groups=[later]),
    system={"count": 3},
    existing=later,
    registries=[later],
    tags=labels,
)
cluster = GpuCluster("ml", location="eastus2", cluster=settings, pools={"t4": pool})
pulumi.ResourceOptions(depends_on=cluster.pool_ready["t4"])
PoolSettings(vm_size="any", min_cuont=1)  # wrong
PoolSettings(count=1)  # wrong
PoolSettings(vm_size="any", gpu_stack="operater")  # wrong
PoolSettings(vm_size="any", subnet_id=later)  # wrong
Sysctls(vm_max_map_cuont=1)  # wrong
print(pool.vm_sise)  # wrong
print(cluster.oidc_isuer_url)  # wrong
"""


@pytest.mark.slow
@pytest.mark.parametrize("checker", [["mypy"], ["pyright", "--pythonpath", sys.executable]], ids=["mypy", "pyright"])
def test_a_type_checker_finds_the_mistakes_and_nothing_else(checker, tmp_path, monkeypatch):
    monkeypatch.setenv("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1")  # or it asks PyPI for its latest version
    (tmp_path / "user.py").write_text(USERS_FILE)
    # Without our own configuration, and without the providers' SDKs, which take mypy minutes to read.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\n[mypy-pulumi_azure_native.*,pulumi_kubernetes.*]\nfollow_imports = skip\n"
    )
    command = [sys.executable, "-m", *checker, "user.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    refused = {int(line) for line in re.findall(r"user\.py:(\d+)\S* (?:- )?error", printed.stdout)}
    wrong = {number for number, line in enumerate(USERS_FILE.splitlines(), 1) if line.endswith("# wrong")}
    assert refused == wrong, printed.stdout + printed.stderr


@pytest.mark.parametrize("model", dict.fromkeys(all_models(ClusterSettings, PoolSettings)))
def test_every_settings_class_is_exported(model):
    assert getattr(gpupools, model.__name__) is model
    assert model.__name__ in dir(gpupools)


def test_the_settings_load_without_pulumi():
    program = "import sys; from gpupools import SettingsError, Taint; sys.exit('pulumi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_bad_settings_raise_every_finding():
    with pytest.raises(SettingsError) as refusal:
        PoolSettings(vm_size=T4, min_count=-1, upgrade={"max_surg": 1})
    assert {finding.path: finding.message for finding in refusal.value.findings} == {
        "PoolSettings.minCount": "-1 is out of range. Write a number that is at least 0.",
        "PoolSettings.upgrade.max_surg": 'unknown key. Did you mean "maxSurge"?',
    }


@pytest.mark.parametrize("caught", [ValueError, pulumi.RunError])
def test_the_error_names_the_users_line(caught):
    with pytest.raises(caught, match=r"test_typed_settings\.py:\d+: PoolSettings.vmSize: is required"):
        PoolSettings()


def test_none_leaves_a_setting_unset():
    assert PoolSettings(vm_size=T4, custom_data=None, gpu_taint=None).stated() == {"vmSize"}


def test_dict_reads_a_settings_object():
    assert dict(PoolSettings(vm_size=T4))["vm_size"] == T4


@pytest.mark.parametrize("value", [1, None])
def test_a_stack_file_takes_no_snake_case(value):
    sections = {"cluster": {"kubernetesVersion": "1.36"}, "pools": {"t4": {"vmSize": T4, "max_pods": value}}}
    assert [finding.path for finding in parse_settings("eastus2", sections).findings] == ["pools.t4.max_pods"]
