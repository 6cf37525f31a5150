"""The names under which tools store texts, words, tags and spans."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

TEXT = (
    *("text", "sentence", "content", "document", "full_text", "data"),
    *("source_text", "utt", "utterance"),
)
WORDS = ("tokens", "words", "tokenized_text", "token", "word", "form", "sentence", "text")
TAGS = (
    *("ner_tags", "ner_tag", "ner_labels", "ner_label", "ne_tags", "ner", "ne", "tags", "tag"),
    *("labels", "label", "word_labels", "bio_tags", "iob_tags", "bio", "iob", "iob2", "entity"),
    "ne_coarse_lit",
)
SPANS = ("entities", "spans", "ents", "label", "labels", "ner", "annotations", "annotation")
# A copy of the text with `[type : mention]` markup, in MASSIVE, SLURP and HWU64.
MARKED_UP = ("annot_utt", "sentence_annotation", "answer_annotation")
PREDICTED = tuple(
    f"{name}{kind}"
    for name in ("predicted", "prediction", "predictions", "pred", "preds", "y_pred")
    for kind in ("", "_tags", "_tag", "_labels", "_label", "_ner_tags", "_entities", "_spans")
)
NOTHING = ("", "none", "null", "nan", "n/a")
DOCUMENT_ID = ("doc_id", "document_id", "doc", "document", "docid", "file", "filename")
SENTENCE_ID = (
    *("sentence_id", "sent_id", "sentence_idx", "sentence_no", "sentence_number", "sentence_num"),
    *("sentenceid", "sentence", "sent", "sid"),
)


@lru_cache(maxsize=4096)
def plain(name: Hashable) -> str:
    """A name in lower case and without marks: "NER Tags" becomes "ner_tags"."""
    return "_".join(re.findall(r"[^\W_]+", str(name).lower()))


def matching(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """Those of `names` that are `known`, in the order of `known`."""
    ranks = {name: known.index(plain(name)) for name in names if plain(name) in known}
    return sorted(ranks, key=ranks.__getitem__)
