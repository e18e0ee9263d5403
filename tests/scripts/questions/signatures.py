"""Prints each way in which the look-alike's names and parameters differ from real ttnn's. It needs no device."""

import ast
import enum
import inspect
import re

import tracy
import ttnn

from xbench.scripts.lookalike.namespace import modules as _modules
from xbench.scripts.lookalike.stock import OPS, Tuning

# tt-metal's own scripts use both. The wheel has the first elsewhere, and the second only beside torch.
NOT_ON_THE_RIG = {"KernelBuildOptLevel", "tracer"}


def overloads(function):
    """For each, the names that it takes by position and all that it takes. None for a name that it does not give."""
    function = getattr(function, "function", function)
    if type(function).__name__.endswith("_t"):  # an op that is bound as an object
        function = type(function).__call__
    if signatures := getattr(function, "__nb_signature__", None):
        texts = (re.sub(r" = \\=?\d+", "", text).replace("\\", "") for text, *_ in signatures)
        found = [ast.parse(re.sub(r"\) -> .*", ")", text, flags=re.S) + ": ...").body[0].args for text in texts]
        return [
            (
                [None for each in args.posonlyargs if each.arg != "self"]
                + [each.arg for each in args.args if each.arg != "self"],
                {each.arg for each in args.args + args.kwonlyargs} - {"self"},
            )
            for args in found
        ]
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in given):
        return []
    by_position = [None if p.kind == p.POSITIONAL_ONLY else p.name for p in given if p.kind != p.KEYWORD_ONLY]
    return [(by_position, {each.name for each in given if each.kind != each.POSITIONAL_ONLY})]


def compare_calls(name, ours, theirs):
    """Every call of ttnn's fullest overload must mean the same here."""
    if not (taken := overloads(ours)) or not (real := overloads(theirs)):
        return
    ((positions, keywords),) = taken
    # Where ttnn's overloads name one position differently, the other names are keywords here.
    aliases, problems = keywords - set(positions) if len(real) > 1 else (), []
    for real_positions, real_keywords in real:
        in_order = len(real_positions) <= len(positions) and all(
            wanted in (None, found, *aliases) for wanted, found in zip(real_positions, positions, strict=False)
        )
        problems.append(not (in_order and real_keywords <= keywords))
    fullest = max(range(len(real)), key=lambda number: len(real[number][1]))
    print(f"! {name} takes {positions}, and ttnn's {real[fullest]}" if problems[fullest] else f"= {name}")


def compare(name, ours, theirs):
    if isinstance(ours, type) and issubclass(ours, enum.Enum):
        for member, value in ours.__members__.items():
            if getattr(getattr(theirs, member, None), "value", None) != value.value:
                print(f"! {name}.{member} is {value.value}")
    elif isinstance(ours, type) and ours not in (Tuning, int):
        for member, value in vars(ours).items():
            is_public = member == "__init__" or not member.startswith("_")
            if is_public and inspect.isfunction(value) and hasattr(theirs, member) and value not in OPS.values():
                compare_calls(f"{name}.{member}", value, getattr(theirs, member))
    elif inspect.isfunction(ours) and ours not in OPS.values():
        compare_calls(name, ours, theirs)


for path, module in _modules([]).items():
    if path.removeprefix("ttnn.") in NOT_ON_THE_RIG:
        continue
    real_module = eval(path, {"ttnn": ttnn, "tracy": tracy})
    for name, value in vars(module).items():
        if not name.startswith("_") and name not in NOT_ON_THE_RIG:
            if not hasattr(real_module, name):
                print(f"! {path}.{name} is not ttnn's")
            elif path == "ttnn":
                compare(f"{path}.{name}", value, getattr(real_module, name))
