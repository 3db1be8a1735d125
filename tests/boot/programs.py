"""The real programs that the guests run, each from a registry by name."""

import shutil

from gpupools import versions
from tests.support import tools

# The newest that conda-forge has of each minor.
KUBERNETES, OLDER_KUBERNETES = "1.34.3", "1.33.4"

_ON_THE_HOST = {
    "qemu-system-x86_64": "qemu-system-x86",
    "qemu-img": "qemu-utils",
    "apt-ftparchive": "apt-utils",
    "mke2fs": "e2fsprogs",
    "go": "golang",
    **{name: name for name in ("mmdebstrap", "fakeroot", "gpg", "gcc")},
}


def require_host_tools():
    if missing := [package for program, package in _ON_THE_HOST.items() if not shutil.which(program)]:
        tools.unavailable(f"the boot tier needs more on PATH: apt-get install {' '.join(missing)}")


def kubernetes(version, name):
    packages = tuple(f"kubernetes-{part}={version}" for part in ("server", "node", "client"))
    return tools.conda_tool(name, packages)


def crictl():
    return _built("crictl", "sigs.k8s.io/cri-tools/cmd/crictl@v1.34.0")


def etcd(version):
    folders = {"etcd": "server", "etcdctl": "etcdctl", "etcdutl": "etcdutl"}
    return [_built(name, f"go.etcd.io/etcd/{folder}/v3@v{version}") for name, folder in folders.items()]


def nvidia_toolkit():
    release = versions.CONTAINER_TOOLKIT.partition("-")[0]
    names = "nvidia-ctk", "nvidia-container-runtime", "nvidia-container-runtime-hook"
    return [_built(name, f"github.com/NVIDIA/nvidia-container-toolkit/cmd/{name}@v{release}") for name in names]


def _built(name, package):
    def build(folder):
        folder.mkdir()
        tools.run("go", "mod", "init", "tool", cwd=folder)  # `go install` refuses a module that replaces others
        tools.run("go", "get", package, cwd=folder)
        tools.run("go", "build", "-ldflags=-s -w", "-o", name, package.partition("@")[0], cwd=folder)

    return tools.installed(name, package, build) / name
