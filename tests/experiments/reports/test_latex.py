"""The report's LaTeX and plots, in a real two-column article."""

import shutil
import subprocess

import pytest
from matplotlib.image import imread

from demoner.experiments.grid import read_grid
from tests.helpers import ROOT

GRIDS = ROOT / "configs" / "experiments"
ARTICLE = r"""\documentclass[twocolumn,%s]{article}\usepackage{booktabs,graphicx}
\begin{document}Text.\input{report.tex}\clearpage %s\end{document}"""


def compiled(folder, size):
    """What TeX complains of."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs TeX")
    plots = sorted(folder.glob("report_plots/*.pdf"))[:4]
    figures = "".join(rf"\noindent\includegraphics{{report_plots/{p.name}}}\par " for p in plots)
    (folder / "paper.tex").write_text(ARTICLE % (size, figures))
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    faults = ("Overfull", "Float too large", "multiply defined")
    return [line for line in done.stdout.splitlines() if any(word in line for word in faults)]


@pytest.mark.parametrize("name", ["both_papers", "demonstration/table2", "lsp/table2"])
def test_the_papers_tables_fit_the_page(name, store, report, tmp_path):
    cells = read_grid(GRIDS / f"{name}.yaml", {"seed": 42, "sample": [1, 2]}).cells
    for number, cell in enumerate(cells):
        if cell.data.corpus == cells[0].data.corpus:
            store(0.4 + number * 37 % 100 / 200, lm=number / 999, **cell.chosen)
    report()
    assert compiled(tmp_path / "out", "10pt") == compiled(tmp_path / "out", "11pt") == []


def test_long_names_and_many_types_and_rows_fit_too(store, report, tmp_path):
    types = [f"WORK_OF_ART_{number}" for number in range(9)]
    for number in range(24):
        store(number / 30, corpus="<$a_b$|&%>", types=types, encoder=f"[{'Wm' * 30}~{number}")
    report()
    shutil.rmtree(tmp_path / "out" / "report_plots")  # No page holds a legend of all these names.
    assert compiled(tmp_path / "out", "11pt") == []


def test_each_table_is_a_file_that_marks_the_best_and_those_near_it(store, report, tmp_path):
    scores = {"none": (0.50, 0.60), "popular": (0.52, 0.56), "lsp": (0.30, 0.40)}
    for strategy, own in scores.items():
        for size in (25, 50):
            for sample, f1 in enumerate(own):
                store(f1, corpus="news", size=size, sample=sample, strategy=strategy)
    report()
    table = (tmp_path / "out" / "report_tables" / "news-25-sentences.tex").read_text()
    for part in (r"No demonstration & \textbf{55.00", r"Popular entities & \underline{54.00"):
        assert part in table
    assert "LSP & 35.00" in table and r"\label{tab:news-25-sentences}" in table
    for kind in ("f1-against-training-size-news", "paired-differences*25-sentences"):
        (png,) = tmp_path.glob(f"out/report_plots/{kind}.png")
        assert imread(png).std() > 0 and png.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
