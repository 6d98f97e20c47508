import ast
from pathlib import Path

import kg

PACKAGE = Path(kg.__file__).parent
# A module imports only from its own layer or an earlier one.
LAYERS = [
    {"batches", "errors", "model", "sample", "tables"},
    {"code", "text"},
    {"ontology"},
    {"sources"},
    {"extract"},
    {"annotate"},
    {"link"},
    {"store"},
    {"analysis"},
    {"viz"},
    {"pipeline"},
    {"graph"},
    {"api", "__init__"},
    {"server"},
    {"mcp", "action"},
    {"cli", "__main__"},
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, part, *_ = f"{prefix}{alias.name}.".split(".")
                if package == "kg":
                    yield part if part in RANK else "__init__"


def test_imports_run_one_way():
    backward = [
        f"{path.relative_to(PACKAGE)} imports {part}"
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if RANK[part] > RANK[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert backward == []


def test_every_public_name_loads():
    assert all(getattr(kg, name) is not None for name in kg.__all__)
