import pytest
from hypothesis import given
from hypothesis import strategies as st

from model_store.labels import LABEL_IDS, TAGS
from model_store.text.folding import fold, fold_words
from model_store.text.words import split_with_gaps, split_words
from model_store.word_batch import split_batch


def test_label_ids_are_append_only():
    released = (
        "country region locality dependent_locality postcode subregion cedex venue street house_number street_prefix "
        "street_suffix unit po_box intersection_a intersection_b prefecture municipality district block sub_block "
        "building_number building_name"
    )
    assert " ".join(TAGS[:23]) == released
    assert (LABEL_IDS["O"], LABEL_IDS["B-country"], LABEL_IDS["I-building_name"]) == (0, 1, 46)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Bautzner Straße 101", ["Bautzner", "Straße", "101"]),
        ("Denver,CO80202", ["Denver", "CO", "80202"]),
        ("Main St. #7", ["Main", "St", ".", "#", "7"]),
        ("柏市若柴12", ["柏", "市", "若", "柴", "12"]),
        ("Cafe\u0301 नई दिल्ली", ["Cafe\u0301", "नई", "दिल्ली"]),
    ],
)
def test_words_keep_runs_of_digits_and_letters_whole(text, words):
    assert split_words(text) == words


@pytest.mark.parametrize(("word", "plain"), [("Straße", "strasse"), ("ŁÓDŹ", "lodz"), ("１２", "12"), ("٤٢", "42")])
def test_folding(word, plain):
    assert fold(word) == plain


def test_folding_ignores_how_an_accent_is_encoded():
    assert fold_words("Orle\u0301ans") == fold_words("ORLÉANS") == ["orleans"]


@given(st.text())
def test_words_and_gaps_join_back_into_the_text(text):
    assert "".join(split_with_gaps(text)) == text


@given(st.lists(st.text(), max_size=5))
def test_offsets_point_into_each_words_own_text(texts):
    batch = split_batch(texts)
    for text, first, last in zip(texts, batch.bounds, batch.bounds[1:], strict=False):
        offsets = zip(batch.starts[first:last], batch.ends[first:last], strict=True)
        assert [text[start:end] for start, end in offsets] == split_words(text)
