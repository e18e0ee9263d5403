"""Files in the form of tt-metal's profiler."""

import csv
import io

DURATION = "DEVICE KERNEL DURATION [ns]"


def op(code, ns, shape=(1, 1, 64, 64), kernels=(), attributes="{}", **more):
    tensors = {
        f"{side}_0_{name}": cell
        for side in ("INPUT", "OUTPUT")
        for name, cell in (
            *((f"{axis}_PAD[LOGICAL]", f"{size}[{size}]") for axis, size in zip("WZYX", shape, strict=True)),
            *(("LAYOUT", "TILE"), ("DATATYPE", "BFLOAT16"), ("MEMORY", "DEV_0_DRAM_INTERLEAVED")),
        )
    }
    return {
        **{"OP CODE": code, "OP TYPE": "tt_dnn_device", "DEVICE ID": 0, "DEVICE ARCH": "blackhole", "CORE COUNT": 4},
        **{"ATTRIBUTES": attributes, "AVAILABLE WORKER CORE COUNT": 120, DURATION: ns, **tensors},
        "DATA MOVEMENT KERNEL SOURCE": f"[{'; '.join(repr(f'ttnn/{name}') for name in kernels)}]",
        **{name.replace("_", " "): cell for name, cell in more.items()},
    }


def signpost(name):
    return {"OP CODE": name, "OP TYPE": "signpost"}


def text_of(lines, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for line in lines for name in line)), **dialect)
    writer.writeheader()
    writer.writerows(lines)
    return text.getvalue()


def imported(user, lines, *words, exp="model"):
    user.write("ops.csv", lines if isinstance(lines, str | bytes) else text_of(lines))
    return user.xbench("import", "ops.csv", "--exp", exp, *words)


def model(matmul_ns=80_000):
    return [
        op("Tilize", 20_000),
        signpost("layer"),
        *(op("Matmul", matmul_ns + more, attributes="{'a': 'x;y'; 'b': '1'}") for more in (0, 100, 800)),
        op("Softmax", 30_000),
        signpost("head"),
        op("Matmul", 1_234_567, (1, 1, 64, 512)),
    ]
