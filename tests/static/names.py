"""Looks up a server's name under several resolv.conf, with name servers of its own.

    names.py ROOT

It must run in a new network namespace. ROOT holds ksettle, server (see server.c) and server.pem.
"""

import fcntl
import socket
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

NAME = "kubernetes.default.svc.cluster.local"
KNOWS, DENIES, ABSENT = "127.0.0.2", "127.0.0.3", "127.0.0.4"
CASES = [
    (NAME, f"nameserver {KNOWS}\nnameserver {DENIES}", 0),
    (NAME, f"nameserver {ABSENT}\nnameserver {KNOWS}", 0),
    ("kubernetes", f"nameserver {KNOWS}\nsearch default.svc.cluster.local\noptions ndots:0", 0),
    ("kubernetes.default.svc", f"nameserver {KNOWS}\nsearch a.test cluster.local\noptions ndots:2", 0),
    ("127.0.0.1", f"nameserver {DENIES}", 0),
    (NAME, f"nameserver {DENIES}", 4),
]


def bring_loopback_up() -> None:
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


def answer(server: socket.socket, knows: bool) -> None:
    known = b"".join(bytes([len(label)]) + label.encode() for label in NAME.split(".")) + b"\0"
    while True:
        query, asker = server.recvfrom(2048)
        question = query[12 : query.index(0, 12) + 5]
        flags, records = 0x8183, []  # NXDOMAIN
        if knows and question.lower().startswith(known):
            time.sleep(0.2)  # so that the other server is the faster
            flags = 0x8180
            if question.endswith(b"\0\1\0\1"):
                records = [struct.pack("!HHHIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, 1)]
        head = query[:2] + struct.pack("!5H", flags, 1, len(records), 0, 0)
        server.sendto(head + question + b"".join(records), asker)


def check(root: Path, host: str, settings: str, code: int) -> None:
    (root / "etc/resolv.conf").write_text(settings + "\n")
    status = subprocess.run(
        ["chroot", str(root), "/ksettle", "status", "namespace/default", "--token=t"]
        + [f"--server=https://{host}:6443", "--tls-server-name=api.test"]
        + ["--certificate-authority=/server.pem"],
        env={"PATH": "/usr/sbin:/usr/bin"},
    )
    if status.returncode != code:
        sys.exit(f"{host} gave the exit code {status.returncode}, not {code}, under:\n{settings}")


def main(root: Path) -> None:
    bring_loopback_up()
    (root / "etc").mkdir()
    for address in KNOWS, DENIES:
        server = socket.socket(type=socket.SOCK_DGRAM)
        server.bind((address, 53))
        threading.Thread(target=answer, args=(server, address == KNOWS), daemon=True).start()
    with subprocess.Popen([root / "server", root / "server.pem"], stdout=subprocess.PIPE) as api:
        try:
            assert api.stdout and api.stdout.readline()
            for case in CASES:
                check(root, *case)
        finally:
            api.kill()


main(Path(sys.argv[1]))
