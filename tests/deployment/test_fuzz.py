from benchmarks.fuzz import check_unicode, run_schemathesis


def test_schemathesis_finds_no_server_error_and_no_answer_off_the_schema(server):
    result = run_schemathesis(server.port, examples=5, random_seed=1)
    assert result.returncode == 0, result.stdout + result.stderr


def test_any_unicode_gets_an_answer_whose_spans_fit_its_text(server):
    check_unicode(server.client, examples=40, random_seed=1)
