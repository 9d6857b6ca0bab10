import ast
from collections import Counter
from pathlib import Path

import lesionkit

ROWS = [
    ["errors"],
    ["files"],
    ["photo"],
    ["models"],
    ["clean", "segment", "measure"],
    ["gate"],
    ["diagnose"],
    ["analysis.method"],  # what a method is made of, which users import from there
    ["methods"],
    ["analysis"],
    ["change"],
    ["study"],
    ["datasets"],  # a reviewed results folder is a data set
    ["report"],
    ["batch"],
    ["evaluate"],
    ["train"],
    ["web"],
    ["cli"],
]
ROW_OF = {package: index for index, row in enumerate(ROWS) for package in row}
SOURCE = Path(lesionkit.__file__).parent


def unit(parts):
    """The name in `ROWS` that a module belongs to."""
    return module if (module := ".".join(parts[:2])) in ROW_OF else parts[0]


def imports():
    """(file, its package, the parts of an imported name) for every import in the packages."""
    for path in SOURCE.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = [node.module] if isinstance(node, ast.ImportFrom) else []
                for alias in node.names:
                    own = unit(path.relative_to(SOURCE).with_suffix("").parts)
                    yield path, own, ".".join([*prefix, alias.name]).split(".")


def test_a_package_imports_only_from_the_rows_above_its_own():
    ours = [
        (path, own, unit(name[1:])) for path, own, name in imports() if name[0] == "lesionkit" and name[1:]
    ]
    assert len(ours) > 100
    assert [
        (path, used) for path, own, used in ours if used != own and ROW_OF.get(used, -1) >= ROW_OF[own]
    ] == []


def test_only_training_imports_torch():
    assert {own for _, own, name in imports() if name[0] in ("torch", "timm", "accelerate")} == {"train"}


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
