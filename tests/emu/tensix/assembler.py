"""Programs of Tensix instructions, as data for player.cpp. Encodings come from tt-metal's headers."""

import functools
import random
import re
from pathlib import Path

import numpy as np

from tests.emu.compute.programs import ORIGIN, open_emulator, program
from xbench.emu import refusals
from xbench.emu.toolchain import tt_metal
from xbench.hardware.program import Compute
from xbench.hardware.tensors import Sharding, TensorSpec

UNPACK, MATH, PACK = range(3)
FLOAT32, FLOAT16, BLOCK8A, TF32, BFLOAT16, BLOCK8, BLOCK4, INT32, INT16, FLOAT8 = 0, 1, 2, 4, 5, 6, 7, 8, 9, 10
INT8, BLOCK2 = 14, 15
BLOCKS = (BLOCK8, BLOCK4, BLOCK2)
UNIT = 16  # bytes, in which the Tensix addresses L1
MEMORY_BYTES, CODE_WORDS = 320 * 1024, 4096
# A semaphore that the LLK has no standing use for, to start each thread.
TURNS = (0, 5, 6)
ALL_UNITS = 0x1FF


def bits_of(format):
    return {BLOCK4: 4, BLOCK2: 2}.get(format) or 32 >> format % 4


def bytes_of(format):
    return max(bits_of(format) // 8, 1)


@functools.cache
def definitions(arch):
    """Each instruction's opcode and the shifts of its macro's parameters; and the configuration's fields."""
    tree = tt_metal.find(None)
    path = next(path for folder in tree.include_folders(arch.name) if (path := folder / "ckernel_ops.h").exists())
    macros = dict(re.findall(r"#define TT_OP_(\w+)(.*)", path.read_text().replace("\\\n", "")))
    instructions = {
        name: (opcode, [int(shift) for shift in re.findall(r"<< (\d+)", macros[name])])
        for name, opcode in refusals.opcodes(tree, arch).items()
    }
    return instructions, refusals.config_fields(tree, arch)


def open_player(logs, chip):
    """The programs hand Dst on by semaphores of their own, and not by tile_regs_acquire and its kin."""
    return open_emulator(logs, chip=chip, unchecked=["compute_registers"])


def words_in_l1(name, count):
    shape = (count // 256, 256)
    return TensorSpec(name, shape, "uint32", "row_major", "l1", Sharding("height", shape, ORIGIN))


class Assembler:
    """The threads take turns, so a program has one result. It chooses at random among ways of doing one thing."""

    def __init__(self, device, arch, seed=0):
        self.device, self.wormhole, self.random = device, arch.name != "blackhole", random.Random(seed)
        self.instructions, self.fields = definitions(arch)
        self.tensors = device.allocate([words_in_l1("memory", MEMORY_BYTES // 4), words_in_l1("code", 3 * CODE_WORDS)])
        self.memory, self.places = bytearray(), {}
        self.code, self.thread, self.registers = ([], [], []), UNPACK, {}

    def one_of(self, *choices):
        return self.random.choice(choices)

    def below(self, end, step=1):
        return self.random.randrange(0, end, step)

    def chance(self, share=0.5):
        return self.random.random() < share

    def word(self, name, *arguments):
        """Takes what the macro TT_OP_name does."""
        opcode, shifts = self.instructions[name]
        return opcode << 24 | sum(int(value) << shift for value, shift in zip(arguments, shifts, strict=True))

    def push(self, *words):
        self.code[self.thread].extend(words)

    def do(self, name, *arguments):
        self.push(self.word(name, *arguments))

    def turn_to(self, thread):
        if thread != self.thread:
            semaphore = 1 << TURNS[thread]
            self.do("STALLWAIT", ALL_UNITS, 0xFF if self.wormhole else 0x1F)
            self.do("SEMINIT", 1, 0, semaphore)
            self.do("SEMPOST", semaphore)
            self.thread = thread
            self.do("SEMWAIT", ALL_UNITS, semaphore, 1)
            self.do("SEMGET", semaphore)

    def place(self, name, content):
        """Gives the address in units, less the one that the Tensix skips for a tile's header."""
        start = len(self.memory)
        self.memory += content + bytes(-len(content) % UNIT)
        self.places[f"{len(self.places)} {name}"] = slice(start, len(self.memory))
        return (self.tensors.placements["memory"].address + start) // UNIT - 1

    def load(self, register, value):
        for half in range(2):
            self.do("SETDMAREG", 0, value >> 16 * half & 0xFFFF, 0, 2 * register + half)

    def configure(self, **values):
        """Fields go by the names in cfg_defines.h. Those in the same register that were never given are zero."""
        changed = {}
        for name, value in values.items():
            field = self.fields[name]
            assert not int(value) << field.shift & ~field.mask, (name, value)
            key = (self.thread if field.of_thread else None, field.register)
            changed[key] = changed.get(key, self.registers.get(key, 0)) & ~field.mask | int(value) << field.shift
        for (thread, register), value in changed.items():
            if thread is not None:
                self.do("SETC16", register, value)
                self.registers[thread, register] = value
            else:
                # A tile descriptor's other two registers stay zero.
                self._write(register, value & 0xFFFF_FFFF)
                if register in (self.fields[f"THCON_SEC{unit}_REG0_TileDescriptor"].register for unit in (0, 1)):
                    self._write(register + 1, value >> 32)

    def _write(self, register, value):
        old, self.registers[None, register] = self.registers.get((None, register)), value
        a, b = self.random.sample(range(1, 64), 2)
        # ttsim can read back only some registers.
        can_be_read = register < 3 or register == self.fields["THCON_SEC0_REG3_Base_address"].register
        if old is not None and can_be_read and self.chance(0.7):
            self._change(register, old, value, a, b)
            return
        if self.chance(0.1):
            left, right = self.below(1 << 32), self.below(1 << 32)
            self.load(a, left)
            self.load(b, right)
            self.do("MULDMAREG", 0, b, b, a)
            self.load(a, (value - (left & 0xFFFF) * (right & 0xFFFF)) % (1 << 32))
            self.do("ADDDMAREG", 0, a, b, a)
        else:
            self.load(a, value)
        flop = register - self.fields["THCON_SEC0_REG0_TileDescriptor"].register
        if self.wormhole and 0 <= flop < 100 and self.chance():
            self.do("REG2FLOP", 1, 0, 0, 0, flop, a)
        else:
            self.do("WRCFG", a, 0, register)

    def _change(self, register, old, value, a, b):
        if self.chance():
            for byte in range(4):
                mask = (old ^ value) >> 8 * byte & 0xFF
                self.do(f"RMWCIB{byte}", mask, value >> 8 * byte & mask | self.below(256) & ~mask, register)
            return
        self.load(a, (value - old) % (1 << 32))
        if self.wormhole or self.chance():
            self.do("RDCFG", b, register)
            self.do("ADDDMAREG", 0, a, b, a)
            self.do("WRCFG", a, 0, register)
        else:
            self.do("WRCFG", a, 0, self.fields[f"SCRATCH_SEC{self.thread}_val"].register)
            self.do("CFGSHIFTMASK", 1, 3, 31, 0, self.one_of(self.thread, 3), register)

    def repeat(self, instruction, most):
        """Runs from 1 to `most` words that `instruction()` gives: one by one, or out of the expanders."""
        way = self.one_of(*[self._plainly, self._replayed, self._in_nested_loops, self._in_a_masked_loop])
        (way if most >= 8 else self._plainly)(instruction, most)

    def _plainly(self, instruction, most):
        self.push(*(instruction() for _ in range(1 + self.below(most))))

    def _replayed(self, instruction, most):
        start, count = self.below(32), 1 + self.below(most // 2)
        self.do("REPLAY", start, count, self.chance(), 1)
        self.push(*(instruction() for _ in range(count)))
        skipped = self.below(count)
        replay = self.word("REPLAY", (start + skipped) % 32, count - skipped, 0, 0)
        if self.chance():
            self.push(replay)
        else:
            self._set_loop(0, 0, 0, replay, 0, 0, 0, 0, 0)
            self.do("MOP", 0, 0, 0)

    def _in_nested_loops(self, instruction, most):
        start, end, second_end, second_body = (self.one_of(self.word("NOP"), instruction()) for _ in range(4))
        outer = 1 + self.below(most // 5)
        inner = 1 + self.below((most // outer - 3) // 2)
        self._set_loop(outer, inner, start, end, second_end, instruction(), second_body, instruction(), instruction())
        self.do("MOP", 1, 0, 0)

    def _in_a_masked_loop(self, instruction, most):
        flags = self.below(4)
        self._set_loop(0, flags, *(instruction() for _ in range(7)))
        self.do("MOP_CFG", self.below(1 << 16))
        self.do("MOP", 0, self.below(most // (1 + flags % 2 + flags // 2 * 3)), self.below(1 << 16))

    def _set_loop(self, *words):
        for index, word in enumerate(words):
            self.push(0xFF << 24 | index, word)

    def run(self):
        """Gives the bytes that each place holds afterwards."""
        code = np.zeros((3, CODE_WORDS), np.uint32)
        for row, words in zip(code, self.code, strict=True):
            row[:-1][: len(words)] = words
        self.tensors.write("code", code.reshape(-1, 256))
        self.tensors.write("memory", np.frombuffer(self.memory.ljust(MEMORY_BYTES, b"\0"), np.uint32).reshape(-1, 256))
        starts = (self.tensors.placements["code"].address + 4 * CODE_WORDS * thread for thread in range(3))
        self.device.launch(program(Path(__file__).with_name("player.cpp"), Compute(), (), *starts))
        memory = self.tensors.read("memory").tobytes()
        return {name: memory[place] for name, place in self.places.items()}
