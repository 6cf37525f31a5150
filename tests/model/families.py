"""Small, untrained encoders of each family."""

from tests.helpers import TINY

SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
FAMILIES = {
    "bert": (TINY, {}),
    "roberta": ("roberta-base", {"max_position_embeddings": 514}),
    "distilbert": (TINY, {"hidden_dim": 64}),
    "electra": (TINY, {"embedding_size": 16}),
    "albert": (TINY, {"embedding_size": 16}),
    "modernbert": ("answerdotai/ModernBERT-base", {"local_attention": 16}),
    "deberta-v2": (TINY, {"relative_attention": True}),
}
