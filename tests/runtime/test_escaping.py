import csv
import html

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from demoner.experiments.reports.formats import markdown_table
from demoner.experiments.reports.tables import Table
from tests.helpers import EXAMPLE, TINY

PIECES = [*"\\`*_|<>[]()!&#~$:;a ", "amp;", "**", "<b>", "](x)"]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).map(lambda text: f"{text}z"))
def test_any_name_stays_the_text_of_its_markdown_cell(name):
    table = markdown_table(Table("", ["A", "B"], [[name, "1"]]))
    page = MarkdownIt().enable(["table", "strikethrough"]).render(table)
    assert f"<td>{html.escape(name.strip(), quote=False)}</td>" in page


def test_a_name_is_no_formula_in_a_report(cli, write, tmp_path):
    (tmp_path / "=1+1").symlink_to(EXAMPLE)
    grid = write(f"corpus: '=1+1'\nencoder: {TINY}\nepochs: 1", "grid.yaml")
    assert cli("experiment", grid, "--output", "out").code == 0
    (row,) = csv.DictReader((tmp_path / "out" / "report.csv").read_text().splitlines())
    assert row["corpus"] == "'=1+1" and float(row["f1"]) >= 0
