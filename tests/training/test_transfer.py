import pytest
import torch
import transformers
from safetensors.torch import load_file

import demoner
from demoner import DemonerError, Tagger
from tests.helpers import TINY, sentence

DATA = [sentence("[Oslo|LOC] has [rain|WEATHER]")]
# A rate this low leaves the weights as they were transferred.
STILL = {"epochs": 1, "learning_rate": 1e-12, "head_learning_rate": 1e-12}


def adapted(source, transfer, folder, data=DATA):
    demoner.train(train=data, source=source, transfer=transfer, output=folder, **STILL)
    return load_file(folder / "model.safetensors"), load_file(folder / "head.safetensors")


def test_embedder_moves_the_encoder_alone(model, tmp_path):
    encoder, head = adapted(model, "embedder", tmp_path / "new")
    torch.testing.assert_close(encoder, load_file(model / "model.safetensors"))
    assert head["head.weight"][0].abs().max() < 1e-6


def test_full_matches_the_head_and_crf_by_name(model, tagger, tmp_path, caplog):
    _, head = adapted(model, "full", tmp_path / "new")
    source = load_file(model / "head.safetensors")
    first = 1 + 4 * tagger.labels.index("LOC")
    rows = [0, *range(first, first + 4)]
    torch.testing.assert_close(head["head.weight"][:5], source["head.weight"][rows])
    torch.testing.assert_close(
        head["crf.transitions"][:5, :5], source["crf.transitions"][rows][:, rows]
    )
    assert "the source has no WEATHER" in caplog.text


def test_full_takes_a_hugging_face_head_in_iob2(tmp_path, caplog):
    tags = dict(enumerate(["I-loc", "O", "B-loc", "B-per"]))
    source = transformers.AutoModelForTokenClassification.from_pretrained(TINY, id2label=tags)
    source.save_pretrained(tmp_path / "source")
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(tmp_path / "source")
    _, head = adapted(tmp_path / "source", "full", tmp_path / "new")
    torch.testing.assert_close(head["head.weight"][:5], source.classifier.weight[[1, 2, 0, 0, 2]])
    caplog.clear()
    adapted(tmp_path / "source", "embedder", tmp_path / "other")
    assert "will no longer find per," in caplog.text


def test_full_explains_when_nothing_can_move(model, tmp_path):
    with pytest.raises(DemonerError, match="data has Drug; use --transfer embedder"):
        adapted(model, "full", tmp_path / "new", [sentence("[aspirin|Drug] helps")])
    with pytest.raises(DemonerError, match="no trained tagging head"):
        adapted(TINY, "full", tmp_path / "new")


@pytest.mark.parametrize("transfer", ["embedder", "full"])
def test_lost_types_are_named_and_terms_that_still_apply_are_kept(
    model, tmp_path, caplog, transfer
):
    stored = {"soup": "LOC", "kiwi": "LOC", "Zed": "PER", "Oslo": "O", "Mars": "O"}
    Tagger.from_pretrained(model, terms=stored).save_pretrained(tmp_path / "source")
    data = [sentence("[Oslo|loc] has [rain|WEATHER]")]
    given = {"source": tmp_path / "source", "transfer": transfer, "terms": {"kiwi": "WEATHER"}}
    demoner.train(train=data, **given, **STILL, output=tmp_path / "new")
    assert "will no longer find PER, ORG, MISC," in caplog.text
    assert "keeping 3 of the source's 5 stored terms" in caplog.text

    tagger = Tagger.from_pretrained(tmp_path / "new")
    kept, own = (terms.by_type for terms in tagger._model.predictor.terms)
    assert kept == {"loc": ["soup", "kiwi"], "O": ["Mars"]} and own == {"WEATHER": ["kiwi"]}
    found = tagger.predict([["soup"], ["kiwi"]])
    assert [entity.label for (entity,) in found] == ["loc", "WEATHER"]
