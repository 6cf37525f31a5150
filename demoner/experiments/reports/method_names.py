"""A row's method in plain words, for a paper's tables and plots."""

from demoner.demonstrations.strategies import stored_strategy
from demoner.experiments.summary import MethodRuns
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
_MODELS = ("encoder", "source")


def plain_name(row: MethodRuns, without: str = "") -> str:
    """`without` is a setting to leave out, such as a plot's axis."""
    marks = [_phrase(key, value) for key, value in row.marks.items() if key != without]
    return ", ".join([*_method(row), *marks])


def _method(row: MethodRuns) -> list[str]:
    settings = row.settings
    if "predictions" in settings:
        return [settings["system"] or settings["predictions"]]
    strategy = stored_strategy(name := settings["strategy"])
    if "llm" in settings:
        asked = f"{_short(settings['llm'])}, {settings['method'].replace('lsp', 'LSP')} prompt"
        return [asked] + [strategy.title or name] * (name != IclSettings().strategy)
    has_template = strategy.shows_anything and settings["template"] != "context"
    return [strategy.title or name] + [f"{settings['template']} template"] * has_template


def _short(model: str) -> str:
    return model.rstrip("/").rpartition("/")[2]


def _phrase(key: str, value: str) -> str:
    words = key.replace("unlabeled", "raw text").replace("_", " ")
    if value in ("true", "false", "null"):
        return f"{'with' if value == 'true' else 'without'} {words}"
    return _PHRASES.get(key, words + " {}").format(_short(value) if key in _MODELS else value)
