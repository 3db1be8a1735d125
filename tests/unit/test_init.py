"""`gpupools init`. tests/engine/test_own_project.py takes its project through the real engine."""

import json
import re
from importlib import metadata
from pathlib import Path

import jsonschema
import pytest
import yaml
from packaging.requirements import Requirement

from gpupools import catalog
from tests.support import ROOT
from tests.support.live_clusters import from_az, live_pool
from tests.support.packaging import git
from tests.support.plans import command, json_command

GIT = "git+https://example.com/org/gpupools"
WHEEL = "https://example.com/gpupools-1-py3-none-any.whl"
PINNED = f"{GIT}@abc123"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(folder="new", *flags):
    status, result = json_command("init", folder, "--source", PINNED, *flags)
    return status, [finding["id"] for finding in result["findings"]]


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def cluster_of(stack, folder="new"):
    return yaml.safe_load(Path(folder, f"stacks/Pulumi.{stack}.yaml").read_text())["config"]["gpupools:cluster"]


def written_url():
    (line,) = (line for line in Path("new/requirements.txt").read_text().splitlines() if line.startswith("gpupools"))
    assert Requirement(line).extras == {"azure"}
    return Requirement(line).url


def installed_from(monkeypatch, record):
    real = metadata.PathDistribution.read_text
    monkeypatch.setattr(
        metadata.PathDistribution,
        "read_text",
        lambda self, name: record and json.dumps(record) if name == "direct_url.json" else real(self, name),
    )


@pytest.mark.parametrize("has_zones", [True, False, None])
def test_both_stacks_pass_check_and_the_schema(monkeypatch, has_zones):
    region = next(name for name, zones in catalog.regions().items() if zones is has_zones)
    assert init("new", "--location", region.upper()) == (0, [])
    assert bool(cluster_of("prod")["system"]["zones"]) == bool(has_zones)
    monkeypatch.chdir("new")
    for stack in ("dev", "prod"):
        assert json_command("check", stack)[1]["findings"] == []
        text = Path(f"stacks/Pulumi.{stack}.yaml").read_text()
        schema = Path("stacks", re.search(r"\$schema=(.*)", text)[1])
        jsonschema.validate(yaml.safe_load(text), json.loads(schema.read_text()))


def test_prod_can_be_reached_and_is_protected_and_is_never_reimaged():
    init()
    cluster = cluster_of("prod")
    assert "authorizedIpRanges" not in cluster["access"], "with an example's range, `up` would bill and then fail"
    assert "protect" not in cluster
    assert cluster["nodeOsUpgradeChannel"] == "Unmanaged"
    assert cluster["system"]["dedicated"]


def test_an_imported_stack_gains_no_pool_from_the_project(monkeypatch):
    init()
    monkeypatch.chdir("new")
    imported = command("import", "-", input=json.dumps(from_az(live_pool("theirs"))))
    Path("stacks/Pulumi.live.yaml").write_text(imported.stdout)
    assert list(json_command("check", "live")[1]["pools"]) == ["theirs"]


def test_the_project_file_keeps_the_guards_of_ours():
    init()
    ours, theirs = (yaml.safe_load((folder / "Pulumi.yaml").read_text()) for folder in (ROOT, Path("new")))
    assert theirs["requiredPulumiVersion"] == ours["requiredPulumiVersion"]
    assert ours["config"].items() <= theirs["config"].items()


def test_two_teams_with_the_same_folder_name_get_different_clusters():
    init("a/infra")
    init("b/infra")
    assert len({cluster_of(stack, f"{team}/infra")["name"] for team in "ab" for stack in ("dev", "prod")}) == 4


@pytest.mark.parametrize(
    "folder", ["My Infra", "日本", "2024", "null", "a: b #c", "x" * 23 + "_" * 99 + "y", "./-a", "."]
)
def test_any_folder_name_makes_a_valid_project(monkeypatch, folder):
    assert init(folder) == (0, [])
    monkeypatch.chdir(folder)
    assert re.fullmatch(r"[a-z][a-z0-9-]{5,30}", yaml.safe_load(Path("Pulumi.yaml").read_text())["name"])
    assert json_command("check", "prod")[1]["findings"] == []


def test_git_ignores_a_saved_kubeconfig_but_no_module_of_that_name():
    init()
    git("new", "init")
    assert git("new", "check-ignore", "kubeconfig", "kubeconfig.yaml", "kubeconfig.py").split() == [
        "kubeconfig",
        "kubeconfig.yaml",
    ]


def test_json_lists_what_was_written():
    result = json_command("init", "new", "--source", PINNED)[1]
    assert {Path("new", name) for name in result["files"]} == {path for path, data in everything().items() if data}


