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
    """A chat opens with its first sentence's prompt. All chats take each turn together."""
    done: dict[int, Exchange] = {}
    for turn in range(min(settings.turns, len(sentences))):
        requests = {}
        for index in range(turn, len(sentences), settings.turns):
            turns: tuple[str, ...] = (prompts[index][0],)
            if turn:
                last = done[index - 1]
                turns = (*last.request.turns, last.reply.text or " ", query(sentences[index]))
            requests[index] = Request(turns, settings.max_tokens)
        for index, reply in zip(requests, model.ask(list(requests.values())), strict=True):
            done[index] = Exchange(requests[index], reply)
    return [[done[index]] for index in range(len(sentences))]
