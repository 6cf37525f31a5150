"""BERTScore retrieval against calling `bert_score.score` once for each input."""

import argparse
import shlex
import sys
import time

import bert_score
from record import record

from demoner.demonstrations.retrieval import BertScoreSimilarity, Retriever
from demoner.io.labelled import read_labelled
from demoner.text.sampling import fixed_sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--model", default="roberta-base")
    parser.add_argument("--inputs", type=int, default=500)
    parser.add_argument("--calls", type=int, default=500, help="inputs to time the library on")
    options = parser.parse_args()
    pool = read_labelled(options.pool)
    inputs = fixed_sample(read_labelled(options.test), options.inputs)

    started = time.perf_counter()
    retriever = Retriever(BertScoreSimilarity, options.model, pool, "cpu")
    chosen = dict(zip(inputs, retriever(inputs), strict=True))
    ours = time.perf_counter() - started

    timed = fixed_sample(inputs, options.calls)
    agreed = 0
    started = time.perf_counter()
    for sentence in timed:
        f1 = bert_score.score(
            [sentence.text] * len(pool),
            [other.text for other in pool],
            model_type=options.model,
            num_layers=retriever.similarity.layers,
            device="cpu",
        )[2]
        if pool[int(f1.argmax())] == chosen[sentence][0].sentence:
            agreed += 1
    a_call = (time.perf_counter() - started) / len(timed)
    figures = {
        "pool": len(pool),
        "inputs": len(inputs),
        "seconds": round(ours, 1),
        "library_calls_timed": len(timed),
        "library_seconds_a_call": round(a_call, 2),
        "same_choice": agreed,
        "speed_up": round(a_call * len(inputs) / ours, 1),
    }
    record("retrieval", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
