"""The two papers' figures, and how a measured row's protocol differs from theirs."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from demoner.demonstrations.strategies import stored_strategy
from demoner.experiments.cells import spell
from demoner.experiments.summary import MethodRuns

CITATIONS = {
    "demonstration": "Lee, Agarwal, Kadakia, Pujara and Ren: Good Examples Make A Faster Learner: "
    "Simple Demonstration-based Learning for Low-resource NER",
    "lsp": "LSP: Empowering Few-Shot NER with Demonstration Augmentation via Label Subset "
    "Partition (anonymous ACL submission)",
}
_LLMS = {"qwen": r"qwen1\.5-32b", "mixtral": "mixtral-8x7b", "deepseek": "deepseek-(chat|v3)$"}
_RUNS = {"demonstration": 15, "lsp": 3}
# A figure holds only at these values, unless its own setting gives another.
_IMPLIED = {
    "demonstration": {"source": "null", "demos": "null"},
    "lsp": {
        "strategy": "kshot",
        "demos": "null",
        "mask_sentences": "false",
        "label_accuracy": "null",
        "proportion": "0.5",
        "duplicates": "1",
    },
}
_PROTOCOL = {"recipe": "paper", "paper_filter": True, "label_tokens": "vocabulary"}


@dataclass(frozen=True)
class Figure:
    """`value` and `deviation` are as printed in the paper's table."""

    paper: str
    table: str
    measure: str
    corpus: str
    setting: Mapping[str, str]
    value: str
    deviation: str


@cache
def _figures() -> list[Figure]:
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    for row in rows:
        row["setting"] = dict(pair.split("=") for pair in row["setting"].split())
    return [Figure(**row) for row in rows]


def published(row: MethodRuns, measure: str) -> list[Figure]:
    """The figures for this row's setting. Tables that repeat a value are given once."""
    if "predictions" in row.settings:
        return []
    paper, ours = "lsp" if "llm" in row.settings else "demonstration", _as_published(row.settings)
    found: dict[str, Figure] = {}
    for figure in _figures():
        if (figure.paper, figure.measure, figure.corpus) == (paper, measure, ours["corpus"]):
            implied = {} if measure == "correlation" else _IMPLIED[paper]
            if all(ours[key] == value for key, value in {**implied, **figure.setting}.items()):
                found.setdefault(figure.value, figure)
    return list(found.values())


def _as_published(settings: Mapping[str, Any]) -> dict[str, str]:
    ours = {key: spell(value) for key, value in settings.items()}
    if "llm" in ours:
        names = [name for name, pattern in _LLMS.items() if re.search(pattern, ours["llm"].lower())]
        ours["llm"] = names[0] if names else ""
    source = settings.get("source")
    if isinstance(source, dict) and source.get("corpus") == "conll":
        ours["source"] = "conll"
    return ours


def differences(row: MethodRuns, figure: Figure) -> list[str]:
    """How the row was measured, where the paper did otherwise."""
    settings, first = row.settings, row.records[0]
    found = [f"{key}={spell(settings[key])}" for key in ("test", "label_map") if settings[key]]
    if figure.paper == "demonstration":
        protocol, strategy = dict(_PROTOCOL), stored_strategy(settings["strategy"])
        if not strategy.shows_anything:
            del protocol["label_tokens"]
        if strategy.is_searched:
            protocol["search"] = "exhaustive"
        found += [f"{k}={spell(settings[k])}" for k, v in protocol.items() if settings[k] != v]
        known = {*protocol, *figure.setting}
        found += [f"{k}={spell(v)}" for k, v in row.chosen.items() if k not in known]
        if settings["keep"] == "best" and "dev" not in first["data"]:
            found.append("no dev data")
        if settings["test_limit"]:
            found.append(f"{first['scores']['sentences']:,} of the test sentences")
        if settings["train"] or any("drawn" in r["data"]["train"]["origin"] for r in row.records):
            found.append("other training samples")
    else:
        found.append("our own prompt wording and copy of the corpus")
        found.append(f"the same {first['scores']['sentences']:,} test sentences for every seed")
        if settings["size"] != "all":
            found.append(f"demonstrations from {settings['size']} sentences")
        if figure.measure in ("lm", "correlation"):
            found.append("LSPI by the paper's equation, without its program's padding")
        if figure.measure == "seconds_per_sentence":
            found.append("other hardware")
    if len(row.records) != (runs := _RUNS[figure.paper]):
        found.append(f"{len(row.records)} in place of {runs} runs")
    return found
