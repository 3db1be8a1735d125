"""Runs in each guest, and plays the hosts that a node reaches on its loopback. Imports no product code."""

import json
import ssl
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.cluster.fake_compute import CREATING, FakeCompute
from tests.support.blob_storage import BlobStorage, RefusedError


class Outside(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # apt takes a connection that closes after its answer for a fault

    def do_GET(self):
        url, host = urlsplit(self.path), self.headers["Host"]
        if "blob" in host or "storage.azure.com" in url.query:
            data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                self.reply(*storage.answer(self.command, url, self.headers, data))
            except RefusedError as refusal:
                self.reply(refusal.args[0], refusal.args[1].encode())
        elif host == "management.azure.com" or url.path.startswith("/metadata/identity/"):
            status, body, _ = compute.answer(url.path, dict(parse_qsl(url.query)), self.headers)
            self.reply(status, json.dumps(body).encode())
        elif url.path.startswith("/metadata/"):
            self.reply(200, b'{"Events": []}' if "scheduledevents" in url.path else b"vm")
        elif "/blobs/" in url.path and self.server.server_port == 443:  # TLS is slow in an emulator
            self.reply(307, b"", Location=f"http://{host}{self.path}")
        else:
            super().do_GET()

    do_PUT = do_GET

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def translate_path(self, path):
        self.directory = f"/srv/web/{self.headers['Host']}"
        return super().translate_path(path)

    def guess_type(self, path):
        return "application/vnd.oci.image.manifest.v1+json" if "/manifests/" in path else "application/octet-stream"

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    azure = json.loads(Path("azure.json").read_text())
    storage = BlobStorage("etcd", azure["client_id"])
    compute = FakeCompute(azure["client_id"], azure["group_id"], azure["scale_sets"])
    compute.address, compute.vms = "https://management.azure.com", dict.fromkeys(azure["nodes"], CREATING)
    plain, secure = (ThreadingHTTPServer(("127.0.0.1", port), Outside) for port in (80, 443))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("/usr/local/share/ca-certificates/outside.crt", "/etc/ssl/private/outside.key")
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    threading.Thread(target=plain.serve_forever).start()
    secure.serve_forever()
