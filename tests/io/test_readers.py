import json
import random

import pytest

from demoner import DemonerError
from demoner.io.labelled import read_labelled
from demoner.io.texts import read_inputs
from demoner.settings import ReadSettings
from demoner.text.documents import split_documents
from tests.helpers import FIXTURES, mentions

INPUTS = FIXTURES / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text("utf-8"))
MORE = json.loads((INPUTS / "more" / "expected.json").read_text("utf-8"))
MORE["split_emoji_bytes.conll"] = {"must_contain": ["line 4", "emoji"]}
EXPECTED |= {f"more/{name}": expected for name, expected in MORE.items()}
GOOD = [name for name in EXPECTED if "entities" in EXPECTED[name]]
LAYOUTS = [f"layouts/{path.name}" for path in sorted((INPUTS / "layouts").iterdir())]
ADA = [[("Ada King", "PER")], [("Acme", "ORG")]]


def read(source, **settings):
    return mentions(read_labelled(source, ReadSettings(**settings)))


@pytest.mark.parametrize("name", GOOD)
def test_every_shape_reads_as_expected(name):
    records = read_labelled(INPUTS / name)
    found = mentions(split_documents(records) if name.endswith(".ann") else records)
    assert found == [[tuple(pair) for pair in row] for row in EXPECTED[name]["entities"]]


@pytest.mark.parametrize("name", sorted(set(EXPECTED) - set(GOOD)))
def test_every_broken_file_is_refused_with_its_cause(name):
    with pytest.raises(DemonerError, match=name) as caught:
        read_labelled(INPUTS / name)
    message = str(caught.value).partition(name)[2]
    assert all(word in message for word in EXPECTED[name]["must_contain"])


@pytest.mark.parametrize("name", GOOD)
def test_every_shape_gives_its_texts_for_prediction(name):
    texts = [record.text for batch in read_inputs(INPUTS / name) for record in batch]
    labelled = [record.text for record in read_labelled(INPUTS / name)]
    assert set(labelled) <= set(texts)
    assert len(texts) == {"prodigy.jsonl": 4, "more/entity_a_row.csv": 3}.get(name, len(labelled))


