"""Findings' IDs, and `cluster.acknowledge` in the commands."""

import re
import tomllib
from pathlib import Path

import pytest

from gpupools.rules.warning_ids import DATE_ERRORS, WARNINGS
from tests.support import ROOT, T4, finding_ids
from tests.support.plans import command, json_command
from tests.support.stacks import config, vmss, write

AMD = {"g": {"vmSize": "Standard_NV24ads_V710_v5"}, "t": {"vmSize": T4, "priority": 1}}


def ids(*arguments):
    return [each["id"] for each in json_command(*arguments)[1]["findings"]]


def test_ids_are_a_released_format():
    pinned = set(Path(__file__).with_name("finding_ids.txt").read_text().split())
    made = {name for name, _, _ in finding_ids.made()}
    assert pinned - made == set(), "users' stack files and scripts name these"
    assert made - pinned == set(), "add these to finding_ids.txt"


def test_ids_are_in_kebab_case():
    assert [name for name, _, _ in finding_ids.made() if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)] == []


def test_every_warning_about_a_stack_can_be_acknowledged():
    elsewhere = (
        "reports/doctor/",
        "cli/fit.py",
        "azure/retry_hook.py",
        "azure/user_outputs.py",
    )
    elsewhere += ("importing/", "scaffold/", "cli/job.py")
    made = {name for name, level, file in finding_ids.made() if level == "warning" and not file.startswith(elsewhere)}
    assert made == WARNINGS.keys(), "see rules/warning_ids.py"


def test_every_date_error_can_be_acknowledged():
    made = {name for name, level, file in finding_ids.made() if level == "error" and file == "rules/dates.py"}
    assert made == DATE_ERRORS.keys()


def test_the_program_warns_only_with_findings():
    warners = [path.name for path in finding_ids.PACKAGE.rglob("*.py") if "pulumi.log.warn" in path.read_text()]
    assert warners == ["log.py"]


def test_text_shows_the_id(tmp_path):
    assert re.search(r"warning: .*AMD GPUs.* \[amd-software\]\n", command("check", write(tmp_path, config(AMD))).stdout)


@pytest.mark.parametrize("before", [["check"], ["preview"], ["diff", "/dev/null"]], ids=lambda each: each[0])
def test_only_the_acknowledged_warning_is_left_out(tmp_path, before):
    everything = ids(*before, write(tmp_path, config(AMD)))
    assert {"amd-software", "setting-unused"} <= set(everything)
    everything.remove("amd-software")
    assert ids(*before, write(tmp_path, config(AMD, acknowledge=["amd-software"]))) == everything


def test_a_warning_of_the_diff_itself_can_be_acknowledged(tmp_path):
    old = write(tmp_path, vmss({}, kubernetesVersion="1.35"), "old")
    assert ids("diff", old, write(tmp_path, vmss({}))) == ["control-plane-upgrade"]
    assert ids("diff", old, write(tmp_path, vmss({}, acknowledge=["control-plane-upgrade"]))) == []


@pytest.mark.parametrize(("mode", "left"), [("warn", []), ("error", ["workload-does-not-fit"])])
def test_a_workload_can_be_acknowledged_only_as_a_warning(tmp_path, mode, left):
    (tmp_path / "Pulumi.yaml").touch()
    (tmp_path / "pod.yml").write_text(
        "kind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}"
    )
    stack = config({}, workloadCheck=mode, acknowledge=["workload-does-not-fit"]) | {"gpupools:workloads": ["pod.yml"]}
    assert ids("check", write(tmp_path, stack)) == left


def test_a_misspelt_id_gets_its_near_miss(tmp_path):
    status, result = json_command("check", write(tmp_path, config({}, acknowledge=["amd-sofware"])))
    (finding,) = result["findings"]
    assert status == 0
    assert finding["path"] == "cluster.acknowledge[0]"
    assert 'Did you mean "amd-software"?' in finding["message"]


@pytest.mark.parametrize("former", ["adopted-pool-failed", "infiniband-needs-rdma"])
def test_a_former_id_is_not_taken_for_a_misspelling_of_another(tmp_path, former):
    (finding,) = json_command("check", write(tmp_path, config({}, acknowledge=[former])))[1]["findings"]
    assert "Remove it" in finding["message"]


def test_an_error_cannot_be_acknowledged(tmp_path):
    stack = config({"g": {"vmSize": T4, "spotMaxPrice": 1}}, acknowledge=["spot-price-unused"])
    assert sorted(ids("check", write(tmp_path, stack))) == ["spot-price-unused", "unknown-acknowledgement"]


def test_version():
    result = command("--version")
    assert result.exit_code == 0
    assert result.stdout == f"gpupools {tomllib.loads((ROOT / 'pyproject.toml').read_text())['project']['version']}\n"
