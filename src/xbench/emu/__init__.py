"""The emulator as a Device. Its core is C++, in emulator/."""

import os

# Another build of the core, such as the sanitized one. Workers and scripts inherit the variable.
if _folder := os.environ.get("XBENCH_CORE"):
    if not os.path.isfile(os.path.join(_folder, "_core.abi3.so")):
        raise ImportError(f"XBENCH_CORE names {_folder}, which has no _core.abi3.so")
    __path__.insert(0, _folder)
