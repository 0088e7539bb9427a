"""Python runs this at its start, because a test job has its folder on PYTHONPATH."""

import os
import sys


def _run_the_one_that_this_hides():
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if sys.version_info >= (3, 6):
    import sandbox_mcp_imports

    sandbox_mcp_imports.install()
    _run_the_one_that_this_hides()
