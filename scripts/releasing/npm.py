"""Makes and publishes the npm packages: one for each archive, and the launcher that depends on them."""

import json
import shutil
import tempfile
from pathlib import Path

from .archives import archives_in, unpack
from .checkout import LICENCES, ROOT, TARGETS, manifest, run, succeeds, version

LAUNCHER = "@mokxi/cli"


def pack(folder: Path) -> dict[str, Path]:
    """Puts the tarballs beside the archives. Returns them by package, the launcher last."""
    tarballs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for platform, archive in archives_in(folder).items():
            content, name = Path(scratch, platform), f"{LAUNCHER}-{platform}"
            unpack(archive, content)
            system, cpu = platform.split("-")
            description = f"The {platform} binary of {LAUNCHER}"
            # Yarn must not keep a binary in a zip file.
            fields = {"description": description, "os": [system], "cpu": [cpu], "preferUnplugged": True}
            tarballs[name] = pack_package(name, fields, content, folder)

        content = Path(scratch, "launcher")
        content.mkdir()
        for file in ["dist/npm/mokxi.js", "dist/npm/README.md", *LICENCES]:
            shutil.copy(ROOT / file, content)
        fields = {
            "description": manifest()["description"],
            "keywords": manifest()["keywords"],
            # With a second command, `npx @mokxi/cli` would not know which to run.
            "bin": {"mokxi": "mokxi.js"},
            "engines": {"node": ">=18"},
            "optionalDependencies": {f"{LAUNCHER}-{platform}": version() for platform in TARGETS},
        }
        tarballs[LAUNCHER] = pack_package(LAUNCHER, fields, content, folder)
    return tarballs


def pack_package(name: str, fields: dict[str, object], content: Path, folder: Path) -> Path:
    repository = {"type": "git", "url": f"git+{manifest()['repository']}.git"}
    package = {"name": name, "version": version(), "license": manifest()["license"], "repository": repository}
    (content / "package.json").write_text(json.dumps(package | fields, indent=2) + "\n", encoding="utf-8")
    return folder / run("npm", "pack", "--loglevel=error", f"--pack-destination={folder}", cwd=content)


def publish(folder: Path) -> None:
    """In order, so that the launcher never lacks a binary."""
    for name, tarball in pack(folder).items():
        if not succeeds("npm", "view", f"{name}@{version()}", "version"):
            run("npm", "publish", tarball, "--access=public")
