import shutil
import socket
import sys
from pathlib import Path

import pytest

from model_store.bundle import SHIPPED_BUNDLE, TOKENIZER
from resolver.embedded import embedded_gazetteer
from tests.server import free_port, run_waypost, running_server

NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}

with_any_workers = pytest.mark.parametrize("workers", ["1", "2"])


def assert_refuses_to_start(cause, *flags, **environment):
    result = run_waypost("serve", *flags, **{"WAYPOST_PORT": str(free_port()), "COLUMNS": "200"} | environment)
    assert result.returncode in (1, 2)
    assert result.stderr.count(cause) == 1, result.stderr
    assert "Traceback" not in result.stderr


@with_any_workers
def test_a_damaged_bundle(workers, tmp_path):
    bundle = shutil.copytree(SHIPPED_BUNDLE, tmp_path / "bundle")
    (bundle / TOKENIZER).write_bytes(b"damaged")
    assert_refuses_to_start(f"{TOKENIZER} does not match its checksum", "--model", bundle, "--workers", workers)


def test_a_missing_bundle(tmp_path):
    assert_refuses_to_start("is not a model bundle", WAYPOST_MODEL=str(tmp_path / "absent"))


@with_any_workers
def test_a_truncated_gazetteer(workers, tmp_path):
    with embedded_gazetteer().open("rb") as whole:
        (tmp_path / "cut").write_bytes(whole.read(100_000))
    assert_refuses_to_start("truncated or damaged", "--gazetteer", tmp_path / "cut", WAYPOST_WORKERS=workers)


def test_a_missing_gazetteer(tmp_path):
    assert_refuses_to_start("does not exist", WAYPOST_GAZETTEER=str(tmp_path / "absent"))


@with_any_workers
def test_cuda_without_a_gpu(workers):
    assert_refuses_to_start("Cannot use the device cuda", "--device", "cuda", "--workers", workers, **NO_GPU)


@with_any_workers
def test_a_busy_port(workers):
    port = free_port()
    with socket.create_server(("127.0.0.1", port)):
        assert_refuses_to_start(f"port {port}: Address already in use", "--port", str(port), "--workers", workers)


def test_an_empty_host_does_not_open_every_interface():
    assert_refuses_to_start("--host is empty", "--host", "")


def test_a_cache_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    assert_refuses_to_start("Set WAYPOST_CACHE_DIR", WAYPOST_CACHE_DIR=str(tmp_path / "file" / "cache"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "http"),
        ("PORT", "70000"),
        ("WORKERS", "0"),
        ("DEVICE", "gpu"),
        ("API_KEYS", ""),
        ("CORS_ORIGINS", "shop.example"),
        ("PATH_PREFIX", "geo"),
        ("TRUSTED_PROXIES", "proxy"),
        ("TILE_URL", "tiles.example"),
    ],
)
def test_a_bad_setting(name, value):
    assert_refuses_to_start(f"WAYPOST_{name}", **{f"WAYPOST_{name}": value})


@with_any_workers
def test_auto_takes_the_cpu_and_says_so_once(workers):
    with running_server("--workers", workers, **NO_GPU) as server:
        assert server.client.get("/ready").json()["device"] == "cpu"
        assert server.stop().count("Running on the CPU") == 1


def test_a_gazetteer_damaged_while_serving_is_named(tmp_path):
    gazetteer = Path(shutil.copy(embedded_gazetteer(), tmp_path))
    with running_server("--gazetteer", gazetteer) as server:
        gazetteer.write_bytes(b"")
        reply = server.client.get("/geocode", params={"q": "Tbilisi"})
        log = server.stop()
    assert reply.status_code == 503
    assert "gazetteer is damaged" in reply.json()["detail"]
    assert str(gazetteer) in log
    assert "Traceback" not in log


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_server_loads_neither_pyarrow_nor_torch(server):
    server.client.get("/geocode", params={"q": "Paris"}).raise_for_status()
    libraries = Path(f"/proc/{server.pid}/maps").read_text()
    assert [name for name in ("onnxruntime", "pyarrow", "torch") if f"/{name}/" in libraries] == ["onnxruntime"]
