"""The two papers' figures, and how a measured row's protocol differs from theirs."""

import csv
import re
from collections.abc import Iterator, Mapping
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
    paper = "lsp" if "llm" in row.settings else "demonstration"
    ours = _as_published(row.settings)
    implied = {} if measure == "correlation" else _IMPLIED[paper]
    found: dict[str, Figure] = {}
    for figure in _figures():
        if (figure.paper, figure.measure, figure.corpus) != (paper, measure, ours["corpus"]):
            continue
        required = {**implied, **figure.setting}
        if all(ours[key] == value for key, value in required.items()):
            found.setdefault(figure.value, figure)
    return list(found.values())


def _as_published(settings: Mapping[str, Any]) -> dict[str, str]:
    """The settings, spelled as published.csv spells them."""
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
    settings = row.settings
    found = [f"{key}={spell(settings[key])}" for key in ("test", "label_map") if settings[key]]
    if figure.paper == "demonstration":
        found += _from_the_demonstration_paper(row, figure)
    else:
        found += _from_the_lsp_paper(row, figure)
    if len(row.records) != _RUNS[figure.paper]:
        found.append(f"{len(row.records)} in place of {_RUNS[figure.paper]} runs")
    return found


def _from_the_demonstration_paper(row: MethodRuns, figure: Figure) -> Iterator[str]:
    settings = row.settings
    first = row.records[0]
    strategy = stored_strategy(settings["strategy"])
    protocol = dict(_PROTOCOL)
    if not strategy.shows_anything:
        del protocol["label_tokens"]
    if strategy.is_searched:
        protocol["search"] = "exhaustive"
    for key, value in protocol.items():
        if settings[key] != value:
            yield f"{key}={spell(settings[key])}"
    for key, value in row.chosen.items():
        if key not in protocol and key not in figure.setting:
            yield f"{key}={spell(value)}"
    if settings["keep"] == "best" and "dev" not in first["data"]:
        yield "no dev data"
    if settings["test_limit"]:
        yield f"{first['scores']['sentences']:,} of the test sentences"
    is_drawn = any("drawn" in record["data"]["train"]["origin"] for record in row.records)
    if settings["train"] or is_drawn:
        yield "other training samples"


def _from_the_lsp_paper(row: MethodRuns, figure: Figure) -> Iterator[str]:
    yield "our own prompt wording and copy of the corpus"
    yield f"the same {row.records[0]['scores']['sentences']:,} test sentences for every seed"
    if row.settings["size"] != "all":
        yield f"demonstrations from {row.settings['size']} sentences"
    if figure.measure in ("lm", "correlation"):
        yield "LSPI by the paper's equation, without its program's padding"
    if figure.measure == "seconds_per_sentence":
        yield "other hardware"
