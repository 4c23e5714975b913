"""Runs HAProxy with the shipped configuration, for tests and benchmarks."""

import csv
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

from tests.server import PATIENCE_SECONDS, free_port

CONFIGURATION = Path(__file__).parents[1] / "deploy" / "haproxy.cfg"
HAPROXY = shutil.which("haproxy") or shutil.which("haproxy", path="/usr/sbin")


class Proxy(NamedTuple):
    client: httpx.Client
    port: int
    folder: Path

    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8", errors="replace")

    def replicas(self):
        """HAProxy's statistics of each replica."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.folder / "statistics"))
            connection.sendall(b"show stat\n")
            return [row for row in csv.DictReader(connection.makefile()) if row["svname"].startswith("replica")]

    def wait_for(self, *statuses):
        """Until the replicas' own checks have found them so, each "UP" or "DOWN"."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(OSError):
                if tuple(row["status"] for row in self.replicas()) == statuses:
                    return
            time.sleep(0.05)
        raise RuntimeError(f"The replicas did not become {statuses}:\n{self.log()}")


@contextmanager
def running_proxy(first_port, second_port):
    """HAProxy on loopback, once it listens. All that is added to its configuration is a socket for statistics."""
    port = free_port()
    ports = {"LISTEN": port, "REPLICA_1": first_port, "REPLICA_2": second_port}
    environment = os.environ | {name: f"127.0.0.1:{number}" for name, number in ports.items()}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_SECONDS, trust_env=False)
    with client, tempfile.TemporaryDirectory() as name, Path(name, "log").open("wb") as log:
        addition = Path(name, "statistics.cfg")
        addition.write_text(f"global\n    stats socket {name}/statistics\n")
        command = [HAPROXY, "-db", "-f", CONFIGURATION, "-f", addition]
        with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process:
            try:
                proxy = Proxy(client, port, Path(name))
                while not Path(name, "statistics").exists():
                    if process.poll() is not None:
                        raise RuntimeError(f"HAProxy did not start:\n{proxy.log()}")
                    time.sleep(0.02)
                time.sleep(0.1)
                yield proxy
            finally:
                process.terminate()
