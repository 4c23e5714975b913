"""The file command as a process: pipes, signals and workers."""

import gzip
import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from service.files.reading import PIPE_ROWS_SURVEYED
from tests.server import WAYPOST, run_waypost

PARSE = [WAYPOST, "parse", "--device", "cpu"]
PATIENCE_SECONDS = 120


def numbered_rows(count):
    return "id,address\n" + "".join(f"{number},{number} Elm St\n" for number in range(count))


def test_a_pipe_streams_past_its_survey_and_loses_no_late_cell():
    rows = numbered_rows(PIPE_ROWS_SURVEYED + 5) + "last,Lyon,France\n"
    done = subprocess.run([*PARSE, "--workers", "1"], input=gzip.compress(rows.encode()), capture_output=True)
    lines = done.stdout.decode().splitlines()
    assert [line.split(",")[:2] for line in lines] == [line.split(",")[:2] for line in rows.splitlines()]
    assert lines[-1].endswith(",France")
    assert "10,005 answered, 1 not" in done.stderr.decode()


def test_lines_from_a_pipe_go_to_a_deployment(server):
    command = [WAYPOST, "geocode", "--url", f"http://127.0.0.1:{server.port}", "--to", "jsonl", "--country", "ca"]
    done = subprocess.run(command, input=b"London\nParis, Ontario\n", capture_output=True)
    assert [json.loads(line)["label"][-6:] for line in done.stdout.splitlines()] == ["Canada"] * 2


def test_a_closed_pipe_ends_the_run_quietly(tmp_path):
    (tmp_path / "in.csv").write_text(numbered_rows(5000))
    with subprocess.Popen([*PARSE, "-i", tmp_path / "in.csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read().decode().splitlines() == ["Taking the address from 'address'."]
    assert run.returncode == 141


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_resumes(tmp_path, stop):
    rows, out = numbered_rows(PIPE_ROWS_SURVEYED + 3000), tmp_path / "out.csv"
    journal, command = tmp_path / "out.csv.resume" / "journal", [*PARSE, "--output", out, "--workers"]
    # The input stays open, so the run cannot finish first.
    with subprocess.Popen([*command, "2"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0) as run:
        run.stdin.write(rows.encode())
        run.stdin.flush()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (journal.exists() and journal.read_bytes().count(b"\n")) and time.monotonic() < deadline:
            time.sleep(0.05)
        rival = subprocess.run([*command, "1"], input=b"address\nLyon\n", capture_output=True)
        # Ctrl-C reaches the workers too, and a kill only the parent.
        (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)
        # This ends only once every worker has closed it.
        said = run.stderr.read().decode()
        with suppress(BrokenPipeError):
            run.stdin.close()
    assert b"Another run is writing" in rival.stderr
    assert ("to resume" in said, run.returncode) == ((True, 130) if stop == signal.SIGINT else (False, -stop))
    assert "Traceback" not in said
    assert not out.exists()
    again = subprocess.run([*command, "1"], input=rows.encode(), capture_output=True)
    assert b"of them from the interrupted run" in again.stderr
    assert [line.split(",")[:2] for line in out.read_text().splitlines()] == [
        row.split(",") for row in rows.splitlines()
    ]
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["parse", "Lyon", "--output", "out.csv"], "--output is for a file"),
        (["geocode", "--input", "in.csv", "--limit", "3"], "--limit is for one address"),
        (["geocode", "--input", "missing.csv"], "Cannot read missing.csv"),
    ],
)
def test_a_bad_flag_is_explained(arguments, cause):
    result = run_waypost(*arguments)
    assert (result.returncode, cause in result.stderr) == (2, True)


def test_no_header_keeps_the_first_row_of_a_pipe():
    command = [*PARSE, "--no-header", "--column", "2", "--to", "jsonl"]
    done = subprocess.run(command, input=b"1,100 State St\n2,12 Elm St\n", capture_output=True)
    records = map(json.loads, done.stdout.splitlines())
    assert [(record["column_1"], record["house_number"]) for record in records] == [("1", "100"), ("2", "12")]
