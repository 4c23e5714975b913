import json
from importlib.metadata import version

import pytest

from tests.server import run_waypost


def test_parse_prints_the_http_answer_and_needs_no_gazetteer(client, tmp_path):
    text = "Prager Straße 8, 01069 Dresden"
    result = run_waypost(
        "parse", text, "--country-hint", "de", "--device", "cpu", WAYPOST_CACHE_DIR=str(tmp_path), NUMBA_CACHE_DIR=""
    )
    assert json.loads(result.stdout) == client.post("/parse", json={"text": text, "country_hint": "de"}).json()
    assert [path.name for path in tmp_path.iterdir()] == ["numba"]
    assert list(tmp_path.rglob("*.nbc")), "the compiled code belongs in the cache folder"


def test_geocode_takes_the_http_options_as_flags(client):
    options = {"limit": 2, "country": "us,ca", "country_hint": "ca", "lat": 43.7, "lon": -70.3, "lang": "fr"}
    flags = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", str(value))]
    result = run_waypost("geocode", "Portland", "--device", "cpu", *flags)
    assert json.loads(result.stdout) == client.get("/geocode", params={"q": "Portland", **options}).json()


def test_control_characters_reach_the_terminal_escaped():
    text = "1 Main St \x1b[2J \x9b2J \u202e"
    output = run_waypost("parse", text).stdout
    assert json.loads(output)["text"] == text
    assert output.isascii()
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["parse", ""], "The text is empty"),
        (["parse", b"K\xf6ln"], "not valid UTF-8"),
        (["parse", "Paris", "--country-hint", "France"], "'France' is not an ISO"),
        (["geocode", "Paris", "--lat", "48"], "lat and lon must be given together"),
        (["geocode", "Paris", "--limit", "0"], "limit: Input should be greater"),
    ],
)
def test_a_bad_argument_is_explained(arguments, cause):
    result = run_waypost(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


def test_version():
    assert run_waypost("--version").stdout == f"waypost {version('waypost')}\n"


def test_onnxruntimes_telemetry_is_off_and_leaves_no_device_id(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    result = run_waypost("parse", "Paris", ORT_DISABLE_TELEMETRY="", **home)
    assert result.returncode == 0
    assert list(tmp_path.rglob("deviceid")) == []
