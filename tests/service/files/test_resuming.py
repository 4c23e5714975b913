import os
import stat

import pytest

from service.errors import InvalidRequest
from service.files.errors import RunError
from tests.service.files.conftest import Loaded, records_of

ROWS = "id,address\n" + "".join(f"{number},{number} Elm St\n" for number in range(3500))


class Interrupted(Loaded):
    def answer(self, operation, options, items):
        if items[0]["text"].startswith("2000 "):
            raise KeyboardInterrupt
        return super().answer(operation, options, items)


@pytest.fixture
def folder(run, tmp_path):
    """What a run that was interrupted after 2,000 rows left beside an older output."""
    (tmp_path / "out.csv").write_text("older")
    with pytest.raises(KeyboardInterrupt):
        run(ROWS, operation="parse", engine=Interrupted(None, "cpu", None))
    return tmp_path / "out.csv.resume"


def test_an_interrupted_run_leaves_only_a_private_journal(folder, tmp_path):
    assert ((tmp_path / "out.csv").read_text(), (tmp_path / "in.csv").read_text()) == ("older", ROWS)
    assert [path.name for path in folder.iterdir()] == ["journal"]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("rows", "options", "bytes_lost", "resumed"),
    [
        (ROWS, {}, 0, "2,000"),
        (ROWS, {}, 9, "1,000"),
        (ROWS.replace("\n7,", "\nseven,"), {}, 0, "2,000"),
        (ROWS.replace("1500 Elm", "1500 Oak"), {}, 0, "1,000"),
        (ROWS, {"country_hint": "CA"}, 0, None),
    ],
    ids=["same", "torn journal", "other id", "other address", "other option"],
)
def test_a_rerun_reuses_only_what_still_holds(run, folder, capsys, rows, options, bytes_lost, resumed):
    os.truncate(folder / "journal", (folder / "journal").stat().st_size - bytes_lost)
    out = run(rows, operation="parse", options=options)
    said = capsys.readouterr().err
    assert f"{resumed} of them from the interrupted run" in said if resumed else "of them" not in said
    assert not folder.exists()
    assert out.read_bytes() == run(to="fresh.csv", operation="parse", options=options).read_bytes()


def test_a_row_that_meets_a_bug_fails_alone(run):
    class Buggy(Loaded):
        def answer(self, operation, options, items):
            assert {"text": "Nice"} not in items
            return super().answer(operation, options, items)

    records = records_of(run("address\nLyon\nNice\nParis\n", engine=Buggy(None, "cpu", None)))
    assert [record["error"] for record in records] == ["", "Waypost met a fault of its own: AssertionError.", ""]


def test_the_input_is_never_the_output(run, tmp_path):
    (tmp_path / "link.csv").symlink_to("in.csv")
    for name in ("in.csv", "link.csv"):
        with pytest.raises(InvalidRequest, match="The output is the input"):
            run(ROWS, to=name)
    assert (tmp_path / "in.csv").read_text() == ROWS


def test_a_folder_of_the_users_is_not_taken_for_ours(run, tmp_path):
    (tmp_path / "out.csv.resume").mkdir()
    (tmp_path / "out.csv.resume" / "mine").touch()
    with pytest.raises(InvalidRequest, match="in the way"):
        run(ROWS)


def test_a_missing_folder_is_explained(run):
    with pytest.raises(RunError, match=r"Cannot write .* No such file"):
        run(ROWS, to="missing/out.csv")


def test_a_replaced_output_keeps_its_permissions(run, tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    assert stat.S_IMODE(run("address\nLyon\n").stat().st_mode) == 0o600
