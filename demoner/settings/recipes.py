"""Named sets of defaults. The schema's own defaults are the `fast` recipe."""

from typing import Any

_PAPER: dict[str, Any] = {
    "strategy": "popular",
    "try_nothing": False,
    "label_style": "data",
    "attention": "full",
    "demo_refresh": 0,
    "recase": False,
    "word_state": "first",
    "drop_layers": 0.0,
    "epochs": 50,
    "batch_size": 10,
    "learning_rate": 2e-5,
    "layer_decay": 1.0,
    "head_learning_rate": 2e-5,
    "warmup": 0.0,
    "average": 0.0,
    "freeze_embeddings": False,
    "constrain_crf": False,
    "crf_start": "normal",
    "head_start": "random",
    "factor_head": False,
    "swap_mentions": 0.0,
    "embedding_noise": 0.0,
    "dropout": None,
    "head_dropout": 0.0,
    "margin": 0.0,
    "outside_bias": 0.0,
    "keep": "best",
    "dev_limit": 0,
}

RECIPES: dict[str, dict[str, Any]] = {"fast": {}, "paper": _PAPER}
