"""The installer behind `make preview`, with real pip and a folder of small wheels in place of an index."""

import os
import subprocess
import sys
import zipfile

import pytest

from scripts.install import pinned
from tests.support import ROOT


def write_wheel(folder, name, needs=""):
    about = f"{name}-1.0.dist-info"
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{needs}")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")


def install(folder, requirements):
    (folder / "requirements.txt").write_text(requirements)
    environment = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}
    command = [sys.executable, ROOT / "scripts/install.py"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.slow
def test_a_users_own_lines_are_installed_with_what_they_need_and_a_wrong_one_is_reported(tmp_path):
    write_wheel(tmp_path, "exact", "Requires-Dist: needed\n")
    write_wheel(tmp_path, "needed")
    write_wheel(tmp_path, "loose")
    failed = install(tmp_path, "exact==1.0\nabsent==1.0\n")
    assert failed.returncode == 1
    assert "absent==1.0" in failed.stderr

    assert install(tmp_path, "# ours\nexact==1.0\nloose\n").returncode == 0
    installed = {file.stem for file in tmp_path.glob("venv/lib/*/site-packages/*.py")}
    assert installed >= {"exact", "needed", "loose"}
    assert not list(tmp_path.glob("venv/lib/*/site-packages/__pycache__/exact.*"))


def test_every_requirement_of_ours_gets_the_head_start():
    text = (ROOT / "requirements.txt").read_text()
    assert pinned(text) == [line for line in text.splitlines() if not line.startswith(("#", "-e"))]


@pytest.mark.parametrize("option", ["--index-url https://example.test/simple", "-c constraints.txt"])
def test_nothing_is_fetched_past_an_option_of_the_file(option):
    assert pinned(f"{option}\nprivate==1.0\n") == []
