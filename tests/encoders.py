import pytest
import torch
import transformers

from tests.model.families import FAMILIES, SMALL


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    root = tmp_path_factory.mktemp("encoders")

    def make(family):
        if not (root / family).exists():
            name, options = FAMILIES[family]
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            config = transformers.AutoConfig.for_model(
                family, vocab_size=len(tokenizer), initializer_range=0.2, **SMALL, **options
            )
            torch.manual_seed(0)
            transformers.AutoModel.from_config(config).save_pretrained(root / family)
            tokenizer.save_pretrained(root / family)
        return str(root / family)

    return make
