"""A virtual machine under QEMU's emulation. Its only network is a hub of Unix sockets that joins it to the others."""

import base64
import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from tests.boot import images, packages, programs
from tests.boot.root import root
from tests.cluster.control_plane import eventually
from tests.support import ROOT, tools

_PATIENCE_SECONDS = 40 * 60  # for any one step, on a busy host
_STAND_INS = (
    "boot/outside.py",
    "cluster/fake_compute.py",
    "support/blob_storage.py",
    "support/loopback.py",
)


def shelf(releases):
    """A disk with the packages and images for these releases of Kubernetes."""
    programs.require_host_tools()
    kernel = next(root().glob("vmlinuz-*")).name.removeprefix("vmlinuz-")

    def build(folder):
        (files := folder / "files").mkdir(parents=True)
        packages.stock(files, releases, kernel)
        images.stock(files, releases)
        tools.run("mke2fs", "-t", "ext4", "-L", "shelf", "-d", files, folder / "shelf.img", "4G")
        shutil.rmtree(files)

    sources = [Path(module.__file__).read_text() for module in (images, packages, programs)]
    return tools.installed("boot-shelf", (releases, kernel, packages.PINS, sources), build) / "shelf.img"


def without_azure(text):
    """With loopback in the place of the metadata service and the wire server."""
    text = text.replace("http://169.254.169.254", "http://127.0.0.1")
    # What is left is blocked for pods. It needs an address apart, since the host's own packets to loopback count too.
    text = re.sub(r"(169\.254\.169\.254|168\.63\.129\.16):", "127.0.0.2:", text)
    assert not re.search(r"169\.254\.|168\.63\.", text)
    return text


class Guest(ExitStack):
    def __init__(self, folder, name, address):
        super().__init__()
        self.folder, self.name, self.address = folder / name, name, address

    def power_on(self, shelf, custom_data, azure, serves=(), joins=None):
        """The guest that `serves` the others holds the hub, and is the control plane."""
        self._write_seed(custom_data, azure)
        image = root()
        tools.run("qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", image / "root.img", self.folder / "os.img")
        tools.run("qemu-img", "create", "-f", "qcow2", self.folder / "data.img", "8G")
        # kubeadm finds a node's address by its default route, so there is one, to a gateway that is absent.
        kernel = f"root=/dev/nvme0n1 rw console=ttyS0 net.ifnames=0 ip={self.address}::10.0.0.1:255.255.0.0::eth0:none"
        kernel += " panic=-1"  # which ends QEMU, and so the test
        kernel += " mitigations=off norandmaps init_on_alloc=0"  # each costs an emulator dearly
        mac = "52:54:" + socket.inet_aton(self.address).hex(":")
        options = [
            # With -icount a guest's time follows its instructions, so kubeadm's timeouts hold on a busy host.
            "-nodefaults -no-reboot -display none -m 4G -accel tcg,thread=single -icount shift=0",
            "-cpu Westmere,-cx16",  # under QEMU 7.2, a kernel can panic on bad flags right after cmpxchg16b
            f"-smp {2 if serves else 1} -serial file:console.log -device virtio-rng",  # kubeadm demands two
            "-drive id=os,if=none,cache=unsafe,file=os.img -device nvme,drive=os,serial=os",
            "-drive id=data,if=none,cache=unsafe,file=data.img -device virtio-blk,drive=data,serial=lun0",
            "-drive if=virtio,readonly=on,file.driver=vvfat,file.dir=seed,file.label=cidata",
            "-chardev socket,id=agent,path=agent,server=on,wait=off -device virtio-serial",
            "-device virtserialport,chardev=agent,name=org.qemu.guest_agent.0",
            f"-netdev hubport,id=own,hubid=0 -device virtio-net,netdev=own,romfile=,mac={mac}",
        ]
        wires = [f"server=on,addr.path={other.name}" for other in serves]
        wires += [f"server=off,addr.path=../{joins.name}/{self.name}"] if joins else []
        for index, wire in enumerate(wires):
            options += [
                f"-netdev stream,id=w{index},addr.type=unix,{wire} -netdev hubport,id=p{index},hubid=0,netdev=w{index}"
            ]
        command = ["setpriv", "--pdeathsig=KILL"]  # or a killed test would leave the guest running
        command += ["qemu-system-x86_64", *" ".join(options).split()]
        command += ["-drive", f"if=virtio,readonly=on,format=raw,file={shelf}"]
        command += ["-kernel", next(image.glob("vmlinuz-*")), "-append", kernel]
        emulator = self.enter_context(subprocess.Popen(command, cwd=self.folder))
        self.callback(emulator.kill)
        sockets = ["agent", *(other.name for other in serves)]
        eventually(lambda: all((self.folder / name).exists() for name in sockets), "QEMU to start")
        connection = self.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(_PATIENCE_SECONDS)
        eventually(lambda: connection.connect_ex(str(self.folder / "agent")) == 0, "QEMU to listen")
        self._agent = self.enter_context(connection.makefile("rw"))

    def start(self, script, text=""):
        """Starts a script as root, with `text` as its input. Returns a function that waits for its output."""
        arguments = {"input-data": base64.b64encode(text.encode()).decode(), "capture-output": True}
        process = self._ask("guest-exec", path="/bin/bash", arg=["-lec", f"exec 2>&1; {script}"], **arguments)

        def output():
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not (status := self._ask("guest-exec-status", **process))["exited"]:
                assert time.monotonic() < deadline, f"{self.name} did not finish: {script}"
                time.sleep(0.5)
            printed = base64.b64decode(status.get("out-data", "")).decode()
            assert status.get("exitcode") == 0, f"{self.name} failed: {script}\n{printed}"
            return printed.strip()

        return output

    def run(self, script, text=""):
        return self.start(script, text)()

    def start_extension(self, script):
        return self.start("cat >/root/extension.sh; sh /root/extension.sh </dev/null", without_azure(script))

    def _write_seed(self, custom_data, azure):
        files = {f"tests/{path}": (ROOT / "tests" / path).read_text() for path in _STAND_INS}
        files["user-data"] = without_azure(custom_data)
        files["meta-data"] = f"instance-id: {self.name}\nlocal-hostname: {self.name}\n"
        files["azure.json"] = json.dumps(azure)
        for path, text in files.items():
            (self.folder / "seed" / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "seed" / path).write_text(text)

    def _ask(self, command, **arguments):
        print(json.dumps({"execute": command, "arguments": arguments}), file=self._agent, flush=True)
        line = self._agent.readline()
        assert line, f"{self.name} has stopped. See {self.folder / 'console.log'}"
        answer = json.loads(line)
        assert "error" not in answer, answer
        return answer["return"]
