"""An episode: a few sentences of one corpus, and the types to find in them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from demoner.demonstrations.partition import label_partitions
from demoner.demonstrations.record import Demonstration, Parts
from demoner.demonstrations.templates import TEMPLATES
from demoner.pretraining.corpora import Corpus
from demoner.text.sentence import Sentence, Span

_WORDS = 230
# Each sentence is tagged from the mentions in the others, so a type's sentences come in groups.
_GROUP_SIZE = 3
_MOST_ABSENT, _MOST_TYPES, _MOST_DEMONSTRATIONS = 4, 18, 5

# How often each kind of episode comes.
_ANY_SENTENCES = 0.15
_BROAD = 0.45
_FINE_BESIDE_BROAD = 0.15
_PARTITIONED = 0.45
_WITH_THE_REST = 0.5
_DEMONSTRATED = 0.25
_WITH_HIDDEN_NAMES, _HIDDEN = 0.15, 0.4

_PROPORTIONS = (0.5, 0.65, 0.8)
_TEMPLATES = ("context", "context", "no-context", "no-context", "structure", "lexical")
_MEANINGLESS_NAMES = ("thing", "item", "entity", "term", "type", "x1", "a", "b", "tag", "label 2")

# The type of the names that no other type of the episode covers.
REST = "<rest>"
_NAMES_OF_THE_REST = ("miscellaneous", "miscellaneous", "other", "other name")


@dataclass(frozen=True)
class Episode:
    """The demonstration's first parts are the names of `labels`, in order."""

    labels: list[str]
    demonstration: Parts
    sentences: list[Sentence]
    # For each sentence, the unlabelled words that may yet be of one of the `open_labels`.
    unsure: list[list[int]]
    open_labels: list[str]
    # False if a name is hidden and no demonstration makes up for it.
    can_tag_from_names: bool


def draw_episode(corpora: Sequence[Corpus], generator: random.Random) -> Episode:
    corpus = generator.choices(corpora, [item.weight for item in corpora])[0]
    drawn = _draw_sentences(corpus, generator)
    labels = _draw_labels(corpus, drawn, generator)
    names = _draw_names(corpus, labels, generator)

    hidden = []
    if generator.random() < _WITH_HIDDEN_NAMES:
        hidden = [label for label in labels if generator.random() < _HIDDEN]
    meaningless = generator.sample(_MEANINGLESS_NAMES, len(_MEANINGLESS_NAMES))
    names.update(zip(hidden, meaningless, strict=False))

    parts = [tuple(names[label].split()) for label in labels]
    is_demonstrated = generator.random() < _DEMONSTRATED
    if is_demonstrated:
        template = TEMPLATES[generator.choice(_TEMPLATES)]
        shown = [*hidden, *(label for label in labels if label not in hidden)]
        for demo in _draw_demonstrations(corpus, shown, drawn, generator):
            parts.append(tuple(template(demo, names)))

    open_labels = []
    if corpus.notes.partial:
        open_labels = [label for label in labels if label in (*corpus.notes.broader, REST)]
    return Episode(
        labels=labels,
        demonstration=tuple(parts),
        sentences=[_relabelled(sentence, corpus, labels) for sentence in drawn],
        unsure=[_unlabelled_names(sentence, corpus) for sentence in drawn],
        open_labels=open_labels,
        can_tag_from_names=is_demonstrated or not hidden,
    )


def _draw_sentences(corpus: Corpus, generator: random.Random) -> list[Sentence]:
    drawn: dict[str, Sentence] = {}
    words = 0
    while words < _WORDS:
        pool = generator.choices(list(corpus.holders.values()), corpus.type_weights)[0]
        if generator.random() < _ANY_SENTENCES:
            pool = corpus.sentences
        for sentence in generator.sample(pool, min(_GROUP_SIZE, len(pool))):
            drawn[sentence.key] = sentence
            words += len(sentence.words)
    return list(drawn.values())


def _draw_labels(corpus: Corpus, drawn: Sequence[Sentence], generator: random.Random) -> list[str]:
    """The types that are present and a few that are not, or an LSP subset of those."""
    present = [span.label for sentence in drawn for span in sentence.spans]
    count = min(len(corpus.holders), generator.randint(1, _MOST_ABSENT))
    others = generator.sample(list(corpus.holders), count)

    is_broad = generator.random() < _BROAD
    candidates = []
    for label in dict.fromkeys([*present, *others]):
        stays_fine = not is_broad or generator.random() < _FINE_BESIDE_BROAD
        if stays_fine and corpus.names(label):
            candidates.append(label)
        else:
            candidates.append(corpus.broader.get(label, label))
    labels = list(dict.fromkeys(candidates))

    if generator.random() < _PARTITIONED:
        proportion = generator.choice(_PROPORTIONS)
        (partition,) = label_partitions(labels, proportion, 1, generator.getrandbits(32))
        labels = sorted(partition[0])
        if corpus.proper_types and generator.random() < _WITH_THE_REST:
            labels.append(REST)
    return generator.sample(labels, min(len(labels), _MOST_TYPES))


def _draw_names(corpus: Corpus, labels: Sequence[str], generator: random.Random) -> dict[str, str]:
    """One wording of each type, and a different one for each where that can be had."""
    names: dict[str, str] = {}
    for label in labels:
        options = _NAMES_OF_THE_REST if label == REST else corpus.names(label)
        unused = [name for name in options if name not in names.values()]
        names[label] = generator.choice(unused or options)
    return names


def _shown_as(label: str, corpus: Corpus, labels: Sequence[str]) -> str | None:
    """The narrowest of the episode's types that covers this one."""
    if label in labels:
        return label
    if corpus.broader.get(label) in labels:
        return corpus.broader[label]
    if REST in labels and label in corpus.proper_types:
        return REST
    return None


def _relabelled(sentence: Sentence, corpus: Corpus, labels: Sequence[str]) -> Sentence:
    spans = []
    for span in sentence.spans:
        if label := _shown_as(span.label, corpus, labels):
            spans.append(Span(span.start, span.end, label))
    return replace(sentence, spans=tuple(spans))


def _draw_demonstrations(
    corpus: Corpus, labels: Sequence[str], inputs: Sequence[Sentence], generator: random.Random
) -> list[Demonstration]:
    """A random mention of each of the first types, but never from one of the inputs."""
    demos = []
    for label in labels[:_MOST_DEMONSTRATIONS]:
        covered = [own for own in corpus.holders if _shown_as(own, corpus, labels) == label]
        if not covered:
            continue
        sentence = generator.choice(corpus.holders[generator.choice(covered)])
        if all(sentence.key != other.key for other in inputs):
            sentence = _relabelled(sentence, corpus, labels)
            span = generator.choice([span for span in sentence.spans if span.label == label])
            demos.append(Demonstration(sentence, [span]))
    return demos


def _unlabelled_names(sentence: Sentence, corpus: Corpus) -> list[int]:
    """The capitalised words outside every entity, and the short words between two of them."""
    labelled = {at for span in sentence.spans for at in range(span.start, span.end)}
    free = {at: word for at, word in enumerate(sentence.words) if at not in labelled}
    names = {at for at, word in free.items() if word[0].isupper()}
    if sentence.words[0].lower() in corpus.common_words and 1 not in names:
        names.discard(0)
    links = {at for at in free if at - 1 in names and (at + 1 in names or at + 2 in names)}
    return sorted(names | {at for at in links if len(free[at]) <= 3})
