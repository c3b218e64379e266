"""Times an edit of the example's sketch to its verdict, against arduino-builder's rebuild. Part of scripts/bench."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HARDWARE = Path("/usr/share/arduino/hardware")
GOAL = 2

Command = list[str | Path]


def wall_time(command: Command, scratch: Path) -> float:
    """Runs a command that must succeed, with Debian's core and no cache but the one in `scratch`."""
    variables = {"PATH": os.environ["PATH"], "HOME": str(scratch), "MOKXI_OFFLINE": "1"}
    start = time.perf_counter()
    ran = subprocess.run(command, cwd=scratch, env=variables, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise SystemExit(f"{command[0]} failed:\n{ran.stdout}{ran.stderr}")
    return time.perf_counter() - start


def arduino_builder(sketch: Path, scratch: Path) -> Command:
    """It keeps its build folder and its compiled core from one run to the next."""
    for folder in ["build", "cores"]:
        (scratch / folder).mkdir()
    places: Command = ["-hardware", HARDWARE, "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"]
    board = ["-fqbn", "arduino:avr:uno", "-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"]
    kept: Command = ["-build-path", scratch / "build", "-build-cache", scratch / "cores"]
    return ["arduino-builder", *places, *board, *kept, sketch]


def compiler_runs(test: Command, scratch: Path) -> list[int]:
    """How often a first and a second build start the compiler or the archiver, as told by wrappers around those."""
    platform = shutil.copytree(HARDWARE / "arduino/avr", scratch / "Arduino/hardware/arduino/avr")
    log = scratch / "compiler.log"
    for tool in ["avr-gcc", "avr-g++", "avr-gcc-ar", "avr-objcopy", "avr-size"]:
        note = f'echo >> "{log}"' if tool.startswith("avr-g") else ""
        (platform / tool).write_text(f'#!/bin/sh\n{note}\nexec {tool} "$@"\n')
        (platform / tool).chmod(0o755)
    (platform / "platform.local.txt").write_text("compiler.path={runtime.platform.path}/\n")
    counts = []
    for _ in range(2):
        log.write_text("")
        wall_time(test, scratch)
        counts.append(len(log.read_text()))
    return counts


def report(mokxi: Path, runs: int) -> bool:
    """Prints the table, and says whether both goals are met."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sketch = shutil.copytree(ROOT / "examples/blink", scratch / "blink") / "blink.ino"
        text = sketch.read_text()
        ours: Command = [mokxi, "test", "--compile", sketch.parent]
        theirs = arduino_builder(sketch, scratch)

        rows = {"First build": [(wall_time(ours, scratch), wall_time(theirs, scratch))], "Edited": [], "Unchanged": []}
        for run in range(runs):
            # Each edit is new, and changes the firmware.
            sketch.write_text(text.replace('"Ready"', f'"Ready {run}"'))
            for case in ["Edited", "Unchanged"]:
                rows[case].append((wall_time(ours, scratch), wall_time(theirs, scratch)))

        print("| Sketch | Mokxi, to the verdict | arduino-builder, to the build | Ratio |\n|---|---|---|---|")
        ratios = {}
        for case, pairs in rows.items():
            our_time, their_time = (min(side) for side in zip(*pairs, strict=True))
            ratios[case] = their_time / our_time
            print(f"| {case} | {our_time:.2f} s | {their_time:.2f} s | {ratios[case]:.1f}× |")
        first, second = compiler_runs(ours, scratch)
        is_quick, is_cached = ratios["Edited"] >= GOAL, first > 0 and second == 0
        print(f"\nAfter an edit, the goal is {GOAL}×: {'ok' if is_quick else 'too slow'}.")
        print(f"Compiler runs: {first} at first, {second} when unchanged: {'ok' if is_cached else 'wrong'}.")
        return is_quick and is_cached
