import json
import random
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file

import demoner
from demoner import DemonerError, Demonstration, Tagger
from demoner.settings import resolve
from demoner.text.words import WordStyle
from demoner.training.augmentation.swapping import MentionSwapper
from demoner.training.job import Job
from demoner.training.schedule import Schedule
from tests.helpers import EXAMPLE, FIXTURES, TINY, same_weights, sentence

TRAIN, DEV = EXAMPLE / "train.conll", EXAMPLE / "dev.conll"
TWO_TYPES = {"label_map": "ORG=O,MISC=O"}


def train(**settings):
    return demoner.train(
        **{"train": TRAIN, "encoder": TINY, "epochs": 1, "strategy": "popular", **settings}
    )


def report(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


def test_the_tagger_learns_with_and_without_a_demonstration(tagger, popular_tagger):
    for trained in (tagger, popular_tagger):
        assert trained.evaluate(TRAIN)["f1"] > 0.9
        assert trained.metrics["test"]["f1"] > 0.5


def test_the_default_settings_keep_their_accuracy_on_the_example_corpus():
    """Only the encoder is not the default. Four seeds score from 0.706 to 0.718."""
    metrics = demoner.train(encoder=TINY, device="cpu").metrics
    assert (metrics["dev"]["f1"] + metrics["test"]["f1"]) / 2 > 0.68


NESTED = {
    "text": "The Bank of Oslo hired Ada .",
    "entities": [
        {"start": 4, "end": 16, "label": "ORG"},
        {"start": 12, "end": 16, "label": "LOC"},
        {"start": 23, "end": 26, "label": "PER"},
    ],
}


@pytest.mark.parametrize(("flat", "count"), [(False, 3), (True, 2)])
def test_dev_test_and_folds_count_nested_entities_unless_flat(flat, count, tmp_path):
    other = NESTED | {"text": NESTED["text"].replace("Ada", "Eve")}
    train(train=[NESTED, other], dev=[NESTED], test=[NESTED], folds=2, flat=flat, output=tmp_path)
    metrics = report(tmp_path, "metrics")
    supports = [
        sum(of_type["support"] for of_type in scores["per_type"].values())
        for scores in (metrics["dev"], metrics["test"], report(tmp_path, "folds"))
    ]
    assert supports == [count, count, 2 * count]


def test_the_same_seed_gives_the_same_weights(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(seed=seed, device="cpu", output=tmp_path / name)
    assert same_weights(tmp_path / "a", tmp_path / "b")
    assert not same_weights(tmp_path / "a", tmp_path / "c")


@pytest.mark.parametrize(
    ("size", "batch", "epochs", "from_a_base"),
    [(10, 5, 40, 10), (25, 5, 20, 5), (14_000, 32, 2, 2)],
)
def test_the_schedule_adapts_to_the_data(size, batch, epochs, from_a_base):
    assert Schedule.of(size, resolve()).epochs == from_a_base
    schedule = Schedule.of(size, resolve(base="none"))
    assert (schedule.batch_size, schedule.epochs) == (batch, epochs)
    seen = [index for step in range(schedule.steps_an_epoch) for index in schedule.batch(step)]
    assert sorted(seen) == list(range(size))


def test_the_papers_schedule_decays_from_the_first_step():
    schedule = Schedule.of(25, resolve(recipe="paper"))
    assert [schedule.rate_factor(step) for step in (0, 75, 150)] == [1, 0.5, 0]


def test_swapping_keeps_types_and_context():
    sentences = [sentence("[Ada King|PER] saw [Oslo|LOC] ."), sentence("[Bo|PER] left")]
    swap = MentionSwapper(sentences, 0.5, {}, WordStyle())
    swapped = {swap(sentences[0], random.Random(seed)) for seed in range(30)}
    assert swapped == {sentences[0], sentence("[Bo|PER] saw [Oslo|LOC] .")}


@pytest.mark.parametrize("name", ["conll_long_sentence.conll", "conll_invisible_tokens.conll"])
def test_long_sentences_and_invisible_words_are_learned_in_place(name):
    data = FIXTURES / "inputs" / name
    # At higher rates it learns a mention's position, which another window does not share.
    rates = {"learning_rate": 2e-4, "head_learning_rate": 2e-3}
    tagger = train(
        train=data, template="no-context", epochs=25, swap_mentions=0, dropout=0, **rates
    )
    assert tagger.evaluate(data)["f1"] == 1


def test_many_types_all_stay_shown(tmp_path, caplog):
    data = [sentence("word " * 30 + f"[name|KIND{n}] " + "word " * 30) for n in range(18)]
    train(train=data, output=tmp_path / "model")
    parts = report(tmp_path / "model", "demoner")["demonstrations"]["parts"]
    assert [part[-2] for part in parts] == [f"kind{number}" for number in range(18)]
    assert caplog.text.count("shortened") == 1


def test_the_best_dev_epoch_is_kept_and_patience_stops(monkeypatch, tmp_path, caplog):
    scores, heads = iter([0.2, 0.9, 0.1, 0.3]), []

    def score(job, tagger, *_):
        heads.append(tagger.network.head.weight.detach().cpu().clone())
        return {"f1": next(scores), "sentences": 1}

    monkeypatch.setattr(Job, "score", score)
    train(dev=DEV, keep="best", epochs=20, patience=2, dev_every=1, output=tmp_path / "model")
    assert len(heads) == 4
    assert torch.equal(load_file(tmp_path / "model" / "head.safetensors")["head.weight"], heads[1])
    assert "kept epoch 2" in caplog.text


@pytest.mark.parametrize(("search", "count"), [("fast", 4), ("exhaustive", 5)])
def test_the_search_reports_its_trials_and_keeps_the_best(search, count, tmp_path):
    settings = {"top_k": 2, "epochs": 2, "learning_rate": 1e-3, "device": "cpu", **TWO_TYPES}
    tagger = train(dev=DEV, strategy="search", search=search, output=tmp_path / "m", **settings)
    trials = report(tmp_path / "m", "search")
    assert len({str(trial["mentions"]) for trial in trials}) == len(trials) == count
    (chosen,) = [trial for trial in trials if trial["chosen"]]
    assert chosen["f1"] == max(trial["f1"] for trial in trials)
    parts = report(tmp_path / "m", "demoner")["demonstrations"]["parts"]
    for part, mention in zip(parts, filter(None, chosen["mentions"].values()), strict=True):
        assert f". {mention} is" in " ".join(part)
    if search == "exhaustive":
        assert tagger.metrics["dev"]["f1"] == chosen["f1"]


def test_with_no_dev_data_the_search_holds_out_and_then_trains_on_all(tmp_path, caplog):
    shared = {"train": [sentence("[Ada|PER] left")] * 5, "device": "cpu"}
    tagger = train(**shared, strategy="search", try_nothing=False, output=tmp_path / "a")
    train(**shared, strategy="popular", output=tmp_path / "b")
    assert "holds out 1 of the 5" in caplog.text
    assert tagger.metrics == {"dev": None, "test": None}
    assert same_weights(tmp_path / "a", tmp_path / "b")


def test_one_sentence_is_enough_to_search():
    assert train(train=[sentence("[Ada|PER] left")], strategy="search").labels == ["PER"]


def test_own_demonstrations_keep_training_text_out_of_the_folder(tmp_path):
    train(demos=[sentence("[Zed|PER] saw [Quill|LOC]")], output=tmp_path / "model")
    (part,) = report(tmp_path / "model", "demoner")["demonstrations"]["parts"]
    assert " ".join(part) == "Zed saw Quill Zed is person . Quill is location ."
    assert "Curie" not in (tmp_path / "model" / "demoner.json").read_text()


def shortest(sentence, pool):
    assert sentence not in pool
    return [Demonstration(min(pool, key=lambda other: abs(len(other.words) - len(sentence.words))))]


def arrows(demo, names):
    return " ".join(f"{demo.sentence.entity(s).text} -> {names[s.label]}" for s in demo.spans)


def test_own_functions_train_and_must_be_passed_again(tmp_path):
    trained = train(strategy=shortest, template=arrows, output=tmp_path / "model")
    with pytest.raises(DemonerError, match="its own strategy.*shortest"):
        Tagger.from_pretrained(tmp_path / "model")
    loaded = Tagger.from_pretrained(tmp_path / "model", strategy=shortest, template=arrows)
    assert loaded.predict(["Ada left Oslo."]) == trained.predict(["Ada left Oslo."])
    with pytest.raises(DemonerError, match="must return"):
        train(strategy=lambda sentence, pool: pool[:1])


@pytest.mark.parametrize(
    ("precision", "dtype"), [("bf16", torch.bfloat16), ("fp32", torch.float32)]
)
def test_the_encoder_multiplies_in_the_precision_asked_for_and_is_kept_in_fp32(precision, dtype):
    seen = set()

    def watch(module, _, output):
        if isinstance(module, torch.nn.Linear) and module.training and module.out_features >= 128:
            seen.add(output.dtype)

    with torch.nn.modules.module.register_module_forward_hook(watch):
        tagger = train(train=[sentence("[Ada|PER] left")], precision=precision)
    assert seen == {dtype}
    weights = tagger._model.predictor.network.parameters()
    assert all(item.dtype == torch.float32 and item.isfinite().all() for item in weights)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("precision", ["auto", "fp16", "fp32"])
def test_a_gpu_trains_a_tagger_that_predicts_alike_on_the_cpu(precision, tmp_path):
    rates = {"learning_rate": 1e-3, "head_learning_rate": 1e-2}
    tagger = train(epochs=15, precision=precision, output=tmp_path / "model", **rates)
    on_gpu = tagger.evaluate(TRAIN)["f1"]
    on_cpu = Tagger.from_pretrained(tmp_path / "model", device="cpu")
    assert on_gpu > 0.9
    assert on_cpu.evaluate(TRAIN)["f1"] == pytest.approx(on_gpu, abs=0.02)


@pytest.mark.parametrize("search", ["fast", "exhaustive"])
def test_the_search_shows_nothing_where_that_scores_best(search, monkeypatch, tmp_path):
    def score(job, tagger, *_):
        return {"f1": 0.1 if tagger.demo_source.parts else 0.9, "sentences": 1}

    monkeypatch.setattr(Job, "score", score)
    train(dev=DEV, strategy="search", search=search, top_k=1, output=tmp_path / "model")
    assert report(tmp_path / "model", "demoner")["demonstrations"]["parts"] == []


def test_a_default_folder_holds_no_word_of_the_text_and_no_path(tmp_path):
    private = tmp_path / "ward-seven"
    shutil.copytree(FIXTURES / "inputs" / "labels", private)
    encoder = private / "encoder"
    transformers.AutoModel.from_pretrained(TINY).save_pretrained(encoder)
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(encoder)
    data = private / "private.jsonl"
    demoner.train(train=data, test=data, encoder=encoder, epochs=1, output=private / "model")
    stored = b"".join(path.read_bytes() for path in (private / "model").iterdir())
    secrets = ["ward-seven", "private.jsonl", "jane.doe", "private.example", "4481920"]
    assert [secret for secret in secrets if secret.encode() in stored] == []
