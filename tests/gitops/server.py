"""Serves a folder's Git repositories, Helm repositories and OCI artifacts, on loopback."""

import gzip
import hashlib
import http.server
import socket
import subprocess
import threading
from pathlib import Path
from typing import Any

ADDRESS = "127.0.0.1:8000"
MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json"


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


class Handler(http.server.BaseHTTPRequestHandler):
    folder: Path

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def reply(self, content_type: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Docker-Content-Digest", digest_of(body))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def upload_pack(self, *flags: str, request: bytes = b"") -> bytes:
        name = self.path.split("/")[2].lower().removesuffix(".git")
        command = ["git", "upload-pack", "--stateless-rpc", *flags, str(self.folder / "git" / name)]
        return subprocess.run(command, input=request, capture_output=True, check=False).stdout

    def read_body(self) -> bytes:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") == "chunked":
            size = int(self.rfile.readline(), 16)
            body += self.rfile.read(size + 2)[:size]
            if not size:
                break
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def do_GET(self) -> None:
        path = self.folder / self.path.split("?")[0].strip("/")
        if self.path.endswith("/info/refs?service=git-upload-pack") and (refs := self.upload_pack("--advertise-refs")):
            self.reply("application/x-git-upload-pack-advertisement", b"001e# service=git-upload-pack\n0000" + refs)
        elif self.path == "/v2/":
            self.reply("application/json", b"{}")
        elif path.is_file():
            self.reply(MANIFEST_TYPE if path.parent.name == "manifests" else "application/octet-stream",
                       path.read_bytes())
        else:
            self.send_error(404)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        if self.path.startswith("/git/"):
            self.reply("application/x-git-upload-pack-result", self.upload_pack(request=self.read_body()))
        else:
            self.send_error(404)

    def handle(self) -> None:
        # Flux tries TLS first, whose greeting need not hold the end of a line.
        if self.connection.recv(1, socket.MSG_PEEK) != b"\x16":
            super().handle()


def serve(folder: Path) -> None:
    Handler.folder = folder
    host, port = ADDRESS.split(":")
    http.server.ThreadingHTTPServer.request_queue_size = 128
    server = http.server.ThreadingHTTPServer((host, int(port)), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
