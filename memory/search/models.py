"""The local models: two that turn a text into a vector, and one that reads a query beside a text."""

import os
from functools import cache
from typing import Protocol

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from .bert import Bert, Floats
from .hub import files_of, loading

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DIMENSIONS = 384
MOST_TOKENS = 256


class Encoder(Protocol):
    def read(self, ids: list[list[int]], types: list[list[int]]) -> list[Floats]: ...


class Onnx:
    def __init__(self, file: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the import itself makes a device id and starts an uploader
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for the builds that report through Windows
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1  # one short text is too little work to share out
        self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    def read(self, ids: list[list[int]], types: list[list[int]]) -> list[Floats]:
        """One text at a time, as an int8 model's vectors vary with the rest of their batch."""
        vectors = []
        for tokens, kinds in zip(ids, types, strict=True):
            rows = {"input_ids": tokens, "token_type_ids": kinds, "attention_mask": [1] * len(tokens)}
            vectors.append(self._session.run(None, {key: np.array([row], np.int64) for key, row in rows.items()})[0][0])
        return vectors


def embed(model: str, texts: list[str]) -> Floats:
    """A vector of length one for each text."""
    with loading(model):
        encoder: Encoder = _onnx(model) if model == ENGLISH else _bert(model)
        means = np.stack([tokens.mean(axis=0) for tokens in encoder.read(*_tokens(model, texts))])
    vectors: Floats = means / np.linalg.norm(means, axis=1, keepdims=True)
    return vectors


def judge(query: str, texts: list[str]) -> list[float]:
    """How well each English text answers the query, as log odds."""
    with loading(RERANKER):
        return list(map(float, _bert(RERANKER).classify(*_tokens(RERANKER, [(query, text) for text in texts]))))


def _tokens(model: str, texts: list[str] | list[tuple[str, str]]) -> tuple[list[list[int]], list[list[int]]]:
    encodings = [_tokenizer(model).encode(text, padding=None, truncation=Truncation(MOST_TOKENS)) for text in texts]
    return [encoding.ids for encoding in encodings], [encoding.type_ids for encoding in encodings]


@cache
def _tokenizer(model: str) -> CompiledTokenizer:
    return Tokenizer.from_file(*files_of(model, "tokenizer.json")).compile()


@cache
def _onnx(model: str) -> Onnx:
    return Onnx(*files_of(model, "onnx/model_quantized.onnx"))


@cache
def _bert(model: str) -> Bert:
    return Bert(*files_of(model, "config.json", "model.safetensors"))
