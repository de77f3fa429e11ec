"""The scheduler's modules. Other programs that are tested have modules of the same names."""

import sys
from importlib import import_module
from unittest.mock import patch

from strixlab.gateway import SOURCE

NAMES = ["holds", "loader", "servers", "spool", "traffic"]

with patch.dict(sys.modules), patch.object(sys, "path", [str(SOURCE), *sys.path]):
    for name in NAMES:
        sys.modules.pop(name, None)
    with patch.object(sys, "dont_write_bytecode", True):
        holds, loader, servers, spool, traffic = map(import_module, NAMES)
