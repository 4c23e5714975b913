import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model_store.bundle import load_bundle
from model_store.lexicon import COUNTRY_SLOTS, Kind
from model_store.text.folding import fold_words
from model_store.text.words import split_words

SCRIPT_SAMPLES = {
    "Latin": "Šafaříkova Þingvellir Çeşme Đà Nẵng Győr Świętokrzyska Ærøskøbing Liepāja Gəncə",
    "Cyrillic": "Тверская улица Київ вулиця Ґонти Ђорђа Љубљанска Қарағанды Өскемен Шчучын Ќафа",
    "Greek": "Λεωφόρος Βασιλίσσης Σοφίας Θεσσαλονίκη Ψυχικό Ζωγράφου Ξάνθη",
    "Arabic": "شارع الملك عبد العزيز حي الروضة جدة خیابان ولیعصر تهران گلشن اقبال کراچی",
    "Hebrew": "שדרות רוטשילד תל אביב יפו רחוב ז'בוטינסקי רמת גן קריית שמונה",
    "Devanagari": "महात्मा गाँधी मार्ग लखनऊ छत्रपति शिवाजी टर्मिनस मुंबई काठमाडौँ",
    "Thai": "ถนนสุขุมวิท แขวงคลองเตยเหนือ เขตวัฒนา กรุงเทพมหานคร อำเภอหาดใหญ่ จังหวัดภูเก็ต",
    "Chinese": "北京市朝阳区建国门外大街 上海浦东新区陆家嘴环路 深圳南山科技园 臺北市信義區松壽路 九龍尖沙咀彌敦道",
    "Japanese": "渋谷区恵比寿ガーデンプレイス 横浜市西区みなとみらい 札幌市豊平区 鹿児島県薩摩川内市 那覇市",
    "Korean": "강남구 테헤란로 부산광역시 해운대구 센텀중앙로 경기도 성남시 분당구 판교역로 제주 애월읍 곽지길",
}


@pytest.fixture(scope="module")
def encoder():
    return load_bundle().encoder


def evidence_of(encoder, text, word):
    encoded = encoder.encode([text])
    return encoded.inputs(np.array([[split_words(text).index(word)]]))["evidence"][0, 0]


def kinds_of(encoder, text, word):
    flags = evidence_of(encoder, text, word)[2 * COUNTRY_SLOTS :].reshape(len(Kind), -1)
    return {kind for kind in Kind if flags[kind].any()}


@pytest.mark.parametrize("script", SCRIPT_SAMPLES)
def test_under_two_percent_of_pieces_are_bytes(encoder, script):
    pieces = [piece for word in fold_words(SCRIPT_SAMPLES[script]) for piece in encoder.tokenizer.encode(word)]
    assert sum(map(encoder.tokenizer.is_byte, pieces)) < 0.02 * len(pieces)


def test_a_homograph_has_the_bits_of_both_meanings(encoder):
    assert {Kind.REGION, Kind.COUNTRY} <= kinds_of(encoder, "Georgia", "Georgia")


def test_a_town_is_flagged_only_beside_its_own_postcode(encoder):
    assert Kind.TOWN_AND_ITS_POSTCODE in kinds_of(encoder, "01069 Dresden", "Dresden")
    assert Kind.TOWN_AND_ITS_POSTCODE not in kinds_of(encoder, "80331 Dresden", "Dresden")


def test_the_anchor_names_every_country_that_has_the_postcode(encoder):
    assert evidence_of(encoder, "75001", "75001")[:COUNTRY_SLOTS].sum() >= 4


def test_a_name_does_not_run_across_a_comma(encoder):
    assert Kind.METROPOLIS in kinds_of(encoder, "San Francisco", "Francisco")
    assert Kind.METROPOLIS not in kinds_of(encoder, "San, Francisco", "Francisco")


@given(st.lists(st.text() | st.sampled_from(["01069 Dresden", "Paris", "75001"]), min_size=1, max_size=5))
def test_a_text_is_encoded_alike_alone_and_in_a_batch(encoder, texts):
    together, alone = encoder.encode(texts), [encoder.encode([text]) for text in texts]
    for field in ("pieces", "traits", "evidence"):
        assert np.array_equal(getattr(together, field), np.concatenate([getattr(one, field) for one in alone]))


def test_a_very_long_text_is_read_whole_in_short_windows(encoder):
    groups = [rows for _, rows in encoder.encode(["1a" * 500]).groups(512)]
    assert sorted(word for rows in groups for word in rows.ravel()) == list(range(1000))
    assert max(rows.shape[1] for rows in groups) < 100
