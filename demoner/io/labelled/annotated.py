"""A text and its character offsets to a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.labelled.units import check_bounds, is_on_word_edges, matched_to_mentions
from demoner.io.reading import Reading, quoted
from demoner.text.sentence import Entity, Sentence
from demoner.text.words import WordStyle


def annotated_sentence(draft: Draft, reading: Reading) -> Sentence:
    """Check a draft's entities, and cut its words where an outermost one ends inside them."""
    text = draft.text
    reading.check_size(draft.place, len(text))
    annotations = matched_to_mentions(draft, reading)
    entities: dict[Entity, Annotation] = {}
    for item in _trimmed(draft, annotations, reading):
        entity = Entity(item.start, item.end, text[item.start : item.end], item.label)
        if entity in entities:
            reading.count("repeated entities dropped", item.place)
        entities.setdefault(entity, item)

    words = WordStyle().split(text) if draft.words is None else draft.words
    unlabelled = Sentence(
        text,
        tuple(words),
        raw=draft.words is None,
        origin=reading.at(draft.place),
        extra=draft.extra,
    )
    for entity, annotation in entities.items():
        if not unlabelled.holds(entity):
            cause = f"the entity {quoted(entity.text)} lies outside the record's words"
            raise reading.error(annotation.place, cause)
    sentence = unlabelled.with_entities(entities)

    for entity in sentence.entities if sentence.raw else ():
        # This is rare in good data, and often means that the offsets no longer fit their text.
        if not is_on_word_edges(text, entities[entity]):
            reading.count("entities that start or end inside a word", entities[entity].place)
    return sentence


def _trimmed(
    draft: Draft, annotations: Sequence[Annotation], reading: Reading
) -> Iterator[Annotation]:
    word_starts = {start for start, _ in draft.words or ()}
    word_ends = {end for _, end in draft.words or ()}
    for annotation in annotations:
        check_bounds(draft.text, annotation, reading)
        mention = draft.text[annotation.start : annotation.end]
        if mention and annotation.start in word_starts and annotation.end in word_ends:
            yield annotation  # It is made of the file's own words, even if those are spaces.
        elif not mention.strip():
            reading.count("empty entities dropped", annotation.place)
        else:
            if mention != mention.strip():
                reading.count("entities trimmed of spaces", annotation.place)
            start = annotation.end - len(mention.lstrip())
            end = annotation.start + len(mention.rstrip())
            yield replace(annotation, start=start, end=end)
