"""The ways to ask a model about sentences. Each gives every sentence its exchanges."""

from dataclasses import dataclass

from demoner.icl.prompts import query
from demoner.icl.requests import CachedModel, Reply, Request
from demoner.icl.settings import IclSettings
from demoner.text.sentence import Sentence


@dataclass(frozen=True)
class Exchange:
    request: Request
    reply: Reply


def ask(
    model: CachedModel, sentences: list[Sentence], prompts: list[list[str]], settings: IclSettings
) -> list[list[Exchange]]:
    """`prompts` has each sentence's prompts: one, or one for each type."""
    if settings.asking.chats:
        return _in_chats(model, sentences, prompts, settings)
    if settings.asking.samples:
        seeds = [(settings.seed * 1000 + sample) % 2**31 for sample in range(settings.samples)]
        groups = [
            [Request((text,), settings.max_tokens, settings.temperature, seed) for seed in seeds]
            for (text,) in prompts
        ]
    else:
        groups = [[Request((text,), settings.max_tokens) for text in texts] for texts in prompts]
    replies = iter(model.ask([request for group in groups for request in group]))
    return [[Exchange(request, next(replies)) for request in group] for group in groups]


def _in_chats(
    model: CachedModel, sentences: list[Sentence], prompts: list[list[str]], settings: IclSettings
) -> list[list[Exchange]]:
    """Each chat is about `turns` sentences in a row. All chats take each turn together."""
    exchanges: dict[int, Exchange] = {}
    for turn in range(min(settings.turns, len(sentences))):
        requests = {}
        for index in range(turn, len(sentences), settings.turns):
            history = _history_after(exchanges[index - 1]) if turn else ()
            message = query(sentences[index]) if history else prompts[index][0]
            requests[index] = Request((*history, message), settings.max_tokens)
        replies = model.ask(list(requests.values()))
        for (index, request), reply in zip(requests.items(), replies, strict=True):
            exchanges[index] = Exchange(request, reply)
    return [[exchanges[index]] for index in range(len(sentences))]


def _history_after(exchange: Exchange) -> tuple[str, ...]:
    """A sentence that failed is left out, or a content filter would refuse each later turn too."""
    if exchange.reply.failure:
        return exchange.request.turns[:-1]
    return (*exchange.request.turns, exchange.reply.text)
