import pytest
from hypothesis import given
from hypothesis import strategies as st

from model_store.labels import TAGS, Span
from service.normalize import normalized


@pytest.fixture
def clean(parser):
    def normalize(text):
        [parsed] = parser.parse([text])
        return normalized(parsed.spans, parsed.country_code)

    return normalize


@pytest.mark.parametrize(
    ("text", "formatted"),
    [
        (
            "6220 se salmon st apt 4b portland oregon 972151234",
            "6220 Southeast Salmon Street, Apt 4B, Portland, OR 97215-1234",
        ),
        ("350 W. 42ND ST., NEW YORK, NY, USA", "350 West 42nd Street, New York, NY, United States"),
        ("12 St. Paul St, Burlington VT", "12 Saint Paul Street, Burlington, VT"),
        ("1900 E St NW, Washington DC 20415", "1900 E Street Northwest, Washington, DC 20415"),
        ("10 Ky 15, Hazard KY 41701", "10 Ky 15, Hazard, KY 41701"),
        ("10 Main St Bypass, Salem OR", "10 Main Street Bypass, Salem, OR"),
        ("po box 12, salem or 97301", "PO Box 12, Salem, OR 97301"),
        ("flat 2, 10 downing st london sw1a2aa", "Flat 2, 10 Downing Street, London, SW1A 2AA"),
        ("12 bis r. de l'eglise, paris 75015", "12 bis Rue de l'Eglise, 75015 Paris"),
        ("8 Hauptstr., Dresden 01069", "Hauptstraße 8, 01069 Dresden"),
        ("Karl-Marx-Str. 8a, 12043 Berlin", "Karl-Marx-Straße 8A, 12043 Berlin"),
    ],
)
def test_formatted(clean, text, formatted):
    assert clean(text)["formatted"] == formatted


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("6220 SE Salmon St Apt 4B, Portland OR 97215", "6220 southeast salmon street #4-b portland oregon 97215-1234"),
        ("350 5th Ave, 3rd Floor, New York, NY", "350 Fifth Avenue Fl 3, New York, New York"),
        ("P.O. Box 12, Salem OR 97301", "Post Office Box 12 Salem 97301"),
        ("10 Downing Street, London SW1A 2AA", "10 DOWNING ST LONDON SW1A2AA UK"),
        ("12 bis boulevard Saint-Germain, 75005 Paris", "12b bd st germain paris 75005"),
        ("Müllerstraße 8, 80469 München", "8 Muellerstr., Muenchen 80469"),
        ("Main St & Elm St, Salem OR", "Elm Street and Main Street, Salem, Oregon"),
    ],
)
def test_spellings_share_a_key(clean, one, other):
    assert clean(one)["match_key"] == clean(other)["match_key"] is not None


def test_neighbours_have_different_keys(clean):
    lines = "12 N Main St", "14 N Main St", "12A N Main St", "12 S Main St", "12 N Main Ave", "12 N Main St Apt 1"
    lines += "12 N Main St Apt 2", "12 N Main St Floor 2", "PO Box 12", "PO Box 13", "RR 1 Box 2", "PMB 12"
    texts = [f"{line}, Salem, OR 97301" for line in lines]
    texts += [f"12 N Main St, {place}" for place in ("Salem, OR 97302", "Keizer, OR 97301", "Salem, OR", "Salem, MA")]
    assert len({clean(text)["match_key"] for text in texts}) == len(texts)


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("Flat 1, {} House, 10 High St, Leeds LS1 1AA", "Rose", "Lily"),
        ("Rua {} 10, São Paulo", "D", "E"),
        ("10 Main St #{}1, Salem OR", "N", "U"),
        ("PO Box {}, Salem OR", "1-23", "12-3"),
        ("{} Main St, Salem OR", "1/2", "1-2"),
        ("10 {} St, Washington, DC 20001", "E", "East"),
        ("{} Markt 1, 10827 Berlin", "Am", "Zum"),
    ],
)
def test_look_alikes_have_different_keys(clean, template, one, other):
    assert clean(template.format(one))["match_key"] != clean(template.format(other))["match_key"]


def test_a_place_alone_has_no_key(clean):
    assert clean("Portland, Oregon") == {"formatted": "Portland, OR", "match_key": None}
    assert normalized([], None) == {"formatted": None, "match_key": None}


@given(
    st.dictionaries(st.sampled_from(TAGS), st.text(min_size=1, max_size=12)),
    st.sampled_from(["US", "DE", "FR", "CN", "XK"]),
)
def test_any_parts_are_normalized_and_only_a_street_or_box_gives_a_key(parts, country):
    result = normalized([Span(tag, text, 0, 0) for tag, text in parts.items()], country)
    assert result["match_key"] is None or any(tag.startswith(("street", "intersection", "po_box")) for tag in parts)
