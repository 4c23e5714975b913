"""Runs the installed `waypost` command, for tests and benchmarks."""

import os
import random
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

WAYPOST = Path(sysconfig.get_path("scripts")) / "waypost"

_SETTINGS = {"WAYPOST_HOST": "127.0.0.1", "WAYPOST_WORKERS": "1", "WAYPOST_DRAIN_SECONDS": "0"}
_PORTS = range(8100, 8200)
# Long enough for a first start, which unpacks the gazetteer, on a busy machine.
PATIENCE_SECONDS = 300


class Server(NamedTuple):
    client: httpx.Client
    port: int
    process: subprocess.Popen
    log_file: Path
    ready_seconds: float

    @property
    def pid(self):
        return self.process.pid

    def send_raw(self, request):
        """Sends what a well-behaved client would not, and returns the whole reply."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE_SECONDS) as connection:
            connection.sendall(request.encode())
            return connection.makefile("rb").read().decode()

    def metrics(self):
        """Each sample's value, by its name and labels as Prometheus writes them."""
        lines = self.client.get("/metrics").text.splitlines()
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}

    def stop(self):
        """Returns all that the server wrote, once it has ended."""
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)
        return self.log_file.read_text(encoding="utf-8")


def patched_waypost(source):
    """The real command, for `running_server`, after some Python that changes a limit or plants a fault."""
    return sys.executable, "-c", f"{source}\nfrom service.cli import main\nmain()"


def free_port():
    """Each of pytest-xdist's workers draws from its own share, since a server takes its port a moment later."""
    own = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = _PORTS[own :: int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))]
    for port in random.SystemRandom().sample(ports, len(ports)):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"No port is free in {_PORTS}")


def run_waypost(*arguments, **environment):
    return subprocess.run(
        [WAYPOST, *arguments],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
    )


@contextmanager
def running_server(*flags, command=(WAYPOST,), **environment):
    """`waypost serve` on loopback, once it is ready."""
    port = int(environment.get("WAYPOST_PORT") or free_port())
    environment = os.environ | _SETTINGS | {"WAYPOST_PORT": str(port)} | environment
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_SECONDS, trust_env=False)
    with client, tempfile.NamedTemporaryFile() as log:
        start = time.monotonic()
        with subprocess.Popen([*command, "serve", *flags], env=environment, stdout=log, stderr=log) as process:
            try:
                while not _is_ready(client):
                    if process.poll() is not None or time.monotonic() - start > PATIENCE_SECONDS:
                        raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")
                    time.sleep(0.02)
                yield Server(client, port, process, Path(log.name), time.monotonic() - start)
            finally:
                process.terminate()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The condition never came true")
        time.sleep(0.02)


def _is_ready(client):
    try:
        return client.get("/ready").is_success
    except httpx.TransportError:
        return False
