"""The guests' image: Debian 13 in the place of Azure's Ubuntu, without what the scripts install."""

import shlex

from tests.support import tools

HOSTS = (
    "pkgs.k8s.io",
    "registry.k8s.io",
    "nvidia.github.io",
    "management.azure.com",
    "vault.blob.core.windows.net",
)

_PACKAGES = (
    "linux-image-cloud-amd64,systemd-sysv,systemd-resolved,udev,dbus,kmod,cloud-init,qemu-guest-agent,"
    "ca-certificates,curl,openssl,python3,python3-cryptography,iproute2,iptables,conntrack,procps,e2fsprogs,openssh-client"
)
_FILES = {
    "etc/hosts": f"127.0.0.1 localhost {' '.join(HOSTS)}\n",
    "etc/fstab": "LABEL=shelf /srv ext4 ro 0 0\nLABEL=cidata /mnt vfat ro 0 0\n",
    "etc/apt/sources.list": "deb [trusted=yes] file:/srv/archive ./\n",
    "etc/cloud/cloud.cfg.d/99-guest.cfg": (
        "datasource_list: [NoCloud]\nnetwork: {config: disabled}\napt: {preserve_sources_list: true}\n"
        "ssh_genkeytypes: [ed25519]\n"  # RSA's takes long
    ),
    # As Azure's own rules name the first data disk.
    "etc/udev/rules.d/66-azure.rules": 'KERNEL=="vd?", ATTR{serial}=="lun0", SYMLINK+="disk/azure/scsi1/lun0"\n',
    "etc/systemd/system/outside.service": (
        "[Unit]\nRequiresMountsFor=/srv /mnt\nBefore=cloud-final.service\n"
        "[Service]\nWorkingDirectory=/mnt\nExecStart=/usr/bin/python3 -m tests.boot.outside\n"
        "[Install]\nWantedBy=multi-user.target\n"
    ),
    # In the place of flannel. No test sends from a pod to another node's.
    "etc/cni/net.d/10-bridge.conf": (
        '{"cniVersion": "1.0.0", "name": "pods", "type": "bridge", "isDefaultGateway": true, "ipMasq": true,'
        ' "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}'
    ),
}
_SET_UP = f"""
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 -subj /CN=outside \
  -addext subjectAltName=DNS:{",DNS:".join(HOSTS)} -addext keyUsage=digitalSignature,keyCertSign \
  -keyout /etc/ssl/private/outside.key -out /usr/local/share/ca-certificates/outside.crt
update-ca-certificates
systemctl enable systemd-network-generator systemd-networkd outside
"""


def root():
    """A folder with `root.img` and its kernel, `vmlinuz-<release>`."""
    keyring = tools.debian_keyring()

    def build(folder):
        for path, text in _FILES.items():
            (folder / "files" / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / "files" / path).write_text(text)
        tools.run(
            *("mmdebstrap", "--variant=apt", f"--include={_PACKAGES}", f"--keyring={keyring}"),
            *("--customize-hook=sync-in files /", f'--customize-hook=chroot "$1" sh -ec {shlex.quote(_SET_UP)}'),
            *("trixie", "root.tar", f"deb {tools.DEBIAN} trixie main"),
            cwd=folder,
        )
        pack = "mkdir root; tar -xf root.tar -C root; cp root/boot/vmlinuz-* .; mke2fs -t ext4 -d root root.img 16G"
        tools.run("fakeroot", "sh", "-ec", f"{pack}; rm -rf root root.tar", cwd=folder)

    return tools.installed("boot-root", (_PACKAGES, _FILES, _SET_UP), build)
