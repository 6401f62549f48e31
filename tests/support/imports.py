"""Which of the package's files a file can run, by reading its imports."""

import ast

from support.project import ROOT


def imports_in(node):
    """The modules that it names, but for those that only annotations need."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ImportFrom):
            yield child.module
            yield from (f"{child.module}.{alias.name}" for alias in child.names)
        elif not (isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"):
            yield from imports_in(child)


def imported(file, skipped=()):
    """Files under the `skipped` paths are neither listed nor followed."""
    found, waiting = set(), [file]
    while waiting:
        for module in imports_in(ast.parse(waiting.pop().read_bytes())):
            path = (ROOT if module.startswith("stages") else ROOT / "src") / module.replace(
                ".", "/"
            )
            path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
            if path.exists() and path not in found and not any(map(path.is_relative_to, skipped)):
                found.add(path)
                waiting.append(path)
    return found
