"""F1 from raw text against F1 on a corpus' own words, after training on 200 sentences."""

import argparse
import shlex
import sys
from dataclasses import replace

from record import record
from running_text import typed

import demoner
from demoner.io.labelled import read_labelled
from demoner.settings import ReadSettings
from demoner.text.reach import learn_style, out_of_reach
from demoner.text.sampling import fixed_sample
from demoner.text.sentence import is_spelled_out

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("name", "--train", "--test", "--encoder", "--language"):
        parser.add_argument(name)
    options = parser.parse_args()
    train = fixed_sample(read_labelled(options.train), 200, seed=42)
    seen = {sentence.key for sentence in train}
    test = fixed_sample([item for item in read_labelled(options.test) if item.key not in seen], 400)
    # A corpus with a character a line has its own spacing, and the others are typed out.
    if is_spelled_out(test[0].words):
        raw = [replace(item, raw=True) for item in test]
    else:
        raw = read_labelled([typed([item]) for item in test], ReadSettings(offsets="characters"))
    tagger = demoner.train(train=train, encoder=options.encoder, language=options.language)
    figures = {
        "encoder": options.encoder,
        "own_words_f1": tagger.evaluate(test)["f1"],
        "raw_text_f1": tagger.evaluate(raw)["f1"],
        "out_of_reach": len(out_of_reach(raw, learn_style(train, options.language))),
        "entities": sum(len(sentence.spans) for sentence in test),
    }
    record(options.name, shlex.join(["python", *sys.argv]), figures)
