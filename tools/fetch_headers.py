"""Takes the pinned tt-metal's kernel headers and sources from ttnn's wheel. Every build of xbench runs this."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

VERSION = "0.81.1"
SHA256 = "cc6df66162c8b5f5a5eb7347fe687b6095bf57bd64f9ba1be3d9b7f42e01d64f"
# Nothing in the wheel is run, so this one serves every Python and machine.
WHICH_WHEEL = ("--only-binary=:all:", "--python-version=3.12", "--platform=manylinux_2_34_x86_64")
FOLDER = Path(__file__).resolve().parents[1] / "src/xbench/emu/pinned"
# Under its own name, the build would leave this folder out of xbench's wheel.
INFO, KEPT_INFO = f"ttnn-{VERSION}.dist-info", f"ttnn-{VERSION}.wheel-info"
STAMP = "made-by"
SOURCE_SUFFIXES = (".h", ".hpp", ".inl", ".def", ".c", ".cc", ".cpp")


def is_wanted(name: str) -> bool:
    if name.startswith(f"{INFO}/"):
        return name.endswith("/RECORD") or "/licenses/" in name
    is_code = name.endswith(SOURCE_SUFFIXES) and not name.startswith("ttnn/tt_metal/tt-llk/tests/")
    return name.startswith(("ttnn/tt_metal/", "ttnn/ttnn/cpp/")) and (is_code or name.endswith("/LICENSE"))


def download(scratch: Path) -> Path:
    command = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check", "--no-deps", *WHICH_WHEEL]
    if subprocess.run([*command, "-d", scratch, f"ttnn=={VERSION}"]).returncode:
        sys.exit(
            f"xbench needs the headers in ttnn {VERSION}'s wheel, and pip could not get it. With no network, put its "
            "cp312 wheel for x86_64 in a folder, and name that folder in PIP_FIND_LINKS."
        )
    return next(scratch.glob("*.whl"))


def unpack(wheel: Path, folder: Path) -> None:
    if (found := hashlib.sha256(wheel.read_bytes()).hexdigest()) != SHA256:
        sys.exit(f"{wheel.name} is not the wheel that xbench pins: its SHA-256 is {found}, not {SHA256}.")
    shutil.rmtree(folder, ignore_errors=True)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder, filter(is_wanted, archive.namelist()))
    (folder / INFO).rename(folder / KEPT_INFO)


def main(folder: Path) -> None:
    stamp, made_by = folder / STAMP, hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
    if not stamp.is_file() or stamp.read_text() != made_by:
        with tempfile.TemporaryDirectory() as scratch:
            unpack(download(Path(scratch)), folder)
    stamp.write_text(made_by)


if __name__ == "__main__":
    main(FOLDER)
