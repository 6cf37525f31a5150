"""Domain adaptation: what a new tagger takes from `--source`, besides the encoder."""

from collections.abc import Sequence

import torch

from demoner.errors import DemonerError
from demoner.evidence.terms import Terms
from demoner.model.network import Network
from demoner.runtime.reporting import notice, plural
from demoner.settings import Settings
from demoner.text.labels import label_key
from demoner.text.schemes import OUTSIDE, split_tag
from demoner.text.sentence import Sentence, text_key
from demoner.text.terms import TermList
from demoner.training.data import TrainingData
from demoner.training.job import Job
from demoner.training.pipeline import Pipeline, Stage
from demoner.training.source import Source, SourceHead
from demoner.training.start import Tagger

# A source in IOB2 or IO lacks some of our roles. For each, we take the first of these that it has.
_STAND_INS = {"B": "BI", "I": "IB", "E": "EIB", "S": "SBI", "O": "O"}


class Transfer(Stage):
    """Keeps the source's terms and, under `--transfer full`, its head and CRF.

    Types are matched by name.
    """

    def __init__(self, settings: Settings, earlier: Pipeline) -> None:
        super().__init__(settings, earlier)
        if "encoder" in settings.model_fields_set and not settings.retype:
            notice(f"the encoder comes from {settings.source}, so {settings.encoder} is not used")
        self._source = source = Source(str(settings.source))
        labels = earlier.start.labels
        self._head = None
        if settings.transfer == "full":
            self._head = source.head()
            _check_types_in_common(source.name, self._head.labels, labels)
        if lost := _without(source.labels, labels):
            notice(
                f"warning: the new tagger will no longer find {', '.join(lost)}, which the source "
                "finds but the training data lacks; to keep a type, train on it too"
            )
        self._told_of_terms = False

    @staticmethod
    def is_wanted(settings: Settings, data: TrainingData) -> bool:
        return settings.source is not None

    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        if self._head is not None:
            _copy_head(self._head, tagger.network)
            if self.settings.constrain_crf:
                tagger.network.crf.constrain()  # The source's CRF may have been unconstrained.
        kept = terms_that_apply(self._source.terms, data.labels, data.train)
        self._tell_of_terms(kept)
        if not kept:
            return tagger
        # A later list wins, so the user's own terms go after the source's.
        return tagger.with_evidence(Terms((*kept, *tagger.terms)))

    def _tell_of_terms(self, kept: Sequence[TermList]) -> None:
        if self._told_of_terms or not self._source.terms:
            return
        self._told_of_terms = True
        stored_count = _count(self._source.terms)
        kept_count = _count(kept)
        message = f"keeping {kept_count:,} of the source's {plural(stored_count, 'stored term')}"
        if kept_count < stored_count:
            message += "; the training data lacks the others' types, or labels them otherwise"
        notice(message)


def terms_that_apply(
    lists: Sequence[TermList], labels: Sequence[str], sentences: Sequence[Sentence]
) -> list[TermList]:
    """The terms of types in `labels`, but for those that `sentences` give only other types."""
    spellings = {label_key(label): label for label in (OUTSIDE, *labels)}
    labelled_as: dict[str, set[str]] = {}
    for sentence in sentences:
        for entity in sentence.entities:
            labelled_as.setdefault(text_key(entity.text), set()).add(entity.label)

    def agrees(term: str, label: str) -> bool:
        types = labelled_as.get(text_key(term))
        return types is None or label in types

    kept = []
    for term_list in lists:
        by_type = {}
        for source_label, terms in term_list.by_type.items():
            label = spellings.get(label_key(source_label))
            if label and (agreeing := [term for term in terms if agrees(term, label)]):
                by_type[label] = agreeing
        if by_type:
            kept.append(TermList(by_type))
    return kept


def _count(lists: Sequence[TermList]) -> int:
    return sum(len(terms) for term_list in lists for terms in term_list.by_type.values())


def _without(labels: Sequence[str], others: Sequence[str]) -> list[str]:
    keys = {label_key(label) for label in others}
    return [label for label in labels if label_key(label) not in keys]


def _check_types_in_common(source: str, theirs: Sequence[str], ours: Sequence[str]) -> None:
    new = _without(ours, theirs)
    if len(new) == len(ours):
        raise DemonerError(
            f"--transfer full matches types by name, but {source} has {', '.join(theirs)} and the "
            f"data has {', '.join(ours)}; use --transfer embedder, or rename with --label-map"
        )
    if new:
        notice(f"the source has no {', '.join(new)}: the head starts afresh for these types")


def _matching_rows(our_tags: Sequence[str], their_tags: Sequence[str]) -> dict[int, int]:
    """For each of our tags that the source knows, its index among the source's tags."""
    their_rows = {}
    for row, tag in enumerate(their_tags):
        role, label = split_tag(tag)
        their_rows[role, label_key(label)] = row
    matches = {}
    for row, tag in enumerate(our_tags):
        role, label = split_tag(tag)
        for stand_in in _STAND_INS[role]:
            if (stand_in, label_key(label)) in their_rows:
                matches[row] = their_rows[stand_in, label_key(label)]
                break
    return matches


@torch.no_grad()
def _copy_head(head: SourceHead, network: Network) -> None:
    rows = _matching_rows(network.tags, head.tags)
    ours = torch.tensor(list(rows))
    theirs = torch.tensor(list(rows.values()))
    parameters = dict(network.named_parameters())
    for name, weights in head.weights.items():
        target = parameters[name]
        if name == "crf.transitions":  # (from tag, to tag)
            target[ours[:, None], ours] = weights[theirs[:, None], theirs].to(target)
        else:
            target[ours] = weights[theirs].to(target)
