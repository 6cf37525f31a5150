"""Records to entities through a language model, with a count of all that went wrong."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from demoner.demonstrations.label_metrics import label_metrics
from demoner.demonstrations.record import Demonstrations
from demoner.errors import DemonerError
from demoner.icl.alignment import align, cut_at_mentions
from demoner.icl.answer_lines import Pair
from demoner.icl.answers import AnswerReader
from demoner.icl.methods import Exchange, ask
from demoner.icl.prompter import Prompter
from demoner.icl.requests import Backend, CachedModel, default_cache
from demoner.icl.settings import IclSettings
from demoner.runtime.reporting import notice
from demoner.text.documents import input_sentences
from demoner.text.sentence import Entity, Sentence, Span

Faults = dict[str, list[str]]

_PIECE = re.compile(r"\w+|[^\w\s]+")

FAULTS = {
    "failed": "requests that got no answer, and are not cached",
    "unparsed": "answers that could not be read",
    "cut_off": "answers cut off at max_tokens",
    "unknown_types": "pairs with an unknown type",
    "absent_mentions": "mentions that are not in their sentence",
    "overlapping": "mentions inside a longer one",
}


@dataclass
class Outcome:
    entities: list[list[Entity]]
    demos: list[Demonstrations]
    exchanges: list[Exchange]
    faults: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in FAULTS})

    def figures(self, test: Sequence[Sentence], beta: float) -> dict[str, Any]:
        """Fault counts, costs, and the label metrics, averaged where demonstrations vary."""
        tokens = [item.reply.prompt_tokens for item in self.exchanges]
        uses = Counter(self.demos)
        metrics = [label_metrics(demos, test, beta) for demos in uses]
        return {
            **{name: len(found) for name, found in self.faults.items()},
            "prompt_characters": fmean(sum(map(len, x.request.turns)) for x in self.exchanges),
            "prompt_tokens": None if None in tokens else fmean(count or 0 for count in tokens),
            "seconds_per_sentence": sum(x.reply.seconds for x in self.exchanges) / len(self.demos),
            **{name: fmean([m[name] or 0 for m in metrics], uses.values()) for name in metrics[0]},
        }


def _check_exchanges(exchanges: Sequence[Exchange]) -> None:
    if exchanges and all(item.reply.failure for item in exchanges):
        raise DemonerError(f"no request got an answer (the first: {exchanges[0].reply.failure})")
    for item in exchanges:
        # Tokenizers make at least about one token of each run of letters or marks.
        least = sum(len(_PIECE.findall(turn)) for turn in item.request.turns)
        if 0 < (told := item.reply.prompt_tokens or 0) < 0.75 * least:
            notice(
                f"warning: the server reports {told:,} tokens for a prompt of about {least:,} or "
                "more, so it may have shortened the prompt; raise its context length (num_ctx in "
                "Ollama), and ask again with another --cache"
            )
            return


def _majority(
    sentence: Sentence, ballots: list[list[Pair]], faults: Faults
) -> list[tuple[Span, float]]:
    """Each span that most answers hold, with their share."""
    votes: Counter[Span] = Counter()
    for pairs in ballots:
        found = align(sentence, pairs)
        votes.update(found.spans)
        faults["absent_mentions"] += found.absent
        faults["overlapping"] += found.overlapping
    # Two spans that each have a majority share an answer, so they cannot overlap.
    return [(s, n / len(ballots)) for s, n in sorted(votes.items()) if 2 * n > len(ballots)]


class InContextTagger:
    def __init__(self, settings: IclSettings) -> None:
        self.settings, self.prompter = settings, Prompter(settings)
        self._reader = AnswerReader(self.prompter.names)
        cache = Path(settings.cache) if settings.cache else default_cache()
        self._model = CachedModel(self._identity(), self._open_backend, cache)

    def prompts(self, record: Sentence) -> list[str]:
        """What is first sent for the record's first sentence. No model is called."""
        *_, sentence = next(input_sentences([record], self.prompter.word_style), (record,))
        return self.prompter.prompts(sentence, self.prompter.demos_for([sentence])[0])

    def tag(self, records: Sequence[Sentence]) -> Outcome:
        parts = list(input_sentences(records, self.prompter.word_style))
        sentences = [sentence for _, _, sentence in parts]
        demos = self.prompter.demos_for(sentences)
        prompts = [self.prompter.prompts(*pair) for pair in zip(sentences, demos, strict=True)]
        exchanges = ask(self._model, sentences, prompts, self.settings)
        outcome = Outcome([[] for _ in records], demos, [x for own in exchanges for x in own])
        _check_exchanges(outcome.exchanges)
        for (index, shift, sentence), own in zip(parts, exchanges, strict=True):
            ballots = self._ballots(own, outcome.faults)
            cut = cut_at_mentions(sentence, (mention for pairs in ballots for mention, _ in pairs))
            for span, share in _majority(cut, ballots, outcome.faults):
                outcome.entities[index].append(cut.entity(span, share, shift))
        for name, found in outcome.faults.items():
            if found:
                notice(f"{FAULTS[name]}: {len(found):,} (the first is {found[0][:80]!r})")
        return outcome

    def _ballots(self, exchanges: Sequence[Exchange], faults: Faults) -> list[list[Pair]]:
        """The pairs of each answer that votes. Answers about single types vote as one."""
        labels = self.prompter.labels
        if not self.settings.asking.splits_types:
            return [self._pairs(item, labels, faults) for item in exchanges]
        asked = zip(exchanges, labels, strict=True)
        return [[pair for item, label in asked for pair in self._pairs(item, [label], faults)]]

    def _pairs(
        self, exchange: Exchange, labels: Sequence[str], faults: dict[str, list[str]]
    ) -> list[tuple[str, str]]:
        reply, known = exchange.reply, []
        if reply.is_cut_off:
            faults["cut_off"].append(reply.text)
        if reply.failure:
            faults["failed"].append(reply.failure)
        if (pairs := None if reply.failure else self._reader.pairs(reply.text)) is None:
            faults["unparsed"].append(reply.text)
        for mention, name in pairs or ():
            if (label := self._reader.label(name)) is not None and label in labels:
                known.append((mention, label))
            else:
                faults["unknown_types"].append(name)
        return known

    def _identity(self) -> str:
        """One name may mean different models on two servers, or in a folder written anew."""
        llm, server = self.settings.llm, self.settings.base_url
        if llm and not server and (config := Path(llm, "config.json")).is_file():
            return f"{config.resolve()} {config.stat().st_mtime_ns}"
        return f"{llm} at {server.rstrip('/')}" if server else str(llm)

    def _open_backend(self) -> Backend:
        settings = self.settings
        if settings.llm is None:
            raise DemonerError("name the language model with --llm")
        if settings.answers == "json" and settings.base_url is None:
            raise DemonerError("--answers json needs a server that enforces it; give --base-url")
        if settings.base_url is not None:
            from demoner.icl.server import Server

            return Server(settings, list(self.prompter.names.values()))

        from demoner.icl.local import LocalModel
        from demoner.runtime.workers import use_threads

        use_threads(settings.threads)
        return LocalModel(settings.llm, settings.concurrency, settings.device)
