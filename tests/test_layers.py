import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_imports_run_one_way():
    imports = defaultdict(set)
    for path in [*ROOT.glob("plugin/**/*.py"), *ROOT.glob("indexer/**/*.py")]:
        own = ".".join(path.relative_to(ROOT).with_suffix("").parts[1:3])
        imports[own] |= set(re.findall(r"^ *from (probmesh\w*\.\w+)", path.read_text(), re.M)) - {own}
    # Sorting fails on a cycle.
    assert "probmesh.dsl" in TopologicalSorter(imports).static_order()
    assert not [own for own in imports if own.startswith("probmesh.") and "indexer" in str(imports[own])]
