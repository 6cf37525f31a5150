"""A few sentences that show every type, and LSP's copies of them."""

from demoner.demonstrations.partition import label_partitions, partitioned
from demoner.demonstrations.record import Demonstration, Demonstrations
from demoner.demonstrations.strategies.base import FixedStrategy, Pool
from demoner.demonstrations.support import check_shots, dense_support_set, support_set
from demoner.settings import DemoSettings
from demoner.text.sentence import labels_of


class KShot(FixedStrategy):
    """A support set with `shots` mentions of each type: the control for `lsp`."""

    title = "Support set"
    own_settings: tuple[str, ...] = ("shots",)

    def check(self, pool: Pool, settings: DemoSettings) -> None:
        check_shots(pool, settings.shots)

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        return self.choose_for_prompt(pool, settings, dense=False)

    def choose_for_prompt(self, pool: Pool, settings: DemoSettings, dense: bool) -> Demonstrations:
        draw = dense_support_set if dense else support_set
        return tuple(map(Demonstration, draw(pool, settings.shots, settings.seed)))


class LabelSubsetPartition(KShot):
    """That support set, copied for each subset of the types with only that subset's spans."""

    title = "LSP"
    own_settings = ("shots", "proportion", "partitions", "keep_empty_copies")
    is_partitioned = True

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        support = super().choose(pool, settings)
        partitions = label_partitions(
            labels_of(pool), settings.proportion, settings.partitions, settings.seed
        )
        return partitioned(support, partitions, keep_empty=settings.keep_empty_copies)
