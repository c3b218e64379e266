"""The checkout that is being released, and the running of tools in it."""

import functools
import json
import shlex
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]

# The names are Node's `process.platform` and `process.arch`.
TARGETS = {
    "linux-x64": "x86_64-unknown-linux-gnu",
    "linux-arm64": "aarch64-unknown-linux-gnu",
    "darwin-x64": "x86_64-apple-darwin",
    "darwin-arm64": "aarch64-apple-darwin",
    "win32-x64": "x86_64-pc-windows-msvc",
}


class ReleaseError(Exception):
    """A reason to stop, for the person who is releasing."""


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    """Returns the command's output. Its errors go to ours."""
    result = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if result.returncode:
        raise ReleaseError(f"`{shlex.join(map(str, command))}` failed\n{result.stdout}".strip())
    return result.stdout.strip()


def succeeds(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, capture_output=True, check=False).returncode == 0


def cargo_metadata(*options: str) -> Any:
    return json.loads(run("cargo", "metadata", "--quiet", "--format-version=1", *options))


@functools.cache
def manifest() -> Any:
    """What Cargo.toml says of the binary's package."""
    return next(package for package in cargo_metadata("--no-deps")["packages"] if package["name"] == "mokxi")


def version() -> str:
    return str(manifest()["version"])


def program_name(platform: str) -> str:
    return "mokxi.exe" if platform.startswith("win32") else "mokxi"
