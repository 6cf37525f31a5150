"""Beside each DIR/*/terms.tsv, write terms_spoiled.tsv, with a tenth of the types wrong."""

import random
import sys
from pathlib import Path

if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*/terms.tsv")):
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
        types = sorted({label for _, label in rows})
        generator = random.Random(0)
        for row in generator.sample(rows, len(rows) // 10):
            row[1] = generator.choice([label for label in types if label != row[1]])
        lines = [f"{term}\t{label}\n" for term, label in rows]
        path.with_stem("terms_spoiled").write_text("".join(lines), "utf-8")
