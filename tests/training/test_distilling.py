import pytest

import demoner
from demoner import DemonerError, Tagger
from demoner.io.labelled import read_labelled
from demoner.model.pretrained import Vocabulary
from demoner.training import loop
from demoner.training.distilling import student
from tests.helpers import EXAMPLE, TINY, disk_full_past, same_weights, sentence

TEXT, DEV = [EXAMPLE / "train.conll", EXAMPLE / "test.conll"], EXAMPLE / "dev.conll"


def test_a_student_follows_its_teacher_and_exports(cli, model):
    flags = ["--unlabeled", TEXT[0], "--unlabeled", TEXT[1], "--dev", DEV, "--encoder", TINY]
    done = cli("distill", "--model", model, *flags, "--epochs", 20, "--output", "small")
    assert done.code == 0 and "will fall well short" in done.err and "Dev F1" in done.out
    assert cli("export", "--model", "small", "--output", "export").code == 0
    texts = [item.words for item in read_labelled(TEXT[0])]
    teacher, *students = (
        {(at, e.text, e.label) for at, row in enumerate(tagger.predict(texts)) for e in row}
        for tagger in map(Tagger.from_pretrained, (model, "small", "export"))
    )
    assert students[0] == students[1] and len(teacher & students[0]) > 0.7 * len(teacher)
    refused = cli("distill", "--model", model, *flags, "--output", model, "--overwrite")
    assert refused.refused("also an input")


def test_a_stopped_run_resumes_to_the_same_weights(model, tmp_path, monkeypatch):
    given = {"model": model, "unlabeled": TEXT, "encoder": TINY, "epochs": 2, "device": "cpu"}
    demoner.distill(**given, output=tmp_path / "whole")
    step = loop.Trainer._train_step

    def stopping(trainer, batch_at):
        if trainer._step == 6:
            raise KeyboardInterrupt
        return step(trainer, batch_at)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop.Trainer, "_train_step", stopping)
        patch.setattr("demoner.training.checkpoints.Checkpoints.is_due", lambda *_: True)
        demoner.distill(**given, output=tmp_path / "stopped")
    assert list(tmp_path.glob(".stopped.checkpoint/*.pt"))
    demoner.distill(**given, output=tmp_path / "stopped", resume=True)
    assert same_weights(tmp_path / "whole", tmp_path / "stopped")


def test_an_uncased_encoder_keeps_its_pieces_and_gains_their_case(tmp_path):
    names = TINY, student.with_letter_case(TINY, tmp_path)
    plain, cased = (Vocabulary(name, one_way=False).subwords for name in names)
    for word in ("apple", "shabana", "zürich"):
        forms = [cased.of_word(form) for form in (word, word.title(), word.upper())]
        assert forms[0] == plain.of_word(word) and len(set(forms)) == 3
        assert {len(ids) for ids in forms} == {len(forms[0])}
    assert student.with_letter_case(names[1], tmp_path / "again") == names[1]


def test_the_default_student_follows_the_language(model, monkeypatch):
    monkeypatch.setattr(student, "ENGLISH", TINY)
    teacher = Tagger.from_pretrained(model)._model
    korean = [sentence("김민수가 서울특별시에서 일했습니다")] * 10
    assert student.default_student(teacher, model, read_labelled(DEV))[0] == TINY
    assert student.default_student(teacher, model, korean)[0] == str(model)


def test_an_export_that_began_in_a_local_folder_needs_an_encoder_named(
    model, tmp_path, monkeypatch
):
    monkeypatch.setattr(student, "ENGLISH", TINY)
    teacher = Tagger.from_pretrained(model)._model
    korean = [sentence("김민수가 서울특별시에서 일했습니다")] * 10
    assert student.default_student(teacher, tmp_path, korean)[0] == TINY
    teacher.settings["encoder"] = "<folder>"
    with pytest.raises(DemonerError, match="give one with --encoder"):
        student.default_student(teacher, tmp_path, korean)


def test_a_student_keeps_the_terms_that_its_text_never_held(model):
    terms = {"soup": "MISC"}
    small = demoner.distill(model=model, unlabeled=TEXT, encoder=TINY, epochs=1, terms=terms)
    (found,) = small.predict(["We ate soup."])
    assert ("soup", "MISC") in [(entity.text, entity.label) for entity in found]


def test_a_full_disk_is_a_plain_error(cli, model, tmp_path):
    flags = ["--unlabeled", TEXT[0], "--encoder", TINY, "--output", "small"]
    with disk_full_past(1_000_000):
        done = cli("distill", "--model", model, *flags)
    assert done.refused("cannot write the student's encoder", "TMPDIR")
    assert not any(tmp_path.iterdir())
