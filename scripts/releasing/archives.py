"""Builds the binary, packs it, and sums the archives."""

import gzip
import hashlib
import io
import os
import struct
import tarfile
import tempfile
from pathlib import Path

from .checkout import LICENCES, ROOT, TARGETS, ReleaseError, cargo_metadata, program_name, run, version
from .notices import glibc_source_name, glibc_version, notices

PT_INTERP = 3


def archive_name(platform: str) -> str:
    return f"mokxi-{version()}-{platform}.tar.gz"


def archives_in(folder: Path) -> dict[str, Path]:
    """This version's archives, by platform."""
    found = {platform: path for platform in TARGETS if (path := folder / archive_name(platform)).is_file()}
    if not found:
        raise ReleaseError(f"{folder} has no archive of version {version()}")
    return found


def is_static_elf(binary: bytes) -> bool:
    if not binary.startswith(b"\x7fELF\x02\x01"):
        return False
    e_phoff, e_phentsize, e_phnum = struct.unpack_from("<32xQ14xHH", binary)
    return all(struct.unpack_from("<I", binary, e_phoff + n * e_phentsize) != (PT_INTERP,) for n in range(e_phnum))


def pack(binary: Path, platform: str, folder: Path) -> Path:
    """The same files give the same bytes: the archive records no time and no owner."""
    program = binary.read_bytes()
    files = {
        program_name(platform): program,
        **{name: (ROOT / name).read_bytes() for name in LICENCES},
        "THIRD-PARTY-NOTICES.md": notices(platform, holds_glibc=is_static_elf(program)).encode(),
    }
    tar_bytes = io.BytesIO()
    with tarfile.open(fileobj=tar_bytes, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if content is program else 0o644
            tar.addfile(entry, io.BytesIO(content))
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / archive_name(platform)
    archive.write_bytes(gzip.compress(tar_bytes.getvalue(), compresslevel=6, mtime=0))
    return archive


def unpack(archive: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive) as tar:
        for entry in tar:
            if content := tar.extractfile(entry):
                path = folder / Path(entry.name).name
                path.write_bytes(content.read())
                path.chmod(entry.mode)


def build(platform: str, folder: Path) -> Path:
    """Makes the archive of the platform that this runs on, once the binary in it has passed the example."""
    if (host := run("rustc", "--print=host-tuple")) != TARGETS[platform]:
        raise ReleaseError(f"{platform} is built on {TARGETS[platform]}, and this is {host}")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        archive = pack(compile_binary(platform, scratch), platform, scratch)
        unpack(archive, scratch)
        run(scratch / program_name(platform), "test", ROOT / "examples/blink", cwd=scratch)
        files = {archive.name: archive}
        if platform.startswith("linux"):
            # The LGPL asks that the library's source be offered where the binary is.
            run("apt-get", "download", f"glibc-source={glibc_version()}", cwd=scratch)
            files[glibc_source_name(platform)] = next(scratch.glob("*.deb"))
        folder.mkdir(parents=True, exist_ok=True)
        for name, path in files.items():
            (folder / name).write_bytes(path.read_bytes())
    return folder / archive.name


def compile_binary(platform: str, scratch: Path) -> Path:
    flags = ["-Cstrip=symbols"]
    if platform.startswith("linux"):
        run("cc", "-Wall", "-Werror", "-fPIE", "-c", Path(__file__).with_name("nsswitch.c"), cwd=scratch)
        flags += ["-Ctarget-feature=+crt-static", f"-Clink-arg={scratch / 'nsswitch.o'}"]
    elif platform.startswith("win32"):
        # So that no Visual C++ runtime need be installed. Crates with C code must be told too.
        os.environ["RUSTFLAGS"] = "-Ctarget-feature=+crt-static"
    run("cargo", "rustc", "--release", "--locked", "--package=mokxi", "--bin=mokxi", "--", *flags)
    binary = Path(cargo_metadata("--no-deps")["target_directory"]) / "release" / program_name(platform)
    if platform.startswith("linux") and not is_static_elf(binary.read_bytes()):
        raise ReleaseError(f"{binary} is not static")
    return binary


def sums_path() -> str:
    return f"dist/releases/{version()}.sha256"


def sums(folder: Path) -> str:
    archives = sorted(archives_in(folder).values())
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in archives]
    return "".join(lines) + f"{run(ROOT / 'dist/source-digest')}  source\n"


def write_sums(folder: Path, checkout: Path = ROOT) -> Path:
    text, path = sums(folder), checkout / sums_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path
