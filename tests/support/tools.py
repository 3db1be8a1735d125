"""Programs that the tests run, installed on first use into a cache outside the checkout."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gpupools-tests"

DEBIAN = "http://deb.debian.org/debian"
CONDA_PACKAGES = ("kubernetes-server=1.34.3", "etcd=3.4", "kubernetes-helm=3", "shellcheck=0.11", "actionlint=1.7")


def unavailable(reason):
    """Users may lack a tool; CI may not."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def installed(name, recipe, install):
    """The folder that `install` fills, once per recipe, however many test processes ask."""
    folder = CACHE / f"{name}-{hashlib.sha256(str(recipe).encode()).hexdigest()[:10]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            try:
                install(folder)
            except subprocess.CalledProcessError as failure:
                unavailable(f"cannot install {name}: {failure.stderr[-600:]}")
            (folder / ".done").touch()
    return folder


def run(*arguments, **options):
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, check=True, **options).stdout


def conda_tool(name, packages=CONDA_PACKAGES):
    def install(folder):
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if conda is None:
            unavailable(f"{name} comes from conda-forge: put micromamba, mamba or conda on PATH")
        run(conda, "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", *packages)

    return installed("conda", packages, install) / "bin" / name


def debian_package(name, package, split_from):
    """Its files, unpacked. Older releases have them in the package `split_from`."""

    def install(folder):
        if not shutil.which("apt-get"):
            unavailable(f"{name} comes from Debian's or Ubuntu's packages, and apt-get is not on PATH")
        (folder / "lists/partial").mkdir(parents=True)
        private = ("-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}/lists")
        run("apt-get", *private, "update")
        is_split = package in run("apt-cache", *private, "search", "--names-only", f"^{package}$")
        run("apt-get", *private, "download", package if is_split else split_from, cwd=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)
        shutil.rmtree(folder / "lists")

    return installed(name, "deb", install)


def kubectl():
    return conda_tool("kubectl", ("kubernetes-client=1.34.3",))


def torchrun():
    """PyTorch for CPUs, with a Python of its own. Without `nomkl` the download is twice as large."""
    return conda_tool("torchrun", ("pytorch-cpu=2.13", "python=3.12", "nomkl"))


def debian_keyring():
    keys = debian_package("debian-keys", "debian-archive-keyring", split_from="debian-archive-keyring")
    return keys / "usr/share/keyrings/debian-archive-keyring.gpg"


def from_debian(suite, *packages):
    """A folder with these packages of one release, and with their files unpacked."""
    keyring = debian_keyring()

    def install(folder):
        (folder / "lists/partial").mkdir(parents=True)
        (folder / "sources.list").write_text(f"deb [signed-by={keyring}] {DEBIAN} {suite} main\n")
        options = [f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}/lists", "Dir::State::Status=/dev/null"]
        options += [f"Dir::Etc::SourceList={folder}/sources.list", "Dir::Etc::SourceParts=-"]
        private = [f"--option={each}" for each in options]
        run("apt-get", *private, "update")
        run("apt-get", *private, "download", *packages, cwd=folder)
        for package in folder.glob("*.deb"):
            run("dpkg-deb", "--extract", package, folder)
        shutil.rmtree(folder / "lists")

    return installed(packages[0], (suite, packages), install)


def etcd_with_etcdutl():
    """The folder of etcd 3.5's programs, from Debian 13. conda-forge stops at 3.4, which cannot bump a revision."""
    return from_debian("trixie", "etcd-server", "etcd-client") / "usr/bin"


def promtool():
    """conda-forge's prometheus has only the server."""
    return debian_package("promtool", "promtool", split_from="prometheus") / "usr/bin/promtool"


def cloud_init_source():
    """Unpacked and never installed, since installing it would hook it into this machine's boot."""
    return debian_package("cloud-init", "cloud-init-base", split_from="cloud-init") / "usr/lib/python3/dist-packages"
