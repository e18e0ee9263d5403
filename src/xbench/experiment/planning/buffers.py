"""From the `cbs` and `semaphores` sections to a Program's."""

from dataclasses import replace
from typing import Any

from xbench.errors import ExperimentError, Invalid, Refused, suggest
from xbench.experiment.planning.plan import Plan
from xbench.experiment.schema import sections as schema
from xbench.experiment.schema import values
from xbench.hardware import ttnn_words
from xbench.hardware.dtypes import tile_bytes
from xbench.hardware.program import CircularBuffer, Semaphore


def circular_buffers(plan: Plan, step: int) -> tuple[CircularBuffer, ...]:
    """A CB without a `step` is in every step that has no CB of its own at that index."""
    entries = plan.present(plan.sections.cbs, "cbs")
    steps = {
        name: None if entry.step is None else plan.scope.read(entry.step, f"cbs.{name}.step", values.natural)
        for name, entry in entries.items()
    }
    wanted = {name: entry for name, entry in entries.items() if steps[name] in (None, step)}
    owners = {name: _with_own_buffer(plan, name, entry) for name, entry in wanted.items() if entry.shares is None}
    cbs = {name: owners.get(name) or _sharing(plan, name, entry, owners) for name, entry in wanted.items()}
    taken = {cb.index for name, cb in cbs.items() if steps[name] is not None}
    kept = [cb for name, cb in cbs.items() if steps[name] is not None or cb.index not in taken]
    for cb in kept:
        if cb.index >= (arch := plan.device.arch).max_cbs:
            raise Refused(
                ttnn_words.no_cb_index(cb.index, arch.max_cbs),
                f"CB '{cb.name}' has index {cb.index}; on {arch.label} they go from 0 to {arch.max_cbs - 1}",
            )
    return tuple(kept)


def _with_own_buffer(plan: Plan, name: str, cb: schema.CircularBuffer) -> CircularBuffer:
    where, read = f"cbs.{name}", plan.scope.read
    cores = plan.cores(cb.cores, f"{where}.cores")
    if cb.pages is None:
        raise ExperimentError(f"{where}.pages", "is missing.")
    pages, offset = read(cb.pages, f"{where}.pages", values.integer), read(cb.offset, f"{where}.offset", values.integer)
    if cb.tensor is None:
        if cb.dtype is None:
            raise ExperimentError(f"{where}.dtype", "is missing.")
        dtype = read(cb.dtype, f"{where}.dtype", values.dtype)
        like = CircularBuffer(name, 0, pages, tile_bytes(dtype), dtype, cores, offset=offset)
        return _formatted(plan, cb, like, is_paged_by_tiles=True)
    backing = read(cb.tensor, f"{where}.tensor", values.text)
    if backing not in plan.tensors:
        raise ExperimentError(f"{where}.tensor", f"there is no tensor '{backing}'.{suggest(backing, plan.tensors)}")
    spec = plan.tensors[backing]
    if not spec.sharding or spec.memory != "l1":
        raise ExperimentError(f"{where}.tensor", f"'{backing}' needs a `shard` in L1 to back a CB.")
    cores = spec.sharding.cores if cb.cores is None else cores
    if strays := set(cores) - set(spec.sharding.cores):
        raise Invalid(f"CB '{name}' is on core {min(strays)}, where tensor '{backing}' has no shard")
    like = CircularBuffer(
        name, 0, pages, spec.page_bytes, spec.dtype, cores, plan.device_name(backing), offset, tile=spec.tile
    )
    return _formatted(plan, cb, like, is_paged_by_tiles=cb.tile is not None)


def _sharing(plan: Plan, name: str, cb: schema.CircularBuffer, owners: dict[str, CircularBuffer]) -> CircularBuffer:
    where = f"cbs.{name}"
    other = plan.scope.read(cb.shares, f"{where}.shares", values.text)
    if other not in owners:
        hint = suggest(other, owners)
        raise ExperimentError(f"{where}.shares", f"this step has no CB '{other}' with a buffer of its own.{hint}")
    if cb.cores is not None or cb.tensor is not None or cb.offset:
        raise ExperimentError(where, f"`cores`, `tensor` and `offset` are those of '{other}', whose buffer it shares.")
    owner = owners[other]
    like = replace(owner, name=name, shares=other)
    made = _formatted(plan, cb, like, is_paged_by_tiles=cb.dtype is not None or cb.tile is not None)
    if cb.pages is not None:
        return replace(made, pages=plan.scope.read(cb.pages, f"{where}.pages", values.integer))
    if owner.total_bytes % made.page_bytes:
        raise Refused(
            ttnn_words.part_of_a_page(owner.total_bytes, made.page_bytes),
            f"CB '{name}' has pages of {made.page_bytes:,} bytes, which do not divide "
            f"the {owner.total_bytes:,} bytes of '{other}'",
        )
    return replace(made, pages=owner.total_bytes // made.page_bytes)


def _formatted(plan: Plan, cb: schema.CircularBuffer, like: CircularBuffer, is_paged_by_tiles: bool) -> CircularBuffer:
    """`like`, with the index and whatever the entry says of its pages."""

    def given(key: str, reader: values.Reader, default: object) -> Any:
        value = getattr(cb, key)
        return default if value is None else plan.scope.read(value, f"cbs.{like.name}.{key}", reader)

    dtype, tile = given("dtype", values.dtype, like.dtype), given("tile", values.tile, like.tile)
    return replace(
        like,
        index=given("index", values.integer, 0),
        dtype=dtype,
        tile=tile,
        page_bytes=given(
            "page_bytes", values.integer, tile_bytes(dtype, tile) if is_paged_by_tiles else like.page_bytes
        ),
        face_geometry=given("face_geometry", values.pair, None),
    )


def semaphores(plan: Plan) -> tuple[Semaphore, ...]:
    scope, given = plan.scope, plan.sections.semaphores
    if not isinstance(given, list):
        given = values.plain(scope.evaluate(given, "semaphores"))
        if isinstance(given, list):
            given = [schema.Semaphore(initial=scope.read(item, "semaphores", values.word)) for item in given]
    count = len(given) if isinstance(given, list) else scope.read(given, "semaphores", values.integer)
    if not 0 <= count <= (room := plan.device.arch.max_semaphores):
        raise Refused(
            ttnn_words.no_semaphore(room if count > 0 else count, room),
            f"the program has {count} semaphores; a core has room for {room}",
        )
    if not isinstance(given, list):
        return tuple(Semaphore(number, 0, plan.grid.cores) for number in range(count))
    return tuple(
        Semaphore(
            number if entry.id is None else scope.read(entry.id, f"semaphores[{number}].id", values.integer),
            scope.read(entry.initial, f"semaphores[{number}].initial", values.word),
            plan.cores(entry.cores, f"semaphores[{number}].cores"),
        )
        for number, entry in enumerate(given)
    )
