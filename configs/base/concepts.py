"""Label common nouns in the corpora's sentences with their kinds, from WordNet.

The corpora have few types that are not proper names, and users ask for many: a symptom, a method,
a genre. This writes concepts.conll, and a copy of corpora.yaml that describes it too.
Usage: python configs/base/concepts.py WORDNET_FOLDER FILE... OUTPUT_FOLDER
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import yaml

from demoner import Sentence, Span
from demoner.io.labelled import read_labelled
from demoner.text.schemes import tags_from_spans

HERE = Path(__file__).parent
# Each broad type's WordNet senses, and its wordings.
KINDS = yaml.safe_load((HERE / "kinds.yaml").read_text("utf-8"))
LONGEST_TERM, MOST_MODIFIERS = 4, 2
FEWEST_MENTIONS, FEWEST_TERMS = 15, 4
# A frequent word would otherwise stand for its whole type.
MOST_SENTENCES_A_TERM = 12
PERTAINYMS = "01"  # WordNet's file of adjectives such as "nuclear" and "pulmonary".
# WordNet has a rare noun that is spelt like each of these.
NOT_NOUNS = {
    *("a", "an", "as", "at", "be", "by", "do", "he", "his", "in", "is", "it", "its", "me", "no"),
    *("or", "s", "so", "us", "who", "are", "was", "has", "may", "might", "despite", "spoke", "amp"),
}


class WordNet:
    """The nouns of WordNet 3.0, from the files that wndb(5) describes."""

    def __init__(self, folder: Path) -> None:
        self.lemmas: dict[str, list[str]] = {}
        self.parents: dict[str, list[str]] = {}
        for fields in self._rows(folder / "data.noun"):
            self.lemmas[fields[0]] = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            pointers = fields[: fields.index("|")]
            self.parents[fields[0]] = [
                pointers[at + 1] for at, symbol in enumerate(pointers) if symbol == "@"
            ]
        self.senses = {row[0]: row[-int(row[2]) :] for row in self._rows(folder / "index.noun")}
        self.verbs = {row[0] for row in self._rows(folder / "index.verb")}
        self.adjectives = {row[0] for row in self._rows(folder / "index.adj")}
        self.pertainyms = {
            row[4] for row in self._rows(folder / "data.adj") if row[1] == PERTAINYMS
        }

    @staticmethod
    def _rows(path: Path) -> Iterator[list[str]]:
        lines = path.read_text("utf-8").splitlines()
        return (line.split() for line in lines if not line.startswith(" "))

    def synset(self, name: str) -> str:
        """From a name such as disease.1."""
        lemma, _, number = name.rpartition(".")
        return self.senses[lemma][int(number) - 1]

    def lemma(self, words: tuple[str, ...]) -> str | None:
        text = "_".join(words)
        forms = [text, text.removesuffix("s"), text.removesuffix("es"), text[:-3] + "y"]
        if not text.endswith("ies"):
            forms.pop()
        return next((form for form in forms if form in self.senses), None)

    def is_only_a_noun(self, word: str) -> bool:
        lemma = self.lemma((word,))
        if lemma is None or word in NOT_NOUNS or word.endswith(("ed", "ing")):
            return False
        return lemma not in self.verbs and lemma not in self.adjectives

    def ancestors(self, synset: str) -> list[str]:
        """The synset itself and those above it, nearest first."""
        found = [synset]
        for below in found:
            found += [parent for parent in self.parents[below] if parent not in found]
        return found


class Labeller:
    def __init__(self, wordnet: WordNet) -> None:
        self.wordnet = wordnet
        self.kind_of = {
            wordnet.synset(sense): kind for kind, own in KINDS.items() for sense in own["senses"]
        }

    def spans(self, words: tuple[str, ...]) -> list[Span]:
        """Each label is KIND/SUBTYPE, or KIND/ for a term that stands right below its kind."""
        spans: list[Span] = []
        end = len(words)
        while end > 0:
            span = self._ending_at(words, end)
            if span:
                spans.append(span)
            end = span.start if span else end - 1
        return spans[::-1]

    def _ending_at(self, words: tuple[str, ...], end: int) -> Span | None:
        wordnet = self.wordnet
        if end < len(words) and wordnet.is_only_a_noun(words[end]):
            return None  # It modifies the next word, and so is no term of its own here.
        for start in range(max(0, end - LONGEST_TERM), end):
            lemma = wordnet.lemma(words[start:end])
            is_compound = end - start > 1
            if lemma and len(lemma) > 2 and (is_compound or wordnet.is_only_a_noun(words[start])):
                break
        else:
            return None
        path = wordnet.ancestors(wordnet.senses[lemma][0])
        top = next((at for at, synset in enumerate(path) if synset in self.kind_of), None)
        first = start
        while first > 0 and start - first < MOST_MODIFIERS and self._modifies(words[first - 1]):
            first -= 1
        if top is None or (top == 0 and first == start):
            return None  # "disease" is not the name of one, but "heart disease" is.
        kinds = [self._kind(sense) for sense in wordnet.senses[lemma]]
        if 2 * kinds.count(kinds[0]) < len(kinds):
            return None  # Most of its senses are of other kinds.
        subtype = ""
        if top > 1:
            below = next(one for one in path if path[top] in wordnet.parents[one])
            subtype = wordnet.lemmas[below][0].lower()
        return Span(first, end, f"{self.kind_of[path[top]]}/{subtype}")

    def _kind(self, synset: str) -> str | None:
        above = self.wordnet.ancestors(synset)
        return next((self.kind_of[one] for one in above if one in self.kind_of), None)

    def _modifies(self, word: str) -> bool:
        is_pertainym = word in self.wordnet.pertainyms
        return word.islower() and (is_pertainym or self.wordnet.is_only_a_noun(word))


def labelled(paths: list[Path], labeller: Labeller) -> list[Sentence]:
    """The sentences that hold a term which has not been seen too often."""
    kept = []
    seen: Counter[str] = Counter()
    for sentence in (item for path in paths for item in read_labelled(path)):
        spans = labeller.spans(sentence.words)
        inside = {at for span in spans for at in range(span.start, span.end)}
        # The corpus' own lower-case entities are mostly of our kinds, and must not read as O.
        is_missed = any(
            sentence.words[span.end - 1].islower() and span.end - 1 not in inside
            for span in sentence.spans
        )
        heads = [sentence.words[span.end - 1] for span in spans]
        if not is_missed and any(seen[head] < MOST_SENTENCES_A_TERM for head in heads):
            seen.update(heads)
            kept.append(Sentence.from_words(sentence.words, spans))
    return kept


def main() -> None:
    wordnet, *paths, folder = map(Path, sys.argv[1:])
    sentences = labelled(paths, Labeller(WordNet(wordnet)))
    terms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for span in sentence.spans:
            terms[span.label][sentence.words[span.end - 1]] += 1

    names = {kind: own["names"] for kind, own in KINDS.items()}
    broader: dict[str, list[str]] = {}
    final = {}
    for label, counts in sorted(terms.items()):
        kind, _, subtype = label.partition("/")
        is_common = counts.total() >= FEWEST_MENTIONS and len(counts) >= FEWEST_TERMS
        final[label] = label if subtype and is_common else f"{kind}/other"
        names[final[label]] = [subtype.replace("_", " ")] if final[label] == label else []
        broader[kind] = list(dict.fromkeys([*broader.get(kind, []), final[label]]))

    with (folder / "concepts.conll").open("w", encoding="utf-8") as output:
        for sentence in sentences:
            spans = [Span(span.start, span.end, final[span.label]) for span in sentence.spans]
            tags = tags_from_spans(spans, len(sentence.words), "iob2")
            for word, tag in zip(sentence.words, tags, strict=True):
                print(word, tag, file=output)
            print(file=output)
    notes = yaml.safe_load((HERE / "corpora.yaml").read_text("utf-8"))
    notes["concepts"] = {
        "credit": "Sentences of Few-NERD, BioNLP and CRAFT, labelled by rules from WordNet 3.0 "
        "(Princeton University)",
        "licence": "As for those corpora, and the WordNet 3.0 licence",
        "weight": 30,
        "names": names,
        "broader": broader,
    }
    (folder / "corpora.yaml").write_text(yaml.safe_dump(notes), "utf-8")


if __name__ == "__main__":
    main()
