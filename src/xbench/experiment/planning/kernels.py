"""From an entry of `kernels` to a Program's Kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from xbench.experiment.planning.plan import Plan
from xbench.experiment.schema import values
from xbench.experiment.schema.kernel_config import kernel_config
from xbench.experiment.scope import Scope
from xbench.hardware.program import CircularBuffer, Kernel
from xbench.inputs.names import KERNELS, snapshot_name
from xbench.inputs.tree import KernelSource, quoted_names, snapshotted


def kernel_source(plan: Plan, name: str) -> KernelSource:
    kernel, where, read = plan.sections.kernels[name], f"kernels.{name}", plan.scope.read
    include_paths = read(kernel.include_paths, f"{where}.include_paths", values.texts)
    if kernel.code is not None:
        return KernelSource.inline(name, read(kernel.code, f"{where}.code", values.text), include_paths)
    return KernelSource(read(kernel.source, f"{where}.source", values.text), include_paths)


def bound_kernel(plan: Plan, name: str, launch: Scope, cbs: Sequence[CircularBuffer], checking: bool) -> Kernel:
    """`launch` is a scope in which tensors have addresses."""
    kernel, where = plan.sections.kernels[name], f"kernels.{name}"
    source = kernel_source(plan, name)
    cores = plan.cores(kernel.cores, f"{where}.cores")
    defines = _defines(plan, name, launch, checking)
    snapshot = plan.snapshot or Path()
    # A snapshot whose sources are all absolute has no kernels/.
    root = snapshot / KERNELS if (snapshot / KERNELS).is_dir() else snapshot
    args_key = f"{where}.runtime_args"
    return Kernel(
        name=name,
        source=snapshot / snapshot_name(source.path),
        digest=_digest(plan, name, defines),
        config=plan.scope.read(kernel.config, f"{where}.config", partial(kernel_config, cbs=cbs)),
        cores=cores,
        defines=defines,
        compile_args=launch.read(kernel.compile_args, f"{where}.compile_args", values.words),
        named_args=launch.read(kernel.named_args, f"{where}.named_args", values.named_words),
        common_args=launch.read(kernel.common_args, f"{where}.common_args", values.words),
        runtime_args={
            core: plan.on_core(launch, core).read(kernel.runtime_args, args_key, values.words)
            for core in (cores if kernel.runtime_args != [] else ())
        },
        include_paths=(*(snapshot / snapshot_name(path) for path in source.include_paths), root),
        root=root,
        opt_level=plan.scope.read(kernel.opt_level, f"{where}.opt_level", values.optional(values.opt_level)),
    )


def rebound_kernel(plan: Plan, kernel: Kernel, launch: Scope, checking: bool) -> Kernel:
    """The same kernel with `checking` changed, which only defines can see."""
    defines = _defines(plan, kernel.name, launch, checking)
    if defines == kernel.defines:
        return kernel
    return replace(kernel, defines=defines, digest=_digest(plan, kernel.name, defines))


def _digest(plan: Plan, name: str, defines: Mapping[str, str]) -> str:
    if plan.snapshot is None:
        return ""
    return snapshotted(plan.snapshot, kernel_source(plan, name), quoted_names(defines)).digest


def _defines(plan: Plan, name: str, launch: Scope, checking: bool) -> dict[str, str]:
    kernel, where = plan.sections.kernels[name], f"kernels.{name}"
    scope = launch.within({"checking": checking})
    defines: dict[str, Any] = scope.read(kernel.defines, f"{where}.defines", values.defines)
    defines |= dict.fromkeys(scope.read(kernel.flags, f"{where}.flags", values.flags), "1")
    return {key: value for key, value in defines.items() if value is not None}
