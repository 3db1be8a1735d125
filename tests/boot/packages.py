"""The apt repositories that the scripts install from. Large programs stay on the shelf, and packages link to them."""

import shutil
import tempfile
from pathlib import Path

from gpupools import versions
from tests.boot import programs
from tests.support import tools

PINS = versions.LONG_TERM_BRANCH, versions.CONTAINER_TOOLKIT

_KUBELET_UNIT = """\
[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
Restart=always
RestartSec=10
StartLimitInterval=0
[Install]
WantedBy=multi-user.target
"""
_DRIVER = {
    "etc/modprobe.d/no-gpu.conf": "install nvidia /bin/true\ninstall nvidia_uvm /bin/true\n",
    "usr/bin/nvidia-smi": "#!/bin/sh\necho 'GPU 0: Tesla T4 (UUID: GPU-0)'\n",
}


def stock(shelf, releases, kernel):
    archive, toolkit = shelf / "archive", shelf / "web/nvidia.github.io/libnvidia-container"
    archive.mkdir()
    # Debian 13's own containerd is too old for the scripts.
    runtime = tools.from_debian("forky", "containerd", "runc")
    for package in runtime.glob("*.deb"):
        shutil.copy(package, archive)
    branch = versions.LONG_TERM_BRANCH
    _package(archive, f"nvidia-headless-{branch}-server", "1", _DRIVER)
    libraries = (f"{name}-{branch}-server" for name in ("nvidia-utils", "libnvidia-encode", "libnvidia-decode"))
    for name in (*libraries, f"linux-headers-{kernel}", "build-essential", "dkms"):
        _package(archive, name, "99")
    _index(archive)

    debs = toolkit / "stable/deb/amd64"
    links = _links(shelf, "usr/bin", programs.nvidia_toolkit())
    _package(debs, "nvidia-container-toolkit-base", versions.CONTAINER_TOOLKIT, links)
    for name in ("nvidia-container-toolkit", "libnvidia-container-tools", "libnvidia-container1"):
        _package(debs, name, versions.CONTAINER_TOOLKIT)
    _sign(debs, toolkit / "gpgkey")
    for release in releases:
        _kubernetes(shelf, release)


def _kubernetes(shelf, release):
    debs = shelf / f"web/pkgs.k8s.io/core:/stable:/v{release.rpartition('.')[0]}/deb"
    # Each release has its own defaults, so that dpkg meets a changed configuration file in an upgrade.
    service = {"usr/lib/systemd/system/kubelet.service": _KUBELET_UNIT, "etc/default/kubelet": f"# {release}\n"}
    for name, files in {"kubelet": service, "kubeadm": {}, "kubectl": {}}.items():
        links = _links(shelf, "usr/bin", [programs.kubernetes(release, name)], release)
        _package(debs, name, f"{release}-1.1", files | links)
    _package(debs, "cri-tools", "1", _links(shelf, "usr/bin", [programs.crictl()]))
    plugins = tools.from_debian("forky", "containernetworking-plugins") / "usr/lib/cni"
    used = [plugins / name for name in ("bridge", "host-local", "loopback")]
    _package(debs, "kubernetes-cni", "1", _links(shelf, "usr/lib/cni", used))  # where Debian's containerd looks
    _sign(debs, debs / "Release.key")


def _links(shelf, folder, files, release="any"):
    (shelf / "bin" / release).mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, shelf / "bin" / release)
    return {f"{folder}/{file.name}": Path("/srv/bin", release, file.name) for file in files}


def _package(repository, name, version, files=None):
    """`files` has a text for each file, and a path for each link."""
    files = files or {}
    control = {
        "DEBIAN/control": f"Package: {name}\nVersion: {version}\nArchitecture: amd64\nMaintainer: -\nDescription: -\n",
        "DEBIAN/conffiles": "".join(f"/{path}\n" for path in files if path.startswith("etc/")),
    }
    repository.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for path, content in (files | control).items():
            file = Path(folder, "tree", path)
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                file.symlink_to(content)
            else:
                file.write_text(content)
                file.chmod(0o755 if content.startswith("#!") else 0o644)
        tools.run("dpkg-deb", "--root-owner-group", "--build", Path(folder, "tree"), repository)


def _index(repository):
    for kind, name in (("packages", "Packages"), ("release", "Release")):
        (repository / name).write_text(tools.run("apt-ftparchive", kind, ".", cwd=repository))


def _sign(repository, key_file):
    _index(repository)
    with tempfile.TemporaryDirectory() as home:
        gpg = "gpg", "--homedir", home, "--batch", "--passphrase=", "--armor"
        tools.run(*gpg, "--quick-generate-key", "throwaway", "ed25519", "sign", "never")
        tools.run(*gpg, "--output=InRelease", "--clearsign", "Release", cwd=repository)
        key_file.write_text(tools.run(*gpg, "--export"))
