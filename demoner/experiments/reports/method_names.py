"""A row's method in plain words, for a paper's tables and plots."""

from demoner.demonstrations.strategies import stored_strategy
from demoner.experiments.summary import MethodRuns, short_model_name
from demoner.icl.settings import IclSettings

_PHRASES = {
    "encoder": "{}",
    "source": "adapted from {}",
    "recipe": "{} recipe",
    "search": "{} search",
    "shots": "{}-shot",
    "partitions": "{} partitions",
    "unlabeled": "raw text from {}",
    "terms": "terms from {}",
}
_MODELS = ("encoder", "source", "base")


def plain_name(row: MethodRuns, without: str = "") -> str:
    """`without` is a setting to leave out, such as a plot's axis."""
    marks = [_phrase(key, value) for key, value in row.marks.items() if key != without]
    return ", ".join([*_method(row), *marks])


def _method(row: MethodRuns) -> list[str]:
    settings = row.settings
    if "predictions" in settings:
        return [settings["system"] or settings["predictions"]]
    strategy = stored_strategy(settings["strategy"])
    strategy_name = strategy.title or settings["strategy"]
    if "llm" in settings:
        method = settings["method"].replace("lsp", "LSP")
        parts = [short_model_name(settings["llm"]), f"{method} prompt"]
        if settings["strategy"] != IclSettings().strategy:
            parts.append(strategy_name)
        return parts
    if strategy.shows_anything and settings["template"] != "context":
        return [strategy_name, f"{settings['template']} template"]
    return [strategy_name]


def _phrase(key: str, value: str) -> str:
    words = key.replace("unlabeled", "raw text").replace("_", " ")
    if value == "true":
        return f"with {words}"
    if value in ("false", "null"):
        return f"without {words}"
    if (key, value) == ("base", "auto"):
        return "with the base tagger"
    if key in _MODELS:
        value = short_model_name(value)
    return _PHRASES[key].format(value) if key in _PHRASES else f"{words} {value}"
