"""The Hub's real client, against a stand-in on loopback."""

import os
import subprocess
import sys

import pytest

from demoner import DemonerError, Tagger
from tests.helpers import FIXTURES
from tests.mock_hub import stand_in

MODELS = FIXTURES / "models"
# The client reads its address when it is imported, so it gets a process of its own.
SESSION = """
import sys, huggingface_hub, pytest
from pathlib import Path
from demoner import DemonerError, Tagger
from demoner.cli import main
texts = ["Ada King left New York. Bo's home is Paris."]
names = "v3-terms", "v3-calibrated", "export-v1", "v4-retyped"
first, second, export, retyped = (Tagger.from_pretrained(Path(sys.argv[1], n)) for n in names)
assert first.push_to_hub("me/v1.0", allow_text=True).endswith("1")
second.push_to_hub("me/v1.0")
retyped.push_to_hub("me/open", private=False)
huggingface_hub.upload_file(repo_id="me/open", path_or_fileobj=b"MIT", path_in_repo="LICENSE")
export.push_to_hub("me/open", private=False, allow_text=True)
with pytest.raises(DemonerError, match="exists and is public"):
    second.push_to_hub("me/open")
assert Tagger.from_pretrained("me/v1.0").predict(texts) == second.predict(texts)
assert Tagger.from_pretrained("me/v1.0", revision="1").predict(texts) == first.predict(texts)
assert Tagger.from_pretrained("me/open").predict(texts) == export.predict(texts)
assert main(["predict", "--model", "me/v1.0", "--revision", "1", "--text", texts[0]]) == 0
for name in ("modles/mine", "them/bert-NER", "them/flair"):
    assert main(["predict", "--model", name, "--text", "a"]) == 2
"""


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """The Hub's repositories after `SESSION`, and what that printed."""
    home = tmp_path_factory.mktemp("hub")
    with stand_in() as hub:
        for name, file in (("them/bert-NER", "config.json"), ("them/flair", "pytorch_model.bin")):
            hub.repos[name] = {"private": False, "commits": [{file: b"{}"}]}
        own = {"HF_ENDPOINT": hub.url, "HF_HOME": str(home), "HF_TOKEN": "hf_test"}
        own |= {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_XET": "1"}
        command = [sys.executable, "-c", SESSION, MODELS]
        done = subprocess.run(
            command, env=os.environ | own, cwd=home, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    return hub.repos, done


def test_a_model_goes_to_the_hub_and_comes_back_at_any_revision(session):
    repos, done = session
    assert '"text": "home"' in done.stdout
    assert repos["me/v1.0"]["private"] and not repos["me/open"]["private"]


def test_a_second_push_leaves_nothing_of_the_first_and_keeps_the_users_files(session):
    repos, _ = session
    assert ["terms.json" in files for files in repos["me/v1.0"]["commits"]] == [False, True, False]
    _, retyped, _, export = repos["me/open"]["commits"]
    assert "retyper/model.safetensors" in retyped
    assert set(export) == {"LICENSE", *(path.name for path in (MODELS / "export-v1").iterdir())}


def test_a_name_that_gives_no_model_is_refused_with_its_own_cause(session):
    typo, transformers, other = session[1].stderr.splitlines()[-3:]
    assert "modles/mine is not a demoner model: no such folder" in typo
    assert "another tool's model" in transformers and "train --source them/bert-NER" in transformers
    assert "has no demoner.json" in other and "--source" not in other


@pytest.mark.parametrize(
    ("name", "held"),
    [
        ("v2-fixed", "labelled sentences"),
        ("v3-related", "raw text"),
        ("v3-terms", "a list of terms"),
    ],
)
def test_a_model_that_holds_text_is_not_uploaded_unasked(name, held):
    with pytest.raises(DemonerError, match=f"holds {held}.*allow_text=True"):
        Tagger.from_pretrained(MODELS / name).push_to_hub("me/model")


def test_a_path_under_a_local_folder_is_never_looked_for_on_the_hub(cli, tmp_path):
    (tmp_path / "runs").mkdir()
    for name in ("runs/typo", "./absent/typo"):
        done = cli("predict", "--model", name, "--text", "a")
        assert done.refused("no such folder") and "Hub" not in done.err
