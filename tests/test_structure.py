"""The shape of the package: no files import each other in a cycle, and no name stands for two types."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import solverlearn

PACKAGE = Path(solverlearn.__file__).parent
TREES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text()
    )
    for path in PACKAGE.rglob("*.py")
}


def imported_by(tree):
    """Also inside functions and for type checking."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield module if (module := f"{node.module}.{alias.name}") in TREES else node.module


def types_in(tree):
    """The name and definition of each class, and of each alias such as `Model = frozenset[int]`."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield node.name.lstrip("_"), node
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not isinstance(node.value, ast.Call):
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target).lstrip("_")
            if name.isalpha() and name[0].isupper() and not name.isupper():
                yield name, ast.unparse(node.value)


def test_no_files_import_each_other_in_a_cycle():
    imports = {name: set(imported_by(tree)) & TREES.keys() for name, tree in TREES.items()}
    assert "solverlearn.search.state" in imports["solverlearn.search.portfolio"]
    assert len(list(TopologicalSorter(imports).static_order())) == len(TREES)


def test_no_name_stands_for_two_types():
    homes = defaultdict(dict)
    for module, tree in TREES.items():
        for name, definition in types_in(tree):
            homes[name][definition] = module
    assert list(homes["Problem"].values()) == ["solverlearn.core.problem"]
    assert {name: list(each.values()) for name, each in homes.items() if len(each) > 1} == {}
