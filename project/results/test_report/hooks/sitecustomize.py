"""Python runs this at its start, because a test job has its folder on PYTHONPATH. Every version must parse it."""

import os
import sys

if sys.version_info >= (3, 7):
    sys.path.append(os.path.join(os.path.dirname(__file__), "sandbox-mcp"))
    import sandbox_mcp_imports

    sandbox_mcp_imports.install()
    sandbox_mcp_imports.run_hidden_sitecustomize(os.path.dirname(__file__))
