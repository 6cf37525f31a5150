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
    merge: Linear
    attention_norm: Norm
    expand: Linear
    contract: Linear
    output_norm: Norm
    demo: tuple[Array, Array] | None  # Keys and values, each (heads, subwords, head size).


@dataclass(frozen=True)
class Weights:
    subwords: Array
    positions: Array  # From the input's first position, with the token type's embedding added.
    embedding_norm: Norm
    projection: Linear | None  # Small ELECTRA models have narrower embeddings than layers.
    layers: list[Layer]
    attention_heads: int
    head: Head
    transitions: Transitions
