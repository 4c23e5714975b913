import csv
import io

import pytest

from service.files import job
from service.files.local import Local
from service.files.results import Task


class Loaded(Local):
    """Answers in the tests' own process, and leaves its collector and environment alone."""

    def pool(self, workers):
        return None


@pytest.fixture
def run(tmp_path):
    """Runs over a file with the given text or bytes, or over the file that is there, and returns the output's path."""

    def run_file(content=None, name="in.csv", to="out.csv", operation="geocode", options=None, engine=None, **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        own = job.Job(tmp_path / name, tmp_path / to, **{"columns": {}, **settings})
        job.run(own, Task(operation, options or {}), engine or Loaded(None, "cpu", None))
        return tmp_path / to

    return run_file


def cells_of(path, delimiter=","):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), delimiter=delimiter))


def records_of(path, delimiter=",", titles=0):
    header, *rows = cells_of(path, delimiter)[titles:]
    return [dict(zip(header, row, strict=True)) for row in rows if any(row)]
