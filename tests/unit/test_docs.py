import re

import pytest

from scripts.generate import generated
from tests.support import ROOT, edit_table
from tests.support.plans import json_command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_generated_files_are_current():
    assert [
        path.name for path, text in (generated() | edit_table.generated()).items() if path.read_text() != text
    ] == [], "run `make generate`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_stack_file_previews(tmp_path):
    path = tmp_path / "Pulumi.readme.yaml"
    path.write_text(re.search(r"```yaml\n(config:.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1])
    status, result = json_command("preview", path)
    assert (status, result["findings"]) == (0, [])
    assert {name: pool["gpuStack"] for name, pool in result["pools"].items()} == {
        "cpu": None,
        "t4": "device-plugin",
        "a100": "operator",
    }
