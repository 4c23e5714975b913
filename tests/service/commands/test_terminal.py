import os
import pty
import re
import subprocess
from contextlib import suppress

from service.terminal.tables import show_parse
from tests.server import WAYPOST

HOSTILE = "1 [bold]Main[/bold] :smile: \x1b]0;x\x07 St\x9b2J, Boston"


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    shown = b""
    with subprocess.Popen([WAYPOST, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    # rich's own styles and cursor moves.
    return re.sub(r"\x1b\[[\d;?]*[mhlKA]", "", shown.decode())


def test_a_parse_is_a_table():
    shown = on_terminal("parse", "Prager Straße 8, 01069 Dresden")
    assert re.search(r"postcode +01069 +\d+\.\d%", shown)
    assert "Country DE" in shown


def test_places_are_a_table():
    assert re.search(r"Lyon, .*France +locality +exact +\d+\.\d% +45\.\d+ +4\.\d+ ", on_terminal("geocode", "Lyon"))


def test_text_sends_no_markup_and_no_control_sequence(capsys):
    span = {"tag": "street", "text": HOSTILE, "confidence": 1.0}
    show_parse({"spans": [span], "country_code": "US", "confidence": 1.0})
    shown = capsys.readouterr().out
    assert r"[bold]Main[/bold] :smile: \u001b]0;x\u0007" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_a_file_on_a_terminal_sends_no_control_sequence(tmp_path):
    (tmp_path / "in.txt").write_text(HOSTILE, encoding="utf-8")
    shown = on_terminal("parse", "--input", tmp_path / "in.txt")
    assert r"\u001b]0;x\u0007" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_a_file_shows_a_bar_and_a_summary(tmp_path):
    (tmp_path / "in.txt").write_text("Lyon\n\n")
    shown = on_terminal("geocode", "--input", tmp_path / "in.txt", "--output", tmp_path / "out.csv")
    assert "2/2 rows" in shown
    assert re.search(
        r"1 answered, 1 not\.\s+confidence: +0.9 or more.*\s+locality +\d +\d +\d\s+The address is empty: 1", shown
    )
