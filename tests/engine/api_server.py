"""A real API server that the kubeconfig of either kind of stack reaches and signs in to."""

import base64
import datetime
import ipaddress
import secrets

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.cluster.control_plane import ControlPlane
from tests.engine.standins.api_server import Access

KUBEADM_PORT = 6443
_EVERY_OBJECT = {"key": base64.b64encode(b"/registry/").decode(), "range_end": base64.b64encode(b"/registry0").decode()}


class ApiServer(ControlPlane):
    """A self-managed cluster's port is fixed, so each of these takes a loopback address of its own."""

    def __init__(self, folder):
        folder.mkdir()
        address = ".".join(["127", *(str(1 + secrets.randbelow(254)) for _ in range(3))])
        super().__init__(folder, address=(address, KUBEADM_PORT), schedules=False)
        authority = _Certificate("CN=kubernetes")
        serving = _Certificate("CN=kube-apiserver", authority, address)
        admin = _Certificate("CN=gpupools-admin,O=system:masters", authority)
        for flag, text in [
            ("client-ca-file", authority.pem),
            ("tls-cert-file", serving.pem),
            ("tls-private-key-file", serving.key_pem),
        ]:
            (folder / flag).write_text(text)
            self.flags.append(f"--{flag}={folder / flag}")
        self.http.verify = str(folder / "client-ca-file")
        self.write_kubeconfig(self.kubeconfig)
        config = yaml.safe_load(self.kubeconfig.read_text())
        trusted = base64.b64encode(authority.pem.encode()).decode()
        config["clusters"][0]["cluster"] = {"server": self.server, "certificate-authority-data": trusted}
        self.access = Access(address, yaml.safe_dump(config), authority.pem, admin.pem, admin.key_pem)

    def __enter__(self):
        super().__enter__()
        self._first_revision = int(self._ask_etcd("range", **_EVERY_OBJECT, count_only=True)["header"]["revision"])
        return self

    def forget_all(self):
        """Removes whatever was made since the start. Done in etcd, it misses no kind and waits for no finalizer."""
        made = self._ask_etcd("range", **_EVERY_OBJECT, keys_only=True, min_create_revision=self._first_revision + 1)
        for each in made.get("kvs", []):
            self._ask_etcd("deleterange", key=each["key"])

    def _ask_etcd(self, verb, **request):
        response = self.http.post(f"{self.etcd}/v3/kv/{verb}", json=request, headers={"Authorization": None})
        assert response.ok, response.text
        return response.json()


class _Certificate:
    """Without an issuer, an authority."""

    def __init__(self, subject, issuer=None, address=None):
        self.key, self.name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(subject)
        signer, is_authority = issuer or self, issuer is None
        now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
        public = self.key.public_key()
        builder = x509.CertificateBuilder(
            signer.name, self.name, public, x509.random_serial_number(), now - day, now + 7 * day
        )
        extensions = [
            x509.SubjectKeyIdentifier.from_public_key(public),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.key.public_key()),
            x509.KeyUsage(True, False, False, False, False, is_authority, False, False, False),
        ]
        if address:
            extensions.append(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]))
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        builder = builder.add_extension(x509.BasicConstraints(is_authority, None), critical=True)
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        self.pem = builder.sign(signer.key, hashes.SHA256()).public_bytes(pem).decode()
        self.key_pem = self.key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain).decode()
