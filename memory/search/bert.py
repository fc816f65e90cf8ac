"""BERT's forward pass over the weights as their makers publish them, for the models that we do not take as ONNX."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Bert:
    def __init__(self, config: str, weights: str) -> None:
        self._config = json.loads(Path(config).read_bytes())
        self._weights = _mapped(weights)

    def read(self, ids: list[list[int]], types: list[list[int]]) -> list[Floats]:
        """For each text, a vector for each token. The texts lie end to end, so no time goes into padding."""
        ends = np.cumsum([len(tokens) for tokens in ids])[:-1]
        places = [range(len(tokens)) for tokens in ids]
        word, position, kind = (
            self._weights[f"embeddings.{name}_embeddings.weight"][np.concatenate(rows)]
            for name, rows in (("word", ids), ("position", places), ("token_type", types))
        )
        state = self._normed("embeddings", word + position + kind)
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            asked = (self._dense(f"{layer}.attention.self.{name}", state) for name in ("query", "key", "value"))
            texts = zip(*(np.split(part, ends) for part in asked), strict=True)
            heard = np.concatenate([self._attend(*text) for text in texts])
            state = self._added(f"{layer}.attention.output", heard, state)
            state = self._added(f"{layer}.output", _gelu(self._dense(f"{layer}.intermediate.dense", state)), state)
        return np.split(state, ends)

    def classify(self, ids: list[list[int]], types: list[list[int]]) -> Floats:
        first = np.stack([tokens[0] for tokens in self.read(ids, types)])
        return self._dense("classifier", np.tanh(self._dense("pooler.dense", first)))[:, 0]

    def _attend(self, *parts: Floats) -> Floats:
        count, heads = len(parts[0]), self._config["num_attention_heads"]
        query, key, value = (part.reshape(count, heads, -1).transpose(1, 0, 2) for part in parts)
        weights = (query * query.shape[2] ** -0.5) @ key.transpose(0, 2, 1)
        weights -= weights.max(axis=2, keepdims=True)
        np.exp(weights, out=weights)
        mixed: Floats = weights @ value / weights.sum(axis=2, keepdims=True)
        return mixed.transpose(1, 0, 2).reshape(count, -1)

    def _dense(self, name: str, values: Floats) -> Floats:
        result = values @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _added(self, name: str, values: Floats, state: Floats) -> Floats:
        return self._normed(name, self._dense(f"{name}.dense", values) + state)

    def _normed(self, name: str, values: Floats) -> Floats:
        values -= values.mean(axis=1, keepdims=True)
        values /= np.sqrt((values * values).mean(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        values *= self._weights[f"{name}.LayerNorm.weight"]
        values += self._weights[f"{name}.LayerNorm.bias"]
        return values


def _gelu(values: Floats) -> Floats:
    """The usual approximation, as numpy has no erf. In place and by blocks, which stay in the processor's cache."""
    for start in range(0, len(values), 32):
        block = values[start : start + 32]
        block *= 0.5 + 0.5 * np.tanh(block * (0.79788456 + 0.03567741 * block * block))
    return values


def _mapped(file: str) -> dict[str, Floats]:
    """The tensors of a safetensors file. They are mapped, so the rows of a vocabulary that go unused are never read."""
    data = np.asarray(np.memmap(file, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    tensors = {}
    for name, about in json.loads(data[8:start].tobytes()).items():
        if about.get("dtype") == "F32":
            first, last = about["data_offsets"]
            tensor = data[start + first : start + last].view(np.float32).reshape(about["shape"])
            # numpy multiplies quickly only what is aligned, and not every file is.
            tensors[name.removeprefix("bert.")] = tensor if "word_embeddings" in name else np.require(tensor, None, "A")
    return tensors
