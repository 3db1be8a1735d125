import os
import shlex
import subprocess

import pytest
import yaml

from tests.support import ROOT
from tests.support.packaging import git
from tests.support.plans import command
from tests.support.tools import conda_tool, run

WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


def actionlint(*paths, root=ROOT):
    arguments = [conda_tool("actionlint"), "-shellcheck", conda_tool("shellcheck"), *paths]
    return subprocess.run(arguments, cwd=root, capture_output=True, text=True)


def test_actionlint_is_content(tmp_path):
    result = actionlint(*WORKFLOWS)
    assert result.returncode == 0
    assert result.stdout == ""
    (tmp_path / "bad.yml").write_text(WORKFLOWS[0].read_text().replace("runs-on", "run-on"))
    assert actionlint(tmp_path / "bad.yml").returncode == 1


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)
def test_nothing_is_interpolated_into_a_shell_and_the_cloud_needs_an_environment(path):
    for job in yaml.safe_load(path.read_text())["jobs"].values():
        assert not any("${{" in step.get("run", "") for step in job["steps"])
        assert ("id-token" in job.get("permissions", {})) == ("environment" in job)


@pytest.mark.parametrize("folder", [".", "teams/ml: #1 'é'"])
def test_a_new_projects_workflows_pass_and_work_in_its_folder(tmp_path, folder):
    git(tmp_path, "init")
    assert command("init", tmp_path / folder).exit_code == 0
    (tmp_path / folder / ".github").rename(tmp_path / ".github")
    result = actionlint(root=tmp_path)
    assert (result.returncode, result.stdout) == (0, "")
    action = yaml.safe_load((tmp_path / ".github/actions/gpupools/action.yml").read_text())
    assert [step["working-directory"] for step in action["runs"]["steps"] if "venv" in step.get("run", "")] == [folder]
    for name in ("pull-request", "up", "drift"):
        workflow = yaml.safe_load((tmp_path / f".github/workflows/gpupools-{name}.yml").read_text())
        assert workflow["defaults"]["run"]["working-directory"] == folder


def test_a_pull_requests_code_runs_without_rights_and_its_comment_without_code():
    asked, comment = (
        yaml.safe_load((ROOT / f".github/workflows/gpupools-{name}.yml").read_text())
        for name in ("pull-request", "comment")
    )
    assert asked[True] == "pull_request"  # YAML reads the key `on` as true
    assert asked["permissions"] == {"contents": "read"}
    assert "permissions" not in asked["jobs"]["describe"]
    assert comment[True]["workflow_run"]["workflows"] == [asked["name"]]
    assert not any("uses" in step for step in comment["jobs"]["comment"]["steps"])


def selected_by(*targets):
    """Each tier that these arguments of make run, with the value of pytest's -m if there is one."""
    dry_run = ["make", "--dry-run", "--assume-old=venv/.installed-dev", *targets]
    words = shlex.split(run(*dry_run, cwd=ROOT, env={"PATH": os.environ["PATH"]}))
    marks = words[words.index("-m") + 1] if "-m" in words else None
    return {(word.removeprefix("tests/"), marks) for word in words if word.startswith("tests/")}


def test_ci_runs_the_slow_tests_too_and_a_named_tier_runs_whole():
    lines = [line.split() for line in (ROOT / ".ci/run").read_text().splitlines() if line.startswith("make test")]
    halves = {(tier, marks) for tier in ("unit", "program", "cluster") for marks in ("slow", "not slow")}
    assert {each for line in lines for each in selected_by(*line[1:])} == halves | {("engine", None)}
    assert selected_by("test", "TIER=cluster") == {("cluster", None)}


def test_github_runs_every_tier():
    job = yaml.safe_load((ROOT / ".github/workflows/tests.yml").read_text())["jobs"]["test"]
    tiers = {path.relative_to(ROOT).parts[1] for path in ROOT.glob("tests/**/test_*.py")}
    assert set(job["strategy"]["matrix"]["tier"]) == tiers - {"boot", "boot_long"}  # which emulate whole machines
