"""A random program for each seed: rounds of unpacking, calculating and packing, and then all that Dst holds."""

from tests.emu.tensix import calculating, packing, unpacking
from tests.emu.tensix.assembler import MATH, PACK, UNPACK, Assembler

ROUNDS = 3


def start(device, arch, seed=0):
    """Leaves nothing of an earlier program that could show."""
    asm = Assembler(device, arch, seed)
    state = asm.below(2)
    for thread in (PACK, MATH, UNPACK):
        asm.turn_to(thread)
        asm.configure(CFG_STATE_ID_StateID=state)
    asm.do("ZEROSRC", 0, 0, 1, 3)
    asm.turn_to(MATH)
    asm.push(calculating.zero(asm, 3, 0))
    unpacking.fill_dst(asm)
    return asm


def finish(asm):
    for wide in (False, True):
        packing.dump_dst(asm, wide)
    for thread in (PACK, MATH, UNPACK):
        asm.turn_to(thread)
        asm.configure(CFG_STATE_ID_StateID=0)
    return asm.run()


def run_random(device, arch, seed):
    asm = start(device, arch, seed)
    for _ in range(ROUNDS):
        row, wide = calculating.calculate(asm)
        for _ in range(2):
            packing.pack(asm, row, wide if asm.chance(0.9) else not wide)
    return finish(asm)
