"""`demoner label`, through a real server and a real browser."""

import json
import shutil

import psutil
import pytest
from playwright.sync_api import expect

from demoner import Tagger
from demoner.io.labelled import read_labelled
from tests.helpers import EXAMPLE, FIXTURES, TINY, mentions
from tests.servers import browser_page, call, running

MARKUP, CHINESE = "😀 <b>Ada King</b> left <img src=x> Oslo.", "张伟在北京工作。"
expect.set_options(timeout=120_000)


def label(tmp_path, raw, *flags):
    arguments = ["label", raw, "--output", "labels.jsonl", "--encoder", TINY, "--no-browser"]
    return running(*arguments, *flags, cwd=tmp_path)


def saved(tmp_path):
    sentences = read_labelled(tmp_path / "labels.jsonl")
    return dict(zip((item.text for item in sentences), mentions(sentences), strict=True))


def piece(page, text):
    return page.locator("#sentence").get_by_text(text, exact=True)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def go_on(page, key):
    before = page.inner_text("#sentence")
    press(page, key)
    expect(page.locator("#sentence")).not_to_have_text(before)


def label_by_hand(page):
    shown = page.inner_text("#sentence")
    if shown == MARKUP:
        assert not page.locator("#sentence b, #sentence img").count()
        piece(page, "Ada").drag_to(piece(page, "King"))
        press(page, "2 1")
        piece(page, "left").click()
        press(page, "1 Backspace 2 u")
        piece(page, "Oslo").dblclick()
        page.get_by_role("button", name="LOC").click()
    elif shown == CHINESE:
        press(page, "Shift+ArrowRight 1 ArrowRight ArrowRight Shift+ArrowRight t")
        page.keyboard.type("<i>city\n")
        expect(page.locator("#types button")).to_have_count(3)
        press(page, "3")
    else:
        press(page, "1")
    go_on(page, "Enter" if shown in (MARKUP, CHINESE) else "n")


def test_labels_by_mouse_and_keyboard_survive_a_kill_and_end_in_a_tagger(write, tmp_path):
    raw = write(f"{MARKUP}\n{CHINESE}\nIt rained all day and all night long.\n")
    labels = {
        MARKUP: [("Ada King", "PER"), ("Oslo", "LOC")],
        CHINESE: [("张伟", "PER"), ("北京", "<i>city")],
        "It rained all day and all night long.": [],
    }
    with browser_page() as page:
        faults = []
        page.on("pageerror", faults.append)
        with label(tmp_path, raw, "--types", "PER,LOC") as server:
            page.goto(server.url)
            page.wait_for_selector("#sentence [data-piece]")
            skipped = page.inner_text("#sentence")
            go_on(page, "s")
            label_by_hand(page)
            label_by_hand(page)
        assert saved(tmp_path) == {text: own for text, own in labels.items() if text != skipped}
        with label(tmp_path, raw) as server:
            page.goto(server.url)
            page.click("#unskip")
            expect(page.locator("#sentence")).to_have_text(skipped)
            label_by_hand(page)
            go_on(page, "b")
            expect(page.locator("#sentence mark")).to_have_count(len(labels[skipped]))
            press(page, "w")
            expect(page.locator("#status")).to_contain_text("Saved the tagger in labels-tagger")
    assert saved(tmp_path) == labels and not faults
    assert set(Tagger.from_pretrained(tmp_path / "labels-tagger").labels) == {
        "PER",
        "LOC",
        "<i>city",
    }


def test_a_tagger_learns_suggests_and_is_scored_and_a_kill_ends_its_training(cli, write, tmp_path):
    lines = cli("convert", EXAMPLE / "train.conll").out.splitlines(keepends=True)
    write("".join(lines[:20]), "labels.jsonl")
    with label(tmp_path, EXAMPLE / "test.conll") as server, browser_page() as page:
        page.goto(server.url)
        expect(page.locator("#status")).to_contain_text("Learning from 20")
        expect(page.locator("#status")).to_be_empty()
        page.reload()
        page.wait_for_selector("mark.suggested")
        count, shown = page.locator("mark").count(), page.inner_text("#sentence")
        assert len(saved(tmp_path)) == 20
        go_on(page, "Enter")
        expect(page.locator("#curve circle")).to_have_count(1)
        assert len(saved(tmp_path)[shown]) == count
        assert call(f"{server.url}/tagger", {})[1]["saving"]
        (training,) = psutil.Process(server.pid).children()
    while training.is_running() and training.status() != psutil.STATUS_ZOMBIE:
        psutil.wait_procs([training], 0.2)
    assert not (tmp_path / "labels-tagger").exists()
    assert (tmp_path / "labels.jsonl").read_text().startswith("".join(lines[:20]))


def test_a_second_tab_program_or_site_loses_nothing(cli, write, tmp_path):
    raw, terms = write("Ada left Oslo.\n"), write("Oslo\tLOC\n", "terms.tsv")
    with label(tmp_path, raw, "--types", "PER,LOC", "--terms", terms) as server:
        view = call(f"{server.url}/sentence")[1]
        assert view["spans"] == [{"first": 2, "last": 2, "label": "LOC", "suggested": True}]

        def answer(*spans, **headers):
            body = {"id": view["id"], "revision": "", "spans": spans}
            return call(f"{server.url}/answer", body, **headers)[0]

        assert answer(Origin="http://example.com") == answer(Host="example.com") == 403
        assert answer([0, 3, "PER"], [2, 8, "LOC"]) == answer([0, 3, "X"]) == 422
        assert call(f"{server.url}/types", {"name": "O"})[0] == 422
        write('{"text": "By another program.", "entities": []}', "labels.jsonl")
        assert (answer([0, 3, "PER"]), answer([9, 13, "LOC"])) == (200, 409)
        assert cli("label", raw, "--output", "labels.jsonl").refused("another demoner label")
    assert saved(tmp_path) == {"By another program.": [], "Ada left Oslo.": [("Ada", "PER")]}


def test_a_model_suggests_from_the_start(write, tmp_path):
    model = FIXTURES / "models" / "export-v1"
    with label(tmp_path, write("Ada King left New York.\n"), "--model", model) as server:
        first = call(f"{server.url}/sentence")[1]["spans"][0]
    assert first == {"first": 0, "last": 1, "label": "PER", "suggested": True}


def test_progress_of_format_version_1_opens(tmp_path):
    shutil.copytree(FIXTURES / "labelling-v1", tmp_path, dirs_exist_ok=True)
    with label(tmp_path, "raw.txt") as server:
        view = call(f"{server.url}/sentence")[1]
    assert [item["name"] for item in view["state"]["types"]] == ["PER", "LOC"] and view[
        "id"
    ] is None
    assert view["state"]["curve"] == [{"trained_on": 10, "sentences": 1, "f1": 1}]


@pytest.mark.parametrize("content", ["Ada B-PER\n", json.dumps({"text": "Ada", "label": []})])
def test_another_file_is_never_written_over(cli, write, content):
    raw, output = write("Ada left.\n"), write(content, "mine.jsonl")
    assert cli("label", raw, "--output", output).refused("mine.jsonl, line 1")
    assert cli("label", raw, "--output", raw).refused("also an input")
    assert output.read_text() == content
