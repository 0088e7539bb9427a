"""Finds the file in the workspace that an installed module is a copy of."""

from __future__ import annotations

import os

# Tests may replace these.
from io import FileIO
from os import listdir

WORKSPACE = os.environ.get("SANDBOX_TESTS_WORKSPACE", "/workspace")
ROOTS = ("src", "", "lib", "python")
NOT_SOURCES = ("build", "dist", "node_modules", "test", "tests", "__pycache__")

_installs: dict[str, dict[str, str]] = {}
_copies: set[str] = set()
_projects: list[str] = []


def is_installed(path: object) -> bool:
    return "/site-packages" in str(path) or "/dist-packages" in str(path)


def is_own(path: object) -> bool:
    return (str(path) + "/").startswith(WORKSPACE + "/") and not is_installed(path)


def find(name: str, copy: str) -> str | None:
    """`copy` is the installed file: a module, or a package's __init__.py."""
    parts = name.split(".")
    site = copy
    for _ in range(len(parts) + is_package(copy)):
        site = os.path.dirname(site)
    project = installs_in(site).get(parts[0])
    if not project:
        return next((file for near in _projects for file in in_roots(near, parts) if resembles(file, copy)), None)
    source = next(iter(in_roots(project, parts)), None)
    # Several distributions can share a namespace, and a compiled module has no Python source.
    if source or copy not in _copies or not copy.endswith(".py"):
        return source
    source = search(project, parts, copy)
    if not source:
        import sandbox_mcp_report

        sandbox_mcp_report.note("installed_copy", name)
    return source


def is_package(file: str) -> bool:
    return os.path.basename(file).startswith("__init__.")


def in_folder(folder: str, parts: list[str]) -> list[str]:
    stem = os.path.join(folder, *parts)
    return [file for file in (stem + "/__init__.py", stem + ".py") if os.path.isfile(file)]


def in_roots(project: str, parts: list[str]) -> list[str]:
    # What is inside a package is not importable by its own name.
    roots = [root for root in ROOTS if not root or not os.path.isfile(os.path.join(project, root, "__init__.py"))]
    return [file for root in roots for file in in_folder(os.path.join(project, root), parts)]


def search(project: str, parts: list[str], copy: str) -> str | None:
    """For a project that maps some other folder to the package."""
    for folder, children, files in os.walk(project):
        if "__init__.py" in files and folder != project:
            children.clear()
            if resembles(folder + "/__init__.py", copy) and os.path.basename(folder) in ROOTS:
                return folder + "/__init__.py"
        elif "pyvenv.cfg" in files or folder[len(project):].count("/") > 3:
            children.clear()
        elif in_folder(folder, parts):
            return in_folder(folder, parts)[0]
        children[:] = sorted(child for child in children if child[0] != "." and child not in NOT_SOURCES)
    return project + "/__init__.py" if is_package(copy) and os.path.isfile(project + "/__init__.py") else None


def resembles(source: str, copy: str) -> bool:
    """A folder may only share its name with a library, as a project's `alembic` does."""
    if not is_package(source) or not is_package(copy):
        return is_package(source) == is_package(copy)
    ours, theirs = modules_beside(source), modules_beside(copy)
    return 2 * len(ours & theirs) >= len(theirs)


def modules_beside(file: str) -> set[str]:
    return {name for name in names_in(os.path.dirname(file)) if name.endswith(".py")}


def installs_in(site: str) -> dict[str, str]:
    """Maps each top-level name to the folder in the workspace from which an installer says that it copied it."""
    if site not in _installs:
        _installs[site] = {}
        for record in (site + "/" + name for name in names_in(site) if name.endswith(".dist-info")):
            # Importing json here would have this import wait for another.
            origin = read(record + "/direct_url.json").replace('": ', '":')
            path = origin.partition('"file://')[2].partition('"')[0].replace("%20", " ")
            # With no daemon, the installer knew the workspace by the project's own path.
            path = os.path.realpath(path) if path and not is_own(path) else path
            if not is_own(path) or '"editable":true' in origin:
                continue
            if not os.path.isdir(path):
                add_projects_above(os.path.dirname(path))
                continue
            for line in read(record + "/RECORD").splitlines():
                _installs[site][line.partition("/")[0].partition(".")[0]] = path
                _copies.add(site + "/" + line.partition(",")[0])
    return _installs[site]


def add_projects_above(folder: str) -> None:
    while is_own(folder):
        if any(os.path.isfile(folder + "/" + name) for name in ("pyproject.toml", "setup.py", "setup.cfg")):
            _projects.append(folder)
        folder = os.path.dirname(folder)


def names_in(folder: str) -> list[str]:
    try:
        return listdir(folder)
    except OSError:
        return []


def read(path: str) -> str:
    try:
        with FileIO(path) as file:
            return file.read().decode("utf-8", "replace")
    except OSError:
        return ""


try:
    add_projects_above(os.getcwd())
except OSError:
    pass  # The folder was removed.
add_projects_above(os.environ.get("SANDBOX_TESTS_WORKDIR", WORKSPACE))
