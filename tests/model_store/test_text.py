import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from model_store.labels import LABEL_IDS, TAGS
from model_store.text.folding import fold, fold_words
from model_store.text.postcodes import find_postcodes
from model_store.text.words import split_with_gaps, split_words
from model_store.word_batch import split_batch
from model_store.word_memo import WordMemo

# The splitting of FOLDING_VERSION 1, which released bundles and gazetteers rely on.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"
SPACED = rf"[\p{{L}}--{UNSPACED}]"
RELEASED_WORD = regex.compile(
    rf"\d+|{SPACED}[{SPACED}\p{{M}}\u00ad\u200c\u200d]*|[{UNSPACED}&&[\p{{L}}\p{{Nl}}]][\p{{M}}ﾞﾟ]*"
    r"""|[#&()@"°№〒½¼¾（）]|\.(?!\p{L})|(?<!\p{L})['’](?=\p{L})|(?<=\p{L})['’](?!\p{L})""",
    regex.VERSION1,
)
TEXTS = st.text() | st.text("aB1 .,'’-#\n\x00\xadé\u0301東ｶﾞ٣½〇ก่\u200d")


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


@given(TEXTS)
def test_words_are_split_as_released(text):
    assert split_words(text) == RELEASED_WORD.findall(text)


@given(st.lists(TEXTS, max_size=5))
def test_offsets_point_into_each_words_own_text(texts):
    batch = split_batch(texts)
    for text, first, last in zip(texts, batch.bounds, batch.bounds[1:], strict=False):
        offsets = zip(batch.starts[first:last], batch.ends[first:last], strict=True)
        assert [text[start:end] for start, end in offsets] == split_words(text)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("221b Baker St, London nw1 6xe", {"221": {"221"}, "nw1": {"NW1"}, "nw1 6xe": {"NW16XE", "NW1"}}),
        ("Dublin D6W XY12", {"D6W": {"D6W"}, "XY12": {"XY12"}, "D6W XY12": {"D6WXY12", "D6W"}}),
        ("Großstraße, 1012 ab Amsterdam", {"1012": {"1012"}, "1012 ab": {"1012AB", "1012"}}),
        ("1012 Abé, A1road", {"1012": {"1012"}}),
        ("〒１６０－００２３", {"１６０": {"160"}, "００２３": {"0023"}, "１６０－００２３": {"1600023"}}),
    ],
)
def test_postcodes_are_found_by_their_shape(text, found):
    keys = {}
    for mention in find_postcodes(text):
        keys.setdefault(text[mention.start : mention.end], set()).add(mention.key)
    assert keys == found


def test_words_have_one_shape_if_they_look_alike():
    alike = [
        "Main Żory McCo",
        "main żory",
        "MAIN ŻORY",
        "ǅain दिलि",
        "1234 ١٢٣٤",
        "0123 ٠١٢٣",
        "Street Boulevard",
        "# &",
    ]
    shapes = [set(split_batch([words]).shapes) for words in alike]
    assert all(len(own) == 1 for own in shapes) and len(set.union(*shapes)) == len(alike)


def test_the_word_memo_computes_each_word_once_and_outlives_overflow_and_failure():
    asked = []

    def compute(words):
        asked.extend(words)
        return [b"%6d" % int(word) for word in words]

    def numbers(text):
        records, offsets = memo.look_up(split_batch([text]))
        return [int(records[offset : offset + 6].tobytes()) for offset in offsets]

    memo = WordMemo(compute)
    assert numbers("1 23 1") == [1, 23, 1] and numbers("23 4") == [23, 4]
    assert asked == ["1", "23", "4"]
    assert numbers(" ".join(map(str, range(140_000)))) == list(range(140_000))
    with pytest.raises(ValueError, match="seven"):
        numbers("900000 seven")
    assert numbers("900000 1") == [900_000, 1]
