"""Times the action's own steps, from a release on loopback to the example's verdict. Part of scripts/bench."""

import functools
import http.server
import os
import platform
import re
import shutil
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from releasing import archives
from releasing.checkout import ROOT, version

INPUTS = re.findall(r"(MOKXI_ACTION_\w+):", (ROOT / "action.yml").read_text())


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def release(scratch: Path) -> Path:
    """Leaves a mirror's files in `mirror`, and a checkout that has their sums in `action`."""
    host = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
    archive = archives.pack(archives.compile_binary(host, scratch), host, scratch / "mirror" / f"v{version()}")
    (scratch / "action").mkdir()
    subprocess.run(["cp", "-R", "Cargo.toml", "Cargo.lock", "dist", "src", scratch / "action"], cwd=ROOT, check=True)
    archives.write_sums(archive.parent, scratch / "action")
    return archive


def job(action: Path, mirror: str) -> dict[str, float]:
    """Runs the scripts of action.yml as a fresh runner would, and gives each one's wall time."""
    with tempfile.TemporaryDirectory() as name:
        temp = Path(name)
        workspace = shutil.copytree(ROOT / "examples/blink", temp / "workspace")
        folder = temp / "mokxi" / version()
        variables = {
            **dict.fromkeys(INPUTS, ""),
            **{f"GITHUB_{name}": str(temp / name) for name in ["OUTPUT", "ENV", "PATH", "STEP_SUMMARY"]},
            **{name: "bench" for name in ["GITHUB_WORKFLOW", "GITHUB_JOB", "RUNNER_OS", "RUNNER_ARCH"]},
            "PATH": os.environ["PATH"],
            "HOME": name,
            "RUNNER_TEMP": name,
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": str(workspace),
            "MOKXI_MIRROR": mirror,
            "MOKXI_ACTION_FOLDER": str(folder),
        }
        steps: dict[str, list[str | Path]] = {
            "Read the inputs, digest the source": ["bash", action / "dist/action.sh", "plan"],
            "Download, check, unpack": ["bash", action / "dist/action.sh", "install"],
            "Test `examples/blink`": [folder / "mokxi", "action"],
        }
        seconds = {}
        for title, command in steps.items():
            start = time.perf_counter()
            ran = subprocess.run(command, cwd=workspace, env=variables, capture_output=True, text=True, check=False)
            seconds[title] = time.perf_counter() - start
            if ran.returncode:
                raise SystemExit(f"the step '{title}' failed:\n{ran.stdout}{ran.stderr}")
        return seconds


def report(runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        archive = release(scratch)
        handler = functools.partial(QuietHandler, directory=str(scratch / "mirror"))
        with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            jobs = [job(scratch / "action", f"http://127.0.0.1:{server.server_port}") for _ in range(runs)]
            server.shutdown()
        quickest = min(jobs, key=lambda seconds: sum(seconds.values()))
        print("| Step of the action | Wall time |\n|---|---|")
        for title, seconds in {**quickest, "In all": sum(quickest.values())}.items():
            print(f"| {title} | {seconds:.2f} s |")
        print(f"\n{archive.name} is {archive.stat().st_size / 1e6:.1f} MB.")
