"""Runs each line of the files given under whatever `import ttnn` finds, and prints what it gave or raised."""

import ast
import hashlib
import sys
from pathlib import Path

import numpy as np
import ttnn


def rect(x0, y0, x1, y1):
    return ttnn.CoreRange(ttnn.CoreCoord(x0, y0), ttnn.CoreCoord(x1, y1))


def cores(*corners):
    return ttnn.CoreRangeSet([rect(*each) for each in corners])


def digest(values):
    values = np.ascontiguousarray(values)
    return f"{values.dtype}{list(values.shape)} {hashlib.sha256(values.tobytes()).hexdigest()[:12]}"


def answer(line, names):
    try:
        if isinstance(ast.parse(line).body[-1], ast.Expr):
            return repr(eval(line, names))
        exec(line, names)
        return "done"
    except Exception as error:
        print(f"{line}\n    {str(error)[:300]!r}", file=sys.stderr)
        return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")


names = {**vars(ttnn), **globals(), "sum": sum, "min": min, "max": max, "abs": abs, "HERE": Path(__file__).parent}
for file in sys.argv[1:]:
    for line in Path(file).read_text().splitlines():
        if line.strip() and not line.startswith("#"):
            print(f"? {line} -> {answer(line, names)}", flush=True)
