#!/usr/bin/env bash
# Makes the shipped base. Run it in a clone whose data/ holds the corpora (docs/corpora.md).
set -euo pipefail

python configs/base/add_labels.py data/pretraining/fewnerd_?.conll.gz runs/corpora
# On Debian, the package wordnet-base fills this folder.
python configs/base/concepts.py "${WORDNET:-/usr/share/wordnet}" \
    data/pretraining/{fewnerd_a,fewnerd_b,bionlp13cg,craft}.conll.gz runs/corpora

# Every split of every English corpus that we score on, as one file of words and tags.
awk 'FNR == 1 || !NF { print "" } NF { print $1, $NF }' \
    data/{conll,ontonotes,ontonotes_conll,bc5cdr,mit_movie,crossner_*}/*.txt data/wnut17/*.conll \
    >runs/corpora/scored.conll

corpora=(runs/corpora/fewnerd_?.conll data/pretraining/{multiconer2,snips,hwu64,sgd,bionlp13cg,craft,btc}.conll.gz)
scored=(runs/corpora/scored.conll data/{genia,panorama}/*.jsonl.gz)

demoner pretrain --train "${corpora[@]}" --corpora configs/base/corpora.yaml \
    --exclude "${scored[@]}" --steps 800 --output runs/base-1
demoner pretrain --train "${corpora[@]}" runs/corpora/concepts.conll --corpora runs/corpora/corpora.yaml \
    --exclude "${scored[@]}" --base runs/base-1 --steps 1700 --output runs/base-2
