"""One run of `pretrain`, from settings to a saved base."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from demoner.base.description import CorpusRecord, Description, RunRecord, base_folder
from demoner.base.folder import Base, check_destination, encoder_checksum, read_base
from demoner.errors import DemonerError
from demoner.model.network import Network
from demoner.model.pretrained import Vocabulary, fit_encoder, load_model
from demoner.pretraining.corpora import Corpus
from demoner.pretraining.loop import Pretrainer
from demoner.pretraining.reading import read_corpora
from demoner.pretraining.settings import PretrainSettings
from demoner.runtime.reporting import notice, plural
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import Settings, each_source
from demoner.training.checkpoints import Checkpoints
from demoner.training.data import sentences_digest
from demoner.training.job import Job
from demoner.training.output import reserved

_DEFAULTS = Settings()
# These change how a run goes, but not the base that it gives.
_RUNNING = {"device", "threads", "overwrite", "resume"}
_PATHS = {"train", "exclude", "corpora", "output", "base"}


def pretrain(settings: PretrainSettings) -> Base:
    if settings.train is None or settings.output is None:
        raise DemonerError("give labelled corpora with --train, and a folder with --output")
    output = Path(settings.output)
    use_threads(settings.threads)
    workers = Workers(settings.device)
    job = Job("pre-training", workers, Checkpoints(output))

    with reserved(output, workers, overwrite=settings.overwrite, check=check_destination):
        earlier = read_base(base_folder(settings.base)) if settings.base else None
        corpora, excluded = read_corpora(settings)
        network, description = _start(settings, earlier)
        _announce(corpora, workers)
        identity = _identity(settings, corpora, description)
        with job.checkpoints.during(workers, identity, resume=settings.resume):
            trainer = Pretrainer(network, earlier, corpora, settings, job)
            trainer.train()
            run = RunRecord(
                command=_command(settings),
                steps=settings.steps,
                subwords=trainer.subwords,
                excluded_sentences=excluded,
                corpora=[_record(corpus) for corpus in corpora],
            )
            description = description.model_copy(update={"runs": [*description.runs, run]})
            base = Base(description, dict(trainer.adapter), trainer.head)
            if earlier:
                # The longer a base trains, the less readily it finds types that it never saw.
                base = base.mixed_with(earlier, settings.keep_earlier)
            workers.on_first(lambda: base.save(output))
    return base


def _start(settings: PretrainSettings, earlier: Base | None) -> tuple[Network, Description]:
    """The encoder, which reads words as the default recipe does, and the base's story so far."""
    name = settings.encoder or (earlier.description.encoder if earlier else _DEFAULTS.encoder)
    drop_layers = earlier.description.drop_layers if earlier else _DEFAULTS.drop_layers
    model = load_model(name, dropout=0.0, drop_layers=drop_layers)
    if earlier:
        earlier.check_encoder(model, name)
        description = earlier.description
    else:
        description = Description(
            encoder=str(Path(name).resolve()) if Path(name).is_dir() else name,
            encoder_checksum=encoder_checksum(model),
            drop_layers=drop_layers,
            runs=[],
        )
    vocabulary = Vocabulary(name, one_way=True, word_ends=True, recase=True)
    return Network(fit_encoder(model, vocabulary), vocabulary.subwords, []), description


def _announce(corpora: Sequence[Corpus], workers: Workers) -> None:
    sentences = plural(sum(len(corpus.sentences) for corpus in corpora), "sentence")
    types = plural(sum(len(corpus.holders) for corpus in corpora), "type")
    notice(f"pre-training on {sentences} with {types}, on {workers.describe()}")


def _identity(
    settings: PretrainSettings, corpora: Sequence[Corpus], description: Description
) -> dict[str, Any]:
    """All that decides the weights. A resumed run must have the same."""
    identity = settings.model_dump(exclude=_RUNNING | _PATHS)
    identity["the base"] = description.model_dump()
    identity["the data"] = [sentences_digest(corpus.sentences) for corpus in corpora]
    identity["the corpora's notes"] = [corpus.notes.model_dump() for corpus in corpora]
    return identity


def _record(corpus: Corpus) -> CorpusRecord:
    return CorpusRecord(
        name=corpus.name,
        sentences=len(corpus.sentences),
        types=len(corpus.holders),
        credit=corpus.notes.credit,
        licence=corpus.notes.licence,
    )


def _command(settings: PretrainSettings) -> str:
    """The command as the card shows it. An absolute path is the user's own, so it is cut short."""
    words = ["demoner", "pretrain"]
    for name, value in settings.model_dump(exclude_unset=True, exclude=_RUNNING).items():
        words.append("--" + name.replace("_", "-"))
        if name in _PATHS or name == "encoder":
            paths = map(Path, each_source(value))
            words += [path.name if path.is_absolute() else path.as_posix() for path in paths]
        elif isinstance(value, dict):
            words.append(",".join(f"{key}={item}" for key, item in value.items()))
        elif isinstance(value, list):
            words.append(",".join(map(str, value)))
        else:
            words.append(str(value))
    return shlex.join(words)
