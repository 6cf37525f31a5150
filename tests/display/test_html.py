import json
from html.parser import HTMLParser

from tests.helpers import EXAMPLE

HOSTILE = '<script>alert(1)</script> <img src="x"> & Paris'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data

    def is_inert(self):
        return (
            not {"script", "img", "link"} & set(self.tags) and not {"src", "href"} & self.attributes
        )


def test_the_prediction_page_escapes_text_and_loads_nothing(cli, model, tmp_path):
    cli("predict", "--model", model, "--text", HOSTILE, "--html", "page.html")
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    assert page.is_inert() and "mark" in page.tags and "<" in page.text


def test_the_evaluation_page_escapes_labels_and_lists_mistakes(cli, write, tmp_path):
    gold = write(json.dumps({"text": HOSTILE, "label": [[0, 8, "<img src=x>"]]}), "gold")
    found = write(json.dumps({"text": HOSTILE, "label": [[42, 47, "LOC"]]}), "found")
    cli("evaluate", "--test", gold, "--predictions", found, "--html", "page.html")
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    assert page.is_inert()
    assert all(
        text in page.text for text in ("Missed (1)", "Spurious (1)", "<img src=x>", "alert(1)")
    )


def test_results_are_plain_values_that_a_notebook_draws(tagger):
    entities, scores = (
        tagger.predict(["They met in Paris."]),
        tagger.evaluate(EXAMPLE / "dev.conll"),
    )
    assert isinstance(entities, list) and "mark" in Page(entities._repr_html_()).tags
    assert (
        json.loads(json.dumps(scores)) == scores and "Confusion" in Page(scores._repr_html_()).text
    )
