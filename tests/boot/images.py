"""The images that kubeadm asks for, as a registry's files. Layers are not compressed, to spare the emulator."""

import hashlib
import io
import json
import tarfile
from pathlib import Path

from tests.boot import programs
from tests.support import tools

_OCI = "application/vnd.oci.image"
_IPTABLES = "iptables libxtables12 libmnl0 libnftnl11 libnetfilter-conntrack3 libnfnetlink0"
_SCRIPTS = {
    "pause": "[ $# = 0 ] || exit 0\ntrap exit TERM\nsleep inf & wait",  # kubeadm's test of an upgrade runs `pause -v`
    "coredns": "httpd -p 8080 -h /probes\nexec httpd -f -p 8181 -h /probes",  # it only answers its probes
}


def stock(shelf, releases):
    base = _base_layer()
    for release in releases:
        kubeadm = programs.kubernetes(release, "kubeadm")
        for image in tools.run(kubeadm, "config", "images", "list", "--kubernetes-version", release).split():
            repository, tag = image.removeprefix("registry.k8s.io/").split(":")
            name = Path(repository).name
            if name in _SCRIPTS:
                files = {name: f"#!/bin/sh\n{_SCRIPTS[name]}\n".encode()}
            else:
                found = programs.etcd(tag.partition("-")[0]) if name == "etcd" else [programs.kubernetes(release, name)]
                files = {file.name: file.read_bytes() for file in found}
            layer = _layer({f"usr/local/bin/{each}": content for each, content in files.items()})
            _publish(shelf / "web/registry.k8s.io/v2" / repository, tag, name, [base, layer])


def _base_layer():
    """A shell, the C library, and iptables for kube-proxy."""
    folder = tools.from_debian("trixie", "busybox-static", "libc6", *_IPTABLES.split())
    files = {
        str(file.relative_to(folder)): str(file.readlink()) if file.is_symlink() else file.read_bytes()
        for file in sorted((folder / "usr").rglob("*"))
        if not file.is_dir() and not {"share", "gconv"} & set(file.relative_to(folder).parts)
    }
    links = {name: f"usr/{name}" for name in ("bin", "lib", "lib64")}
    links |= {f"usr/bin/{name}": "busybox" for name in ("sh", "sleep", "httpd", "nc")}
    links |= {f"usr/sbin/iptables{end}": "xtables-nft-multi" for end in ("", "-save", "-restore")}
    return _layer(files | links | {"probes/health": b"", "probes/ready": b""})


def _layer(files):
    """`files` has the bytes of each file, and the target of each link."""
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as tar:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            if isinstance(content, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
                tar.addfile(entry)
            else:
                entry.size, entry.mode = len(content), 0o755
                tar.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


def _publish(repository, tag, program, layers):
    def store(folder, kind, content):
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        (repository / folder).mkdir(parents=True, exist_ok=True)
        (repository / folder / digest).write_bytes(content)
        return {"mediaType": f"{_OCI}.{kind}", "digest": digest, "size": len(content)}

    stored = [store("blobs", "layer.v1.tar", layer) for layer in layers]
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Entrypoint": [program], "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [each["digest"] for each in stored]},
    }
    manifest = {"schemaVersion": 2, "mediaType": f"{_OCI}.manifest.v1+json", "layers": stored}
    manifest["config"] = store("blobs", "config.v1+json", json.dumps(config).encode())
    store("manifests", "manifest.v1+json", text := json.dumps(manifest).encode())
    (repository / "manifests" / tag).write_bytes(text)
