"""Makes imports give the workspace's code as it is now: no installed copy of it, and no stale bytecode."""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder, SourceFileLoader

# Tests may replace these.
from os import remove, stat

import sandbox_mcp_sources as sources

# Importing `typing` would slow the start of every Python process.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType, TracebackType

# What a build writes only into the installed copy. Any other file that the workspace lacks was deleted.
GENERATED = ("/_version.py", "/__version__.py", "/__config__.py", "_pb2.py", "_pb2_grpc.py", *EXTENSION_SUFFIXES)
PYTEST_NEEDS = (
    "pytest _pytest pluggy iniconfig packaging pygments py attr tomli exceptiongroup typing_extensions".split()
)

_find_on_path = PathFinder.find_spec
_stat_source = SourceFileLoader.path_stats
_cached_files: dict[str, list[str]] = {}
_borrowed_from: list[str] = []


def install() -> None:
    # pytest's own importer goes straight to PathFinder, so an entry in sys.meta_path would not do.
    setattr(PathFinder, "find_spec", classmethod(lambda _, *arguments, **named: find_spec(*arguments, **named)))
    setattr(SourceFileLoader, "path_stats", path_stats)
    sys.excepthook = report_crash


def report_crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    # A one-line program is a probe, and no suite.
    if sys.argv[0] not in ("-c", "-", ""):
        import sandbox_mcp_report

        sandbox_mcp_report.note("crashed", sys.argv[0])
    sys.__excepthook__(kind, error, trace)


def run_hidden_sitecustomize(our_folder: str) -> None:
    spec = _find_on_path("sitecustomize", [folder for folder in sys.path if folder != our_folder])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


def find_spec(fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> ModuleSpec | None:
    spec = _find_on_path(fullname, path, target)
    if spec is None or not spec.has_location or not spec.origin:
        return compiled_part(fullname, path) or spec or borrowed_for_pytest(fullname)
    if sources.is_installed(spec.origin) and starts_a_package(fullname):
        spec = from_workspace(fullname, spec.origin) or spec
    if fullname == "unittest.runner" and isinstance(spec.loader, SourceFileLoader):
        watch_unittest(spec.loader)
    drop_stale_bytecode(str(spec.origin))
    return spec


def path_stats(loader: SourceFileLoader, path: str) -> Mapping[str, object]:
    drop_stale_bytecode(path)
    return _stat_source(loader, path)


def starts_a_package(name: str) -> bool:
    """Whether it is at the top, or has only namespaces above it."""
    return not getattr(sys.modules.get(name.rpartition(".")[0]), "__file__", None)


def from_workspace(name: str, installed: str) -> ModuleSpec | None:
    source = sources.find(name, installed)
    if not source:
        return None
    from importlib.util import spec_from_file_location

    return spec_from_file_location(name, source)


def compiled_part(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    if "." not in name or not any(sources.is_own(folder) for folder in path or ()):
        return None
    parents = name.split(".")[:-1]
    spec = _find_on_path(name, [os.path.join(site, *parents) for site in sys.path if sources.is_installed(site)])
    return spec if spec and str(spec.origin).endswith(GENERATED) else None


def borrowed_for_pytest(name: str) -> ModuleSpec | None:
    """An environment without pytest gets that of the Python that it was made from, and nothing else of it."""
    if name == "pytest" and sys.prefix != sys.base_prefix and is_starting_pytest():
        import site

        _borrowed_from[:] = [site.getusersitepackages(), *site.getsitepackages([sys.base_prefix])]
    return _find_on_path(name, _borrowed_from) if name in PYTEST_NEEDS else None


def is_starting_pytest() -> bool:
    return "runpy" in sys.modules and sys.argv[0] in ("-m", "-c")


def drop_stale_bytecode(source: str) -> None:
    """Python trusts bytecode whose source has the same size and whole second, as after a quick edit."""
    if not source.endswith(".py") or not sources.is_own(source):
        return
    folder, name = os.path.split(source)
    prefix = getattr(sys, "pycache_prefix", None)
    cache = prefix + folder if prefix else folder + "/__pycache__"
    if cache not in _cached_files:
        _cached_files[cache] = sources.names_in(cache)
    for cached in [cache + "/" + file for file in _cached_files[cache] if file.startswith(name[:-2])]:
        try:
            if stat(cached).st_mtime_ns <= stat(source).st_ctime_ns:
                remove(cached)
        except OSError:
            pass  # It is gone already, or is in a folder that nothing can edit.


def watch_unittest(loader: SourceFileLoader) -> None:
    execute = loader.exec_module

    def execute_and_watch(module: ModuleType) -> None:
        execute(module)
        import sandbox_mcp_unittest

        sandbox_mcp_unittest.watch(module.TextTestRunner)

    setattr(loader, "exec_module", execute_and_watch)
