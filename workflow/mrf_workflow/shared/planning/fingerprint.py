"""Hashes of the source that a stage runs, so that an edit reruns just the jobs that it affects.

Imports are followed without running them. A name that a package only passes on leads to the module
that defines it, and not to the package's other modules. Comments, docstrings, the annotations of
functions, imports that only those need, and formatting do not count.
"""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

PROJECT = ("mrf", "baselines", "mrf_workflow")


@cache
def fingerprint(*names: str) -> str:
    """Return a hash of the modules that define the dotted `names`, and of all that they use."""
    digest = hashlib.sha256()
    for module in sorted(used_modules(*names)):
        digest.update(_code(module).encode())
    return digest.hexdigest()[:16]


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def used_modules(*names: str) -> set[str]:
    """Return the modules that define the dotted `names`, and the modules that those use.

    Imports are followed inside the project, the packages of `names` and the current folder.
    """
    packages = {*PROJECT, *(name.partition(".")[0] for name in names)}
    pending, modules = list(names), set()
    while pending:
        name = pending.pop()
        package = name.partition(".")[0]
        module = _defining_module(name) if package in packages or _is_local(package) else None
        if module and module not in modules:
            modules.add(module)
            pending += _references(module)
    return modules


@cache
def _is_local(package: str) -> bool:
    return Path(f"{package}.py").is_file() or Path(package, "__init__.py").is_file()


@cache
def _source_file(module: str) -> Path | None:
    top, *parts = module.split(".")
    spec = find_spec(top)
    if spec is None:
        return None
    if not parts:
        return Path(spec.origin) if spec.origin and spec.origin.endswith(".py") else None
    for folder in spec.submodule_search_locations or ():
        stem = Path(folder, *parts)
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return path
    return None


def _is_package(module: str) -> bool:
    path = _source_file(module)
    return path is not None and path.name == "__init__.py"


@cache
def _defining_module(name: str) -> str | None:
    parent, _, attribute = name.rpartition(".")
    if not parent:
        return name if _source_file(name) else None
    if not _is_package(parent):
        return parent if _source_file(parent) else _defining_module(parent)
    origin = dict(_imports(parent)).get(attribute, name)
    if origin != name:
        return _defining_module(origin)
    return name if _source_file(name) else parent


@cache
def _tree(module: str) -> ast.Module:
    path = _source_file(module)
    assert path is not None
    tree = ast.parse(path.read_bytes(), path)
    # In a package, such imports say where the names that it loads lazily come from.
    if not _is_package(module):
        tree.body = [statement for statement in tree.body if not _is_for_types(statement)]
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return tree


def _is_for_types(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING"


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _code(module: str) -> str:
    return ast.unparse(_tree(module))


@cache
def _nodes(module: str) -> list[ast.AST]:
    return list(ast.walk(_tree(module)))


@cache
def _imports(module: str) -> list[tuple[str, str]]:
    """Return each name that an import in `module` binds, with the dotted name behind it."""
    return list(_bindings(module))


def _bindings(module: str) -> Iterator[tuple[str, str]]:
    package = module if _is_package(module) else module.rpartition(".")[0]
    for node in _nodes(module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield alias.asname or alias.name, f"{origin}.{alias.name}"


def _dotted(node: ast.AST) -> str | None:
    """Return the text of a name, or of a chain of attributes that starts at one."""
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


@cache
def _references(module: str) -> list[str]:
    """Return the dotted names that `module` takes from other modules."""
    nodes = _nodes(module)
    inner = {id(node.value) for node in nodes if isinstance(node, ast.Attribute)}
    names = {_dotted(node) for node in nodes if id(node) not in inner}
    chains = [name.partition(".") for name in names if name]
    references = []
    for bound, origin in _imports(module):
        # `import mrf` followed by `mrf.train(...)` uses the learning, but not the plots.
        uses = [origin + dot + rest for head, dot, rest in chains if head == bound]
        references += uses if uses and _is_package(origin) else [origin]
    return references