@pytest.mark.parametrize(("ignored", "ids"), [("*.o\n", ["gitignore-kept"]), (None, [])])
def test_an_existing_repository_keeps_its_files(ignored, ids):
    Path(".github/workflows").mkdir(parents=True)
    Path(".git").mkdir()
    for name in ("README.md", ".github/workflows/pull-request.yml"):
        Path(name).write_text("theirs")
    Path(".gitignore").write_text(ignored or "\ufeff/venv\r\n__pycache__/\r\n.pytest_cache\r\nkubeconfig*")
    before = everything()
    assert init(".") == (0, ids)
    assert before.items() < everything().items()


def test_a_subfolder_of_a_repository_is_told_to_move_its_workflows():
    Path(".git").touch()  # as in a worktree
    assert init("teams/ml") == (0, ["workflows-not-at-root"])


@pytest.mark.parametrize(
    ("obstacle", "finding"),
    [
        ("requirements.txt", "files-exist"),
        ("Pulumi.json", "files-exist"),
        ("stacks", "cannot-write"),
        (".github", "cannot-write"),
    ],
)
@pytest.mark.parametrize("make", [Path.touch, lambda path: path.symlink_to("nowhere")], ids=["file", "broken link"])
def test_nothing_is_written_unless_everything_is(obstacle, finding, make):
    make(Path(obstacle))
    before = everything()
    assert init(".") == (1, [finding])
    assert everything() == before


def test_folders_made_on_the_way_to_a_failure_are_removed():
    assert init(f"a/b/{'c' * 300}") == (1, ["cannot-write"])
    assert everything() == {}


@pytest.mark.parametrize(
    ("record", "url", "ids"),
    [
        ({"url": GIT[4:], "vcs_info": {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}}, PINNED, []),
        (
            {"url": "ssh://git@example.com/a", "vcs_info": {"vcs": "git", "commit_id": "abc"}, "subdirectory": "b"},
            "git+ssh://git@example.com/a@abc#subdirectory=b",
            [],
        ),
        ({"url": WHEEL, "archive_info": {"hashes": {"sha256": "ff"}}}, f"{WHEEL}#sha256=ff", []),
        ({"url": f"{WHEEL}?sig=hush", "archive_info": {}}, WHEEL, ["source-credentials"]),
        ({"url": "file:///my%20clone", "dir_info": {}}, "file:///my%20clone", ["source-local"]),
        ({"url": "file:///clone", "dir_info": {"editable": True}}, "file:///clone", ["source-local"]),
    ],
)
def test_the_requirement_names_where_this_copy_came_from(monkeypatch, record, url, ids):
    installed_from(monkeypatch, record)
    assert [finding["id"] for finding in json_command("init", "new")[1]["findings"]] == ids
    assert written_url() == url


def test_an_unknown_origin_asks_for_a_source(monkeypatch):
    installed_from(monkeypatch, None)
    result = command("init", "new")
    assert result.exit_code == 2
    assert "--source: is needed" in result.output
    assert everything() == {}


@pytest.mark.parametrize(
    ("source", "url", "ids"),
    [
        (f" gpupools @ {PINNED}\n", PINNED, []),
        (f"GPUpools[azure]@{WHEEL}", WHEEL, []),
        (GIT, GIT, ["source-unpinned"]),
        (PINNED.replace("//", "//${TOKEN}@"), PINNED.replace("//", "//${TOKEN}@"), []),
        (PINNED.replace("//", "//me:${TOKEN}@"), PINNED.replace("//", "//me:${TOKEN}@"), []),
        (PINNED.replace("//", "//hush@"), PINNED, ["source-credentials"]),
        (PINNED.replace("//", "//me:hush@hush@"), PINNED, ["source-credentials"]),
        ("git+ssh://git:hush@example.com/a@b", "git+ssh://git@example.com/a@b", ["source-credentials"]),
        (str(ROOT), ROOT.resolve().as_uri(), ["source-local"]),
    ],
)
def test_a_source_is_written_as_a_url_without_credentials(source, url, ids):
    result = json_command("init", "new", "--source", source)[1]
    assert [finding["id"] for finding in result["findings"]] == ids
    assert written_url() == url
    assert "hush" not in f"{result}{everything()}"


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--location", "swedencentrl", 'Did you mean "swedencentral"'),
        ("--location", "", "not a known Azure region"),
        *(("--source", name, "PyPI") for name in ("gpupools", "GPUPools[azure]", "gpupools==0.2.0", "gpupools >= 0")),
        *(("--source", name, "neither a URL") for name in ("", "other", "a.whl", ".", "git@example.com:a/gpupools")),
        ("--source", "https://hush@example.com/org/gpupools", "neither a git repository nor a package"),
        ("--source", "git+https://me:hush/hush@example.com/a", "not a URL that pip can"),
        ("--source", f"{PINNED}\ngpupools", "not a URL that pip can"),
        ("--source", f"gpupools --index-url {WHEEL}", "not a URL that pip can"),
        ("--source", f"other @ {PINNED}", "not a URL that pip can"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(option, value, words):
    result = command("init", "new", option, value)
    assert result.exit_code == 2
    assert f"{option}: " in result.output
    assert words in result.output
    assert "hush" not in result.output
    assert everything() == {}
