"""Read the course's Python files without running them."""

import ast
from pathlib import Path

from autograder.errors import UserError

Definition = ast.FunctionDef | ast.ClassDef


def parse(source: str, path: Path) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        line = (error.text or "").strip()
        raise UserError(f"{path}: {error.msg} in `{line}`. Correct that line.") from None


def definitions(module: ast.Module) -> dict[str, Definition]:
    return {node.name: node for node in module.body if isinstance(node, Definition)}


def text_of(node: Definition, source: str) -> str:
    first = min(part.lineno for part in [node, *node.decorator_list])
    return "\n".join(source.split("\n")[first - 1 : node.end_lineno])


def library_imports(module: ast.Module, user: Definition) -> str:
    """The imports that a definition uses, less those of other solutions: a notebook has these."""
    used = {node.id for node in ast.walk(user) if isinstance(node, ast.Name)}
    return "\n".join(
        ast.unparse(node)
        for node in module.body
        if isinstance(node, ast.Import | ast.ImportFrom)
        and not (getattr(node, "module", None) or "").startswith("solutions.")
        and any((alias.asname or alias.name.split(".")[0]) in used for alias in node.names)
    )