@pytest.mark.parametrize(
    "content",
    [
        "Ada B-PER\nKing I-PER\nleft O\n \t\nAcme B-ORG",
        "Ada B-PER\rKing I-PER\rleft O\r\rAcme B-ORG\r",
        "Ada b-PER\nKing i-PER\nleft o\n\nAcme B_ORG\n",
        "Ada\tB-PER \t\nKing I-PER\nleft\tO\n\t\nAcme\tB-ORG\n",
        "-DOCSTART- O\nAda B-PER\nKing I-PER\nleft O\n-DOCSTART- O\nAcme B-ORG\n",
        "# id 1\tdomain=en\nAda _ _ B-PER\nKing _ _ I-PER\nleft _ _ O\n\n# id 2\nAcme _ _ B-ORG\n",
        "#\tsite\t[2009]\n1\tAda\tB-PER\tO\n2\tKing\tI-PER\tB-LOC\n3\tleft\tO\tO\n\n"
        "1\tAcme\tB-ORG\tO",
        '```json\n// export\n[["Ada King", [[0, 8, "PER"]]], ["Acme", [[0, 4, "ORG"]]]]\n```',
        "word tag\nAda B-PER\nKing I-PER\nleft O\n\nAcme B-ORG\n",
        "Ada,B-PER\nKing,I-PER\nleft,O\n,\nAcme,B-ORG\n",
        "Labels;;\n\nsentence_id;word;tag\n9;Ada;B-PER\n9;King;I-PER\n;;\n9;x;O\n10;Acme;B-ORG\n",
        "7,Ada,B-PER\n7,King,I-PER\n7,left,O\n7,us,O\n8,Acme,B-ORG\n8,grew,O\n",
        "text,labels\nAda King left,B-PER I-PER O\nAcme,B-ORG\n",
        "tokens,tags\n['Ada' 'King' 'left'],['B-PER' 'I-PER' 'O']\n['Acme'],['B-ORG']\n",
        'text,label\nAda King left,"[[0, 8, ""PER""]]"\nAcme,"[[0, 4, ""ORG""]]"\n',
        '{"tokens": ["Ada", "King"], "pos_tags": ["N", "N"], "tags": ["B-PER", "I-PER"]}\n'
        '{"tokens": ["Acme"], "pos_tags": ["N"], "tags": ["U-ORG"]}',
        '{"text": "Ada King\u2028", "entities": '
        '[{"start_offset": 0, "end_offset": 8, "label": "PER"}]}\n'
        '{"text": "Acme", "entities": [{"start_offset": 0, "end_offset": 4, "label": "ORG"}]}',
        '[{"text": "Ada King", "mine": [{"start": 0, "end": 8, "labels": ["PER"]}]},'
        '{"text": "Acme", "entities": '
        '[{"start_idx": 0, "end_idx": 3, "type": "ORG", "entity": "Acme"}]}]',
        '{"classes": [], "annotations": [["Ada King", {"entities": [[0, 8, "PER"]]}],'
        '["Acme", {"entities": [[0, 4, "ORG"]]}]]}',
    ],
)
def test_other_spellings_of_the_same_data(write, content):
    assert read(write(content)) == ADA


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ada B-PER\nNew York\nleft O\n", "line 2: 'York' is not a tag"),
        ("Ada B-PER\nNew York B-LOC\nleft O\n", "line 2.*3 columns"),
        ("Ada B-PER\n#hashtag\nleft O\n", "line 2.*no tag"),
        ("Ada B-PER B-ORG\nleft O O\n", "columns 2 and 3.*--columns 1,2"),
        ("Ada left Acme\nand went home\n", "no column holds tags"),
        ("Ada 1\nleft 0\n", "--label-names"),
        ('{"text": "a", "label": []}\n{"text": "b", "label": [}\n', "line 2: not valid JSON"),
        ('{"tokens": ["a"], "pos_tags": ["N"]}', "--columns"),
        ('{"tokens": ["a", "b"], "ner_tags": []}', "2 tokens but 0 tags"),
        ('{"tokens": ["a", "b"], "ner_tags": ["O", null]}', "'b' has no tag"),
        ('{"text": "abc", "entities": [{"start": 0, "end": 1, "label": "A", "text": "z"}]}', "'z'"),
        ('{"text": "abc", "label": [[2, 1, "A"]]}', "from 2 to 1"),
        ('{"tokenized_text": ["a"], "ner": [[0, 1, "A"]]}', "not among the 1 tokens"),
        ('word,tag\n"Ada,B-PER\nleft,O\n', "line 2: not valid CSV"),
        ("word,tag\nAda,B-PER\nleft,\nus,O\n", "line 3.*no tag"),
        ('{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}", "100 levels"),
        ("[" * 100_000, "100 levels"),
        ("".join(f"w B-T{number}\n" for number in range(301)), "301 entity types"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_faults_are_named(write, content, message):
    with pytest.raises(DemonerError, match=message):
        read(write(content))


def test_bytes_that_are_not_in_the_named_encoding_are_refused_by_line(write):
    with pytest.raises(DemonerError, match="line 3: not valid UTF-8"):
        read(write("é O\nü O\n".encode() + b"\xe9 O\n"), encoding="utf-8")


def test_flags_settle_what_the_content_cannot(write):
    assert read(write("Ada B-PER B-ORG\nleft O O\n"), columns="1,3") == [[("Ada", "ORG")]]
    assert read(write("Ada 1\nleft 0\n"), label_names="O,B-PER") == [[("Ada", "PER")]]
    assert read(write("林 S-PER\n".encode("gb18030")), encoding="gb18030") == [[("林", "PER")]]
    assert read(write('{"w": ["Ada"], "t": ["B-PER"]}'), columns="w,t") == [[("Ada", "PER")]]
    assert read(write("mot;classe\nAda;B-PER\n"), columns="mot,classe") == [[("Ada", "PER")]]
    assert read(write('{"\tB-X\n'), format="conll") == [[('{"', "X")]]


def test_o_as_a_word_and_spreadsheet_words_stay_words(write):
    assert read(write("O\tO\nO\tO\nB-X\tO\n")) == [[("O", "X")]]
    (record,) = read_labelled(write("word,tag\nnull,B-X\nNaN,O\nNone,O\n007,O\n"))
    assert record.words == ("null", "NaN", "None", "007")


def test_labels_that_differ_in_case_or_spaces_are_merged_and_reported(write, caplog):
    records = [{"text": "a", "label": [[0, 1, label]]} for label in ("PER", "Per ", "PER")]
    assert read(records) == [[("a", "PER")]] * 3
    assert "'Per ' merged into 'PER': 1" in caplog.text
    assert mentions(read_labelled(records, known_labels=["per"])) == [[("a", "per")]] * 3


def test_a_label_map_folds_types(write):
    data = write("a B-PERSON\nb B-LOC\nc B-DATE\nd B-GPE\n")
    assert read(data, label_map="PERSON=PER,GPE=LOC,DATE=O,*=MISC") == [
        [("a", "PER"), ("b", "MISC"), ("d", "LOC")]
    ]


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("doccano_padded_spans.jsonl", "trimmed of spaces: 2"),
        ("label_studio.json", "cancelled annotations left out: 1"),
        ("label_studio_utf16_offsets.json", "UTF-16 units: 2"),
        ("prodigy.jsonl", "rejected or ignored records left out: 2"),
        ("cmeee_v2_nested.json", "which training and CoNLL tags leave out: 1"),
    ],
)
def test_what_is_changed_is_counted_in_one_summary(name, summary, caplog):
    read_labelled(INPUTS / name)
    assert len(caplog.messages) == 1
    assert summary in caplog.text


def test_signs_of_damage_are_reported(write, caplog):
    read([{"text": "<b>Ada King</b>", "label": [[0, 8, "PER"]]}])
    read(write("word,tag\nAda,B-PER\n.,O\nBo,B-PER\n"))
    assert "inside a word: 1" in caplog.text and "it is one sentence" in caplog.text


