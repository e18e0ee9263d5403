"""Meshes, as far as one chip has them: a script that opens a 1x1 mesh uses these."""

import math
from collections.abc import Iterator
from typing import Any

from xbench.scripts.lookalike.descriptors import ProgramDescriptor


class MeshCoordinate(tuple[int, ...]):
    def __new__(cls, *values: Any) -> "MeshCoordinate":
        return super().__new__(cls, values[0] if len(values) == 1 and not isinstance(values[0], int) else values)

    def dims(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"


class MeshShape(MeshCoordinate):
    def mesh_size(self) -> int:
        return math.prod(self)


class MeshCoordinateRange(tuple[MeshCoordinate, MeshCoordinate]):
    def __new__(cls, start: Any, end: Any = None) -> "MeshCoordinateRange":
        if isinstance(start, MeshShape):
            start, end = MeshCoordinate([0] * len(start)), MeshCoordinate([side - 1 for side in start])
        return super().__new__(cls, (start, end or start))


class MeshProgramDescriptor:
    def __init__(self, mesh_programs: dict[MeshCoordinateRange, ProgramDescriptor] | None = None) -> None:
        self._programs = {key: program.copied() for key, program in (mesh_programs or {}).items()}

    def __getitem__(self, key: MeshCoordinateRange) -> ProgramDescriptor:
        return self._programs[key]

    def __setitem__(self, key: MeshCoordinateRange, value: ProgramDescriptor) -> None:
        self._programs[key] = value.copied()

    def __contains__(self, key: MeshCoordinateRange) -> bool:
        return key in self._programs

    def __iter__(self) -> Iterator[tuple[MeshCoordinateRange, ProgramDescriptor]]:
        return iter(self._programs.items())


def ReplicateTensorToMesh(mesh_device: Any) -> None:
    """One chip holds the whole tensor, however it is spread or gathered."""


def ShardTensorToMesh(mesh_device: Any, dim: int) -> None:
    pass


def ConcatMeshToTensor(mesh_device: Any, dim: int) -> None:
    pass
