"""Which of the package's files a file can run, by reading its imports."""

import ast
from functools import cache

from support.project import ROOT

PACKAGE = ROOT / "src/pcl_detect"
COMMON = ROOT / "stages/common.py"


def name_of(file):
    return ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


def is_within(module, names):
    return any(f"{module}.".startswith(f"{name}.") for name in names)


def imports_in(node, lazy=True):
    """Each `from` import that can run. Without `lazy`, only those that run on import."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ImportFrom | ast.Import):
            yield child
        elif isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING":
            continue
        elif lazy or not isinstance(child, ast.FunctionDef):
            yield from imports_in(child, lazy)


def imported(file, skipped=(), found=None, lazy=True):
    """`skipped` modules and packages are neither listed nor followed."""
    found = set() if found is None else found
    return _follow(_imports_of(file, lazy), skipped, found, lazy)


@cache
def _imports_of(file, lazy):
    return list(imports_in(ast.parse(file.read_text("utf-8")), lazy))


def _follow(nodes, skipped, found, lazy):
    for node in nodes:
        module = getattr(node, "module", None) or ""
        names = [alias.name for alias in node.names]
        if module == "stages.common":
            # Its functions import what only some stages need.
            found.add(COMMON)
            imported(COMMON, skipped, found, lazy=False)
            for each in ast.parse(COMMON.read_text("utf-8")).body:
                if getattr(each, "name", None) in names:
                    _follow(imports_in(each), skipped, found, lazy)
        elif module.startswith("pcl_detect."):
            module = module.removeprefix("pcl_detect.")
            for name in (module, *(f"{module}.{name}" for name in names)):
                path = PACKAGE.joinpath(*name.split("."))
                file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
                if file.exists() and file not in found and not is_within(name, skipped):
                    found.add(file)
                    imported(file, skipped, found, lazy)
    return found
