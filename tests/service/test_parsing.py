from service import operations

TEXT = "6220 SE Salmon St, Portland OR 97215"
NORMAL_FORMS = {"formatted", "match_key"}


def test_only_the_items_that_ask_are_normalized(parser):
    items = [{"text": TEXT, "normalize": True}, {"text": TEXT}, {"text": "", "normalize": True}]
    asked, plain, empty = operations.parse(parser, items)
    assert asked.keys() - plain.keys() == NORMAL_FORMS
    assert "SALMON" in asked["formatted"].upper() and asked["match_key"]
    assert (empty["formatted"], empty["match_key"], empty["error"]["type"]) == (None, None, "empty_text")


def test_the_parse_inside_a_geocode_answer_is_normalized(parser, resolver):
    items = [{"text": TEXT, "normalize": True}]
    assert operations.geocode(parser, resolver, items, 1)[0]["parse"] == operations.parse(parser, items)[0]
