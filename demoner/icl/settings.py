"""The settings of in-context tagging."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from demoner.demonstrations.strategies import strategy_named
from demoner.demonstrations.strategies.base import FixedStrategy, PerInputStrategy
from demoner.errors import DemonerError
from demoner.settings import DemoSettings
from demoner.settings.values import Count, Descriptions, Location, Names, Share, setting

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Method:
    """A way to ask a model about sentences."""

    own_settings: tuple[str, ...] = ()  # Settings that matter only with this method.
    duplicates: bool = False
    partitions: bool = False
    chats: bool = False
    splits_types: bool = False
    samples: bool = False


METHODS = {
    "vanilla": Method(),
    "duplicated": Method(("duplicates",), duplicates=True),
    "multi-qa": Method(("turns",), chats=True),
    "single-type": Method(splits_types=True),
    "self-consistency": Method(("samples", "temperature"), samples=True),
    "lsp": Method(("proportion", "partitions", "keep_empty_copies"), partitions=True),
}


class IclSettings(DemoSettings):
    """Prompts"""

    train: Any = setting(None, "labelled data to draw the demonstrations from")
    types: Names | None = setting(None, "ask for these types with no demonstrations", neutral=None)
    llm: Location | None = setting(None, "a Hugging Face chat model, or the server's name for one")
    base_url: str | None = setting(None, "an OpenAI-compatible server (default: run locally)")
    method: Literal[*METHODS] = setting("vanilla", "how the model is asked")  # type: ignore[valid-type]
    strategy: str | Callable[..., Any] = setting("kshot", "how demonstrations are chosen")
    label_style: Literal["words", "data"] = setting(
        "data", "name the types in plain words, or as the data spells them"
    )
    descriptions: Descriptions = setting({}, "what the types mean: PER=a person's name,...")

    answers: Literal["paper", "json"] = setting("paper", "the answers' form", neutral="paper")
    duplicates: Count = setting(1, "for the duplicated method, the further copies")
    turns: Count = setting(5, "for multi-qa, the sentences in one chat")
    samples: Count = setting(5, "for self-consistency, the answers that vote")
    temperature: Positive = setting(0.7, "for self-consistency; the other methods do not sample")
    mask_sentences: bool = setting(False, "hide the demonstrations' words, but not their answers")
    label_accuracy: Share | None = setting(None, "share of the shown types that stay right")
    beta: Positive = setting(1.0, "the weight of LC in LM")

    max_tokens: Count = setting(256, "the longest answer")
    concurrency: Count = setting(8, "requests in flight, or the local model's batch size")
    timeout: Positive = setting(120.0, "seconds to wait for the server's answer")
    retries: Annotated[int, Field(ge=0)] = setting(4, "further tries of a failed request")
    api_key_variable: Location = setting("OPENAI_API_KEY", "the environment variable with the key")
    cache: Location | None = setting(None, "the folder of answers (default: ~/.cache/demoner)")

    @property
    def asking(self) -> Method:
        return METHODS[self.method]


def prompt_strategy(settings: IclSettings) -> FixedStrategy | PerInputStrategy:
    strategy = strategy_named(settings.strategy)
    if not strategy.suits_prompts:
        raise DemonerError(f"{settings.strategy} needs an encoder, so it makes no prompts")
    return strategy