def test_a_brat_folder_keeps_the_pieces_of_a_discontinuous_span(write, tmp_path, caplog):
    write("left and right arm", "a.txt")
    write("T1\tPart 0 4;15 18\tleft arm\n", "a.ann")
    assert read(tmp_path) == [[("left", "Part"), ("arm", "Part")]]
    assert "discontinuous" in caplog.text


def test_parquet_and_saved_data_sets_bring_their_label_names(tmp_path):
    import datasets

    names = datasets.ClassLabel(names=["B-ORG", "O", "B-PER", "I-PER"])
    features = {"tokens": datasets.List(datasets.Value("string")), "ner_tags": datasets.List(names)}
    rows = {"tokens": [["Ada", "King", "left"], ["Acme"]], "ner_tags": [[2, 3, 1], [0]]}
    data = datasets.Dataset.from_dict(rows, features=datasets.Features(features))
    data.to_parquet(tmp_path / "data.bin")
    datasets.DatasetDict(train=data, test=data.select([1])).save_to_disk(tmp_path / "saved")
    assert read(data) == read(tmp_path / "data.bin") == read(tmp_path / "saved" / "train") == ADA
    assert mentions(read_labelled(tmp_path / "saved", role="test")) == ADA[1:]
    with pytest.raises(DemonerError, match="splits train, test"):
        read_labelled(tmp_path / "saved", role="dev")


def test_a_hub_name_chooses_its_subset_and_split(monkeypatch):
    import datasets

    def load_dataset(name, subset, revision):
        name += f"#{revision}" * bool(revision)
        splits = {split: [f"{name} {subset} {split}"] for split in ("train", "validation")}
        return datasets.DatasetDict(
            {
                split: datasets.Dataset.from_dict({"tokens": [words], "tags": [["B-X"]]})
                for split, words in splits.items()
            }
        )

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    assert read_labelled("owner/set@en", role="dev")[0].text == "owner/set en validation"
    assert read_labelled("owner/set:train", role="dev")[0].text == "owner/set None train"
    assert (
        read_labelled("an.owner/v1.2:train#refs/pr/3")[0].text
        == "an.owner/v1.2#refs/pr/3 None train"
    )
    with pytest.raises(DemonerError, match="no such file or directory"):
        read_labelled("absent/train.conll")


@pytest.mark.parametrize(
    "text",
    [
        "Ada left.\n\nAcme, Inc. grew, and grew.\n",
        "O Romeo\nO Juliet dear\nI B\n",
        "[1] A note.\n{x} is a set.\n",
        "Plan B\nVitamin E\n",
        "one\ntwo\nthree\n",
        "Content, however\nis what she was.\n",
    ],
)
def test_prose_is_one_record_a_line(write, text):
    records = [record for batch in read_inputs(write(text)) for record in batch]
    assert [record.text for record in records] == text.splitlines()


@pytest.mark.parametrize("name", [*sorted(EXPECTED), *LAYOUTS])
def test_mutated_files_never_give_a_traceback(name, write):
    generator = random.Random(name)
    original, name = (INPUTS / name).read_bytes(), name.rpartition("/")[2]
    write((INPUTS / "brat_crlf.txt").read_bytes(), "brat_crlf.txt")
    scraps = [b"", b"\n", b"\t", b",", b'"', b"[]", b"{}", b"null", b"-1", b"9" * 30, b"\xff", b"O"]
    for _ in range(25):
        data = bytearray(original)
        for _ in range(generator.randint(1, 3)):
            at = generator.randint(0, len(data))
            data[at : at + generator.choice([0, 1, 3, 12])] = generator.choice(scraps)
        for reader in (read_labelled, lambda path: sum(read_inputs(path), [])):
            try:
                records = reader(write(bytes(data), name))
            except DemonerError as error:
                assert name in str(error)
            else:
                assert_well_formed(records)


def assert_well_formed(records):
    """The words are in order and hold all the visible text, and each entity has a usable type."""
    for record in records:
        edges = [edge for word in record.offsets for edge in word]
        assert edges == sorted(edges) and all(record.words)
        assert "".join("".join(record.words).split()) == "".join(record.text.split())
        for entity in record.all_entities:
            assert entity.label == entity.label.strip() and entity.label not in ("", "O")
            assert not record.raw or entity.text == entity.text.strip()


@pytest.mark.parametrize("name", [name for name in GOOD if ".json" in name])
def test_json_with_a_value_of_the_wrong_kind_never_gives_a_traceback(name):
    generator = random.Random(name)
    text = (INPUTS / name).read_text("utf-8")
    odd = [None, True, -1, 1.5, "", "x", [], [[]], [None], {}, [{}], {"text": 1}]

    def spoiled(value):
        if generator.random() < 0.04:
            return generator.choice(odd)
        if isinstance(value, dict):
            return {key: spoiled(item) for key, item in value.items() if generator.random() > 0.02}
        return [spoiled(item) for item in value] if isinstance(value, list) else value

    records = json.loads(text if name.endswith(".json") else f"[{','.join(text.splitlines())}]")
    for _ in range(150):
        try:
            assert read_labelled([spoiled(record) for record in records])
        except DemonerError as error:
            assert "the given data" in str(error)
