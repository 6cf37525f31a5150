import pytest

from demoner import DemonerError
from demoner.settings import Settings, resolve, without_paths
from demoner.settings.recipes import RECIPES
from tests.helpers import ROOT, TINY


def test_arguments_win_over_the_file_and_the_file_over_the_recipe(write):
    config = write("recipe: paper\nepochs: 3\nbatch-size: 4\nlearning_rate: 1e-4\n")
    settings = resolve(config, epochs=2)
    assert (settings.epochs, settings.batch_size, settings.learning_rate) == (2, 4, 1e-4)
    assert settings.attention == "full"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("epoch: 3", "data.txt: unknown setting 'epoch' .did you mean 'epochs'"),
        ("recipe: papr", "did you mean 'paper'"),
        ("epochs: -1", "epochs cannot be -1"),
        ("label_words: PER", "NAME=value"),
        ("a: b\nc: [", "line 2: not valid YAML"),
    ],
)
def test_a_bad_file_is_refused(write, content, message):
    with pytest.raises(DemonerError, match=message):
        resolve(write(content))


CONFIGS = sorted(set(ROOT.glob("configs/*.yaml")) - {ROOT / "configs" / "quick.yaml"})


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.name)
def test_every_shipped_configuration_is_valid(config):
    assert resolve(config).model_fields_set


def test_every_difference_between_the_recipes_is_a_setting():
    assert all(getattr(Settings(), name) != value for name, value in RECIPES["paper"].items())


def test_every_setting_is_in_the_manual():
    manual = (ROOT / "docs" / "reference" / "settings.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []


def test_stored_settings_hold_no_path_but_keep_hub_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret" / "tagger").mkdir(parents=True)
    files = {name: f"secret/{name}.txt" for name in ("dev", "test", "demos", "weak", "terms")}
    settings = resolve(
        **files,
        train=["secret/a.txt", tmp_path / "secret" / "b.txt"],
        unlabeled=["A secret text."],
        output="secret/out",
        source="secret/tagger",
        retrieval_model="/home/secret/gone",
        encoder=TINY,
    )
    stored = settings.stored()
    assert "secret" not in str(stored) and stored["encoder"] == TINY
    assert without_paths(stored) == stored
