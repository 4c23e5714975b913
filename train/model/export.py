"""Writes a fitted tagger as a bundle, and restores one from a bundle."""

import contextlib
import io
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime.transformers.float16 import convert_float_to_float16
from torch import Tensor

from model_store.bundle import GRAPHS, LEXICON, TOKENIZER, TRANSITIONS, Bundle, write_manifest
from model_store.encoder import Encoder
from train.config import ModelConfig
from train.corpus.records import Row, thinned
from train.files import staged
from train.model.batches import plain_batches
from train.model.folding import with_folded_attention
from train.model.network import Tagger
from train.model.quantise import input_ranges, quantise, take_rounded_weights
from train.model.reshapes import fix_reshapes

_OPSET = 20
_RANGE_BATCH_WORDS = 4096
_MOST_RANGE_ROWS = 10_000


class _Served(Tagger):
    def forward(self, pieces: Tensor, traits: Tensor, evidence: Tensor) -> tuple[Tensor, Tensor]:
        emissions, countries = super().forward(pieces, traits, evidence)
        return emissions, countries.softmax(dim=1)


def write_bundle(model: Tagger, encoder: Encoder, rows: Sequence[Row], out: Path, training: dict[str, Any]) -> None:
    """`rows` are typical texts, from which the int8 scales are fixed."""
    served = _Served(model.config, encoder).eval()
    served.load_state_dict(model.state_dict())
    batches = plain_batches(thinned(rows, _MOST_RANGE_ROWS), encoder, _RANGE_BATCH_WORDS)
    folded = with_folded_attention(served)
    int8, rounded = quantise(_trace(folded, encoder), input_ranges(folded, batches))
    # This graph keeps the network's own form, so that fine-tuning can restore it.
    floats = _trace(served, encoder)
    take_rounded_weights(floats, rounded)
    with staged(out) as draft:
        draft.mkdir()
        onnx.save(int8, draft / GRAPHS["int8"])
        onnx.save(convert_float_to_float16(floats, keep_io_types=True), draft / GRAPHS["fp16"])
        np.save(draft / TRANSITIONS, served.transitions.detach().numpy())
        (draft / TOKENIZER).write_bytes(encoder.tokenizer.serialized_model_proto())
        encoder.lexicon.save(draft / LEXICON)
        write_manifest(draft, list(encoder.countries), training | {"model": model.config.model_dump()})


def restore_model(bundle: Bundle) -> Tagger:
    """The bundle's tagger, with the weights of its fp16 graph."""
    model = Tagger(ModelConfig(**bundle.training["model"]), bundle.encoder)
    stored = {
        tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(bundle.graph("fp16")).graph.initializer
    }
    stored["transitions"] = bundle.transitions
    model.load_state_dict({name: torch.tensor(stored[name], dtype=torch.float32) for name in model.state_dict()})
    return model


def _trace(model: Tagger, encoder: Encoder) -> onnx.ModelProto:
    encoded = encoder.encode(["1 Main St Oakland CA"] * 3)
    _, rows = next(encoded.groups(len(encoded.pieces)))
    inputs = {name: torch.from_numpy(value) for name, value in encoded.inputs(rows).items()}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        program = torch.onnx.export(
            model,
            kwargs=inputs,
            dynamic_shapes={name: {0: "texts", 1: "words"} for name in inputs},
            output_names=["emissions", "countries"],
            opset_version=_OPSET,
            dynamo=True,
        )
    assert program is not None
    graph = program.model_proto
    # The exporter notes source paths on every node. They do not belong in a shipped file.
    for part in (graph.graph, *graph.graph.node, *graph.graph.input, *graph.graph.output, *graph.graph.initializer):
        del part.metadata_props[:]
    fix_reshapes(graph.graph)
    del graph.graph.value_info[:]
    return graph
