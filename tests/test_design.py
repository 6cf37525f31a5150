"""Signs that the package still has a design: small folders, few imports, and no circle."""

import graphlib
from collections import Counter

import grimp
import pytest

from tests.helpers import ROOT


@pytest.fixture(scope="module")
def imports():
    """What each module imports of ours, inside functions and under TYPE_CHECKING too."""
    graph = grimp.build_graph("demoner", cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_no_folder_has_over_20_modules():
    sizes = Counter(path.parent.relative_to(ROOT) for path in (ROOT / "demoner").rglob("*.py"))
    assert sizes and {folder: size for folder, size in sizes.items() if size > 20} == {}


def test_no_module_imports_over_18_of_ours(imports):
    assert "demoner.errors" in imports["demoner.store.manifest"]
    assert {module: len(found) for module, found in imports.items() if len(found) > 18} == {}


def test_no_imports_form_a_circle(imports):
    order = list(graphlib.TopologicalSorter(imports).static_order())  # A circle raises, by name.
    assert order.index("demoner.errors") < order.index("demoner.cli.train")
