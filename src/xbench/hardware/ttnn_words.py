"""What ttnn 0.81.1 says as it refuses a program or a tensor. From 0.68.0 on, little but its names of cores differ."""

from collections.abc import Iterable

Point = tuple[int, int]


def beyond_l1(cores: Iterable[Point], end: int, l1_bytes: int) -> str:
    return (
        f"Statically allocated circular buffers on core range {_range(cores)} grow to {end} B "
        f"which is beyond max L1 size of {l1_bytes} B"
    )


def clash(cores: Iterable[Point], end: int, lowest_tensor: int) -> str:
    return (
        f"Statically allocated circular buffers in program 0 clash with L1 buffers on core range {_range(cores)}. "
        f"L1 buffer allocated at {lowest_tensor} and static circular buffer region ends at {end}"
    )


def past_shard(size: int, shard: int) -> str:
    return (
        f"Cannot set circular buffer size to {size}. "
        f"This is larger than the associated dynamically allocated L1 buffer bank size of {shard} B"
    )


def out_of_memory(memory: str, size: int, banks: int, each: int, room: int, taken: int, largest_gap: int) -> str:
    return (
        f"Out of Memory: Not enough space to allocate {size} B {memory} buffer across {banks} banks, "
        f"where each bank needs to store {each} B, but bank size is {room} B "
        f"(allocated: {taken} B, free: {room - taken} B, largest free block: {largest_gap} B)."
    )


def no_bank(core: Point, memory: str) -> str:
    return f"Invalid shard grid: shard core ({core[0]}, {core[1]}) has no {memory} bank on this device"


def no_core(core: Point) -> str:
    return f"No core coordinate found at location: ({core[0]}, {core[1]}, TENSIX, LOGICAL)"


def cb_off_grid(core: Point, cols: int, rows: int) -> str:
    return f"Persistent L1 core {_core(core)} is outside the worker grid {cols}x{rows}"


def too_many_args(count: int, kernel: str, core: Point, limit: int) -> str:
    return (
        f"{count} unique+common runtime args targeting kernel {kernel} on {_core(core)} are too large. "
        f"Max allowable is {limit}"
    )


def no_semaphore(number: int, count: int) -> str:
    return f"Semaphore id {number} exceeds max value {count - 1}"


def semaphore_taken(number: int, core: Point) -> str:
    return f"Semaphore id {number} already in use on core {_core(core)}"


def no_cb_index(index: int, count: int) -> str:
    return f"Buffer index ({index}) exceeds max number of circular buffers per core ({count})"


def cb_index_taken(index: int) -> str:
    return (
        f"Invalid circular buffer index: Cannot add circular buffer at index {index}, "
        "another circular buffer already exists"
    )


def part_of_a_page(size: int, page: int) -> str:
    return f"Total circular buffer size {size} B must be divisible by page size {page} B"


def processor_taken(first: str, second: str, core: Point) -> str:
    return f'Core Overlap Between ("{first}") and new kernel ("{second}") at {_core(core)}'


def program_too_large(size: int, room: int) -> str:
    return f"Program size ({size}) too large for kernel config buffer ({room}) on TENSIX"


def code_too_large(room: int) -> str:
    return f"overflows region:0 limit of {room:#x} bytes, reduce the size of code"


def build_failed(kernel: str, processor: str) -> str:
    """`processor` may be a compute kernel's thread."""
    target = {"unpack": "trisc0", "math": "trisc1", "pack": "trisc2"}.get(processor, processor)
    return f"Failed to generate binaries for {kernel}: {target} build failed."


def _core(core: Point) -> str:
    return f"{core[0]}-{core[1]}"


def _range(cores: Iterable[Point]) -> str:
    xs, ys = zip(*cores, strict=True)
    return f"[{_core((min(xs), min(ys)))} - {_core((max(xs), max(ys)))}]"
