"""Records to entities through a language model."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from demoner.errors import DemonerError
from demoner.icl.alignment import align, cut_at_mentions
from demoner.icl.answers import AnswerReader
from demoner.icl.json_answers import Pair
from demoner.icl.methods import Exchange, ask
from demoner.icl.outcome import FAULTS, Faults, Outcome
from demoner.icl.prompter import Prompter
from demoner.icl.requests import Backend, CachedModel, default_cache
from demoner.icl.settings import IclSettings
from demoner.runtime.reporting import notice
from demoner.text.documents import input_sentences
from demoner.text.sentence import Entity, Sentence, Span

# Tokenizers make at least about one token of each run of letters or of punctuation.
_AT_LEAST_A_TOKEN = re.compile(r"\w+|[^\w\s]+")


class InContextTagger:
    def __init__(self, settings: IclSettings) -> None:
        self.settings = settings
        self.prompter = Prompter(settings)
        self._reader = AnswerReader(self.prompter.names)
        cache = Path(settings.cache) if settings.cache else default_cache()
        self._model = CachedModel(self._identity(), self._open_backend, cache)

    def prompts(self, record: Sentence) -> list[str]:
        """What is first sent for the record's first sentence. No model is called."""
        parts = input_sentences([record], self.prompter.word_style)
        sentence = next((sentence for _, _, sentence in parts), record)
        (demos,) = self.prompter.demos_for([sentence])
        return self.prompter.prompts(sentence, demos)

    def tag(self, records: Sequence[Sentence]) -> Outcome:
        parts = list(input_sentences(records, self.prompter.word_style))
        sentences = [sentence for _, _, sentence in parts]
        demos = self.prompter.demos_for(sentences)
        prompts = list(map(self.prompter.prompts, sentences, demos))
        by_sentence = ask(self._model, sentences, prompts, self.settings)
        exchanges = [exchange for own in by_sentence for exchange in own]
        if exchanges and all(exchange.reply.failure for exchange in exchanges):
            cause = exchanges[0].reply.failure
            raise DemonerError(f"no request got an answer (the first: {cause})")
        _warn_of_shortened_prompts(exchanges)

        outcome = Outcome([[] for _ in records], demos, exchanges)
        for (index, shift, sentence), own in zip(parts, by_sentence, strict=True):
            answers = self._answers(sentence, own, outcome.faults)
            outcome.entities[index] += _majority(sentence, shift, answers, outcome.faults)
            for exchange in own:
                if exchange.reply.failure:
                    outcome.failures.setdefault(index, exchange.reply.failure)
        for name, cases in outcome.faults.items():
            if cases:
                notice(f"{FAULTS[name]}: {len(cases):,} (the first is {cases[0][:200]!r})")
        return outcome

    def _answers(
        self, sentence: Sentence, exchanges: Sequence[Exchange], faults: Faults
    ) -> list[list[Pair]]:
        """The pairs of each answer that has a vote. Answers about single types vote as one."""
        labels = self.prompter.labels
        if not self.settings.asking.splits_types:
            return [self._pairs(sentence, exchange, labels, faults) for exchange in exchanges]
        merged = []
        for exchange, label in zip(exchanges, labels, strict=True):
            merged += self._pairs(sentence, exchange, [label], faults)
        return [merged]

    def _pairs(
        self, sentence: Sentence, exchange: Exchange, labels: Sequence[str], faults: Faults
    ) -> list[Pair]:
        """One answer's pairs whose type is among the `labels` that were asked for."""
        reply = exchange.reply
        if reply.is_cut_off:
            faults["cut_off"].append(reply.text)
        if reply.failure:
            faults["failed"].append(reply.failure)
        pairs = None if reply.failure else self._reader.pairs(reply.text, sentence.text)
        if pairs is None:
            faults["unparsed"].append(reply.text)
            return []
        known = []
        for mention, name in pairs:
            label = self._reader.label(name)
            if label is not None and label in labels:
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


def _majority(
    sentence: Sentence, shift: int, answers: list[list[Pair]], faults: Faults
) -> list[Entity]:
    """Each entity that most answers hold, with their share as its score."""
    sentence = cut_at_mentions(sentence, [mention for pairs in answers for mention, _ in pairs])
    votes: Counter[Span] = Counter()
    for pairs in answers:
        alignment = align(sentence, pairs)
        votes.update(alignment.spans)
        faults["absent_mentions"] += alignment.absent
        faults["overlapping"] += alignment.overlapping
    # Two spans that each have a majority share an answer, so they cannot overlap.
    return [
        sentence.entity(span, count / len(answers), shift)
        for span, count in sorted(votes.items())
        if 2 * count > len(answers)
    ]


def _warn_of_shortened_prompts(exchanges: Sequence[Exchange]) -> None:
    for exchange in exchanges:
        reported = exchange.reply.prompt_tokens
        least = sum(len(_AT_LEAST_A_TOKEN.findall(turn)) for turn in exchange.request.turns)
        if reported and reported < 0.75 * least:
            notice(
                f"warning: the server reports {reported:,} tokens for a prompt of about {least:,} "
                "or more, so it may have shortened the prompt; raise its context length (num_ctx "
                "in Ollama), and ask again with another --cache"
            )
            return
