import logging

import pytest

from model_store.bundle import load_bundle
from service.parser.parser import Parser
from service.parser.session import DeviceError, graph_session
from tests.addresses import addresses_in_real_towns


@pytest.fixture(scope="module")
def has_gpu():
    return Parser.load(device="auto").device == "cuda"


def tags(parse):
    return [span[:4] for span in parse.spans]


def test_the_fp16_graph_agrees_with_int8(parser):
    bundle, texts = load_bundle(), addresses_in_real_towns(2000)
    halves = Parser(bundle, graph_session(bundle, "fp16")).parse(texts)
    agreeing = sum(tags(half) == tags(whole) for half, whole in zip(halves, parser.parse(texts), strict=True))
    assert agreeing >= 0.99 * len(texts)


def test_cpu_says_nothing(caplog):
    with caplog.at_level(logging.INFO, "waypost"):
        assert Parser.load(device="cpu").device == "cpu"
    assert not caplog.records


def test_auto_says_once_that_it_falls_back(caplog, has_gpu):
    with caplog.at_level(logging.INFO, "waypost"):
        Parser.load(device="auto").parse(["10 Main St"])
    assert sum("Running on the CPU" in message for message in caplog.messages) == (0 if has_gpu else 1)


def test_cuda_runs_or_gives_the_reason(parser, has_gpu):
    if has_gpu:
        texts = ["123 Main St Apt 456 Oakland CA"]
        assert tags(Parser.load(device="cuda").parse(texts)[0]) == tags(parser.parse(texts)[0])
    else:
        with pytest.raises(DeviceError, match=r"Cannot use the device cuda: .*(driver|CUDA)"):
            Parser.load(device="cuda")
