"""The local language model with the prompt's prefix computed once, and once for each sentence."""

import argparse
import shlex
import sys
import time
from typing import Any

import torch
from record import record

import demoner
from demoner.icl.local import LocalModel
from demoner.icl.requests import Request
from demoner.io.labelled import read_labelled
from demoner.text.sampling import fixed_sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--llm", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--sentences", type=int, default=4)
    options = parser.parse_args()
    tagger = demoner.LLMTagger(train=options.train, method="lsp", shots=5)
    sentences = fixed_sample(read_labelled(options.test), options.sentences)
    requests = [Request(tuple(tagger.prompts(item.words)), 32) for item in sentences]
    figures: dict[str, Any] = {"threads": torch.get_num_threads(), "sentences": len(requests)}
    answers = []
    for name, shares in (("shared_seconds", True), ("plain_seconds", False)):
        model = LocalModel(options.llm, 8, share_prefix=shares)
        started = time.perf_counter()
        answers.append(dict(model(requests)))
        figures[name] = round(time.perf_counter() - started, 1)
    figures |= {
        "prompt_tokens": answers[0][0].prompt_tokens,
        "same_answers": answers[0] == answers[1],
        "speed_up": round(figures["plain_seconds"] / figures["shared_seconds"], 2),
    }
    record("shared_prefix", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
