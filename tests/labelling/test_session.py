"""What the page suggests and serves, with no browser."""

import json
import mimetypes

from fastapi.testclient import TestClient

from demoner.io.term_files import read_terms
from demoner.labelling.answers import id_of
from demoner.labelling.app import make_app
from demoner.labelling.session import Session
from demoner.settings import ReadSettings
from tests.helpers import sentence

SHOWN = sentence("Ada King told us about the US in Oslo .")


def suggested(tmp_path, terms):
    session = Session([SHOWN], tmp_path / "new.jsonl", ["PER", "LOC"], {})
    session.terms = read_terms(terms, session.progress.types, ReadSettings())
    return [(entity.text, entity.label) for entity in session.suggestions(id_of(SHOWN))]


def test_terms_suggest_alike_from_a_list_of_any_length(tmp_path, write):
    short = "US\tLOC\nAda King\tPER\nAda\tPER\nOslo\tO\n"
    long = short + "".join(f"Name{number}\tPER\n" for number in range(200))
    for terms in (short, long):
        assert suggested(tmp_path, write(terms, "terms.tsv")) == [
            ("Ada King", "PER"),
            ("US", "LOC"),
        ]


def test_answering_again_keeps_an_inner_entity_while_its_outer_one_stays(tmp_path, write):
    record = {"text": "Ada left Oslo Bank.", "entities": [[9, 18, "ORG"], [9, 13, "LOC"]]}
    session = Session([], write(json.dumps(record), "labels.jsonl"), ["PER"], {})
    (key,) = session.answers.by_id

    def saved_after(*spans):
        session.answer(key, session.answers.revision(key), spans)
        return [e["text"] for e in json.loads((tmp_path / "labels.jsonl").read_text())["entities"]]

    assert saved_after((0, 3, "PER"), (9, 18, "ORG")) == ["Ada", "Oslo Bank", "Oslo"]
    assert saved_after((0, 3, "PER")) == ["Ada"]


def test_scripts_have_their_type_whatever_the_windows_registry_says(tmp_path, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("page.js")[0] == "text/plain"
    app = make_app(Session([SHOWN], tmp_path / "labels.jsonl", [], {}))
    client = TestClient(app, base_url="http://127.0.0.1")
    for path, kind in {"/": "html", "/page/page.js": "javascript", "/page/page.css": "css"}.items():
        assert client.get(path).headers["content-type"].startswith(f"text/{kind}")
    assert client.get("/page/app.py").status_code == 404
