import pickle
import shutil
import subprocess
import sys

import pytest

import demoner
from demoner import Demonstration, Tagger
from tests.helpers import FIXTURES, TINY

TEXTS = ["Marie Curie left Warsaw for Paris.", "Nokia is in Finland."]

FORKING = """
import multiprocessing, sys, torch, demoner
torch.set_num_threads(2)
tagger = demoner.Tagger.from_pretrained(sys.argv[1], device="cpu")
texts = sys.argv[2:] * 200
expected = [[entity.text for entity in row] for row in tagger.predict(texts)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    for found in pool.map_async(tagger.predict, [texts, texts]).get(120):
        assert [[entity.text for entity in row] for row in found] == expected
"""


def first(sentence, pool):
    return [Demonstration(pool[0])]


@pytest.mark.parametrize("name", ["v2-fixed", "v1-sbert", "export-v1-int8"])
def test_a_pickled_tagger_needs_no_folder(name, tmp_path):
    tagger = Tagger.from_pretrained(shutil.copytree(FIXTURES / "models" / name, tmp_path / "m"))
    pickled = pickle.dumps(tagger)
    assert pickle.dumps(tagger) == pickled  # `datasets` finds its cached results by this.
    shutil.rmtree(tmp_path / "m")
    assert pickle.loads(pickled).predict(TEXTS) == tagger.predict(TEXTS)


@pytest.mark.parametrize("own", [{"strategy": first}, {"template": lambda demo, names: "a"}])
def test_an_unsaved_tagger_takes_the_functions_that_it_needs(own):
    tagger = demoner.train(**{"encoder": TINY, "epochs": 1, "strategy": "popular"} | own)
    assert pickle.loads(pickle.dumps(tagger)).predict(TEXTS) == tagger.predict(TEXTS)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_processes_forked_after_tagging_do_not_hang(model):
    done = subprocess.run([sys.executable, "-c", FORKING, model, *TEXTS], capture_output=True)
    assert done.returncode == 0, done.stderr
