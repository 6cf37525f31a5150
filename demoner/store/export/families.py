"""The encoders that can be exported, and where each keeps its weights."""

from typing import Any, NamedTuple

import torch

from demoner.errors import DemonerError
from demoner.model.decoding import Array
from demoner.model.network import Network
from demoner.model.windows import DemoIds
from demoner.store.export.weights import Layer, Linear, Norm, Weights

_BERT_LAYER = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "intermediate": "intermediate.dense",
    "output": "output.dense",
    "output_norm": "output.LayerNorm",
}
_DISTILBERT_LAYER = {
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "attention_output": "attention.out_lin",
    "attention_norm": "sa_layer_norm",
    "intermediate": "ffn.lin1",
    "output": "ffn.lin2",
    "output_norm": "output_layer_norm",
}


class _Family(NamedTuple):
    layers: str  # The module that lists the layers.
    parts: dict[str, str]  # Our name for each part of a layer, and the family's.
    activation_key: str  # In the config.


_BERT = _Family("encoder.layer", _BERT_LAYER, "hidden_act")
_FAMILIES = {
    "bert": _BERT,
    "roberta": _BERT,
    "xlm-roberta": _BERT,
    "camembert": _BERT,
    "electra": _BERT,
    "distilbert": _Family("transformer.layer", _DISTILBERT_LAYER, "activation"),
}


@torch.no_grad()
def weights_of(network: Network, demo: DemoIds) -> Weights:
    model = network.encoder.model
    family = _family_of(model.config)
    cache = network.encoder.cache(demo)
    layers = []
    for depth, layer in enumerate(model.get_submodule(family.layers)):
        parts = {ours: _part(layer.get_submodule(theirs)) for ours, theirs in family.parts.items()}
        keys_and_values = _joined(cache[1][depth]) if cache else None
        layers.append(Layer(**parts, demo=keys_and_values))

    embeddings = model.embeddings
    positions = embeddings.position_embeddings.weight[network.layout.first_position :]
    if hasattr(embeddings, "token_type_embeddings"):
        positions = positions + embeddings.token_type_embeddings.weight[0]
    projection = getattr(model, "embeddings_project", None)
    return Weights(
        subwords=_array(embeddings.word_embeddings.weight),
        positions=_array(positions),
        embedding_norm=_part(embeddings.LayerNorm),
        projection=_part(projection) if projection else None,
        layers=layers,
        attention_heads=model.config.num_attention_heads,
        head=network.head,
        transitions=network.transitions(),
    )


def _family_of(config: Any) -> _Family:
    if config.model_type not in _FAMILIES:
        raise DemonerError(
            f"cannot export a {config.model_type} encoder: the ONNX graph has the layers of "
            f"{', '.join(_FAMILIES)} only"
        )
    family = _FAMILIES[config.model_type]
    activation = getattr(config, family.activation_key)
    if activation != "gelu":
        raise DemonerError(f"cannot export this encoder: its activation is {activation}, not gelu")
    return family


def _array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().numpy()


def _part(module: Any) -> Any:
    if isinstance(module, torch.nn.LayerNorm):
        return Norm(_array(module.weight), _array(module.bias), module.eps)
    return Linear(_array(module.weight).T, _array(module.bias))


def _joined(blocks: list[tuple[torch.Tensor, torch.Tensor]]) -> tuple[Array, Array]:
    """The keys and the values of all the blocks, each (heads, subwords, head size)."""
    keys = torch.cat([block_keys for block_keys, _ in blocks], 2)
    values = torch.cat([block_values for _, block_values in blocks], 2)
    return _array(keys[0]), _array(values[0])
