"""A network's weights as arrays, under the same names for every BERT-like encoder."""

from dataclasses import dataclass

from demoner.model.decoding import Array, Transitions
from demoner.model.heads.base import Head


@dataclass(frozen=True)
class Linear:
    weight: Array  # (inputs, outputs)
    bias: Array


@dataclass(frozen=True)
class Norm:
    weight: Array
    bias: Array
    epsilon: float


@dataclass(frozen=True)
class Layer:
    query: Linear
    key: Linear
    value: Linear
    attention_output: Linear
    attention_norm: Norm
    intermediate: Linear
    output: Linear
    output_norm: Norm
    # The demonstration's keys and values, each (heads, subwords, head size).
    demo: tuple[Array, Array] | None


@dataclass(frozen=True)
class Weights:
    subwords: Array  # (vocabulary, embedding)
    positions: Array  # From the input's first position, with the token type's embedding added.
    embedding_norm: Norm
    projection: Linear | None  # Small ELECTRA models have narrower embeddings than layers.
    layers: list[Layer]
    attention_heads: int
    head: Head
    transitions: Transitions
