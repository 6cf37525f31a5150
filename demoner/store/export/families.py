"""The encoders that can be exported, and where each keeps its weights."""

from typing import Any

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
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}
_DISTILBERT_LAYER = {
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "merge": "attention.out_lin",
    "attention_norm": "sa_layer_norm",
    "expand": "ffn.lin1",
    "contract": "ffn.lin2",
    "output_norm": "output_layer_norm",
}
# For each model type: where its layers are, their parts, and the activation's name in the config.
_FAMILIES = {
    **dict.fromkeys(
        ("bert", "roberta", "xlm-roberta", "camembert", "electra"),
        ("encoder.layer", _BERT_LAYER, "hidden_act"),
    ),
    "distilbert": ("transformer.layer", _DISTILBERT_LAYER, "activation"),
}


@torch.no_grad()
def weights_of(network: Network, demo: DemoIds) -> Weights:
    model = network.encoder.model
    if (kind := model.config.model_type) not in _FAMILIES:
        raise DemonerError(
            f"cannot export a {kind} encoder: the ONNX graph has the layers of "
            f"{', '.join(_FAMILIES)} only"
        )
    stack, parts, activation = _FAMILIES[kind]
    if (name := getattr(model.config, activation)) != "gelu":
        raise DemonerError(f"cannot export this encoder: its activation is {name}, not gelu")
    cache = network.encoder.cache(demo)
    layers = [
        Layer(
            **{ours: _part(layer.get_submodule(theirs)) for ours, theirs in parts.items()},
            demo=_joined(cache[1][depth]) if cache else None,
        )
        for depth, layer in enumerate(model.get_submodule(stack))
    ]
    embeddings = model.embeddings
    positions = embeddings.position_embeddings.weight[network.encoder.layout.first_position :]
    if hasattr(embeddings, "token_type_embeddings"):
        positions = positions + embeddings.token_type_embeddings.weight[0]
    projection = getattr(model, "embeddings_project", None)
    return Weights(
        subwords=_array(embeddings.word_embeddings.weight),
        positions=_array(positions),
        embedding_norm=_part(embeddings.LayerNorm),
        projection=projection and _part(projection),
        layers=layers,
        attention_heads=model.config.num_attention_heads,
        head=network.head,
        transitions=network.transitions(),
    )


def _array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().numpy()


def _part(module: Any) -> Any:
    if isinstance(module, torch.nn.LayerNorm):
        return Norm(_array(module.weight), _array(module.bias), module.eps)
    return Linear(_array(module.weight).T, _array(module.bias))


def _joined(blocks: list[tuple[torch.Tensor, torch.Tensor]]) -> tuple[Array, Array]:
    keys, values = (_array(torch.cat(side, 2)[0]) for side in zip(*blocks, strict=True))
    return keys, values
