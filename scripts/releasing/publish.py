"""Publishes the archives, and only then makes anything point at them. A run that failed can be run again."""

import json
import re
import tempfile
from pathlib import Path

from . import npm
from .archives import archive_name, sums, sums_path, write_sums
from .checkout import TARGETS, ReleaseError, run, succeeds, version
from .notices import glibc_source_name

MAIN = "refs/heads/main"


def publish(folder: Path) -> None:
    if not re.fullmatch(r"\d+\.\d+\.\d+", version()):
        raise ReleaseError(f"{version()} is not of the form 1.2.3; a pre-release would reach everyone who uses v1")
    if changes := run("git", "status", "--porcelain"):
        raise ReleaseError(f"the checkout has changes:\n{changes}")
    source, tag = run("git", "rev-parse", "HEAD"), f"v{version()}"
    if not contains(fetch(MAIN), source):
        raise ReleaseError("this commit is not on origin's main")
    tagged = fetch(f"refs/tags/{tag}")
    if tagged and run("git", "diff", "--name-only", tagged, source) not in ("", sums_path()):
        raise ReleaseError(f"{tag} was released from other files; raise the version in Cargo.toml")

    publish_archives(tag, source, folder)
    with tempfile.TemporaryDirectory() as scratch:
        # Not those in `folder`: an earlier run may have published others, and no two builds need be the same.
        published = Path(scratch, "published")
        names = [archive_name(platform) for platform in TARGETS]
        run("gh", "release", "download", tag, f"--dir={published}", *(f"--pattern={name}" for name in names))
        require(published, names, f"the release {tag}")
        if not (tagged and succeeds("git", "cat-file", "-e", f"{tagged}:{sums_path()}")):
            commit_sums(tag, source, published, Path(scratch, "checkout"))
        elif run("git", "show", f"{tagged}:{sums_path()}") != sums(published).strip():
            raise ReleaseError(f"the archives of {tag} do not match the sums in it")
        npm.publish(published)


def fetch(ref: str) -> str | None:
    """The commit that origin has under this name."""
    if not run("git", "ls-remote", "origin", ref):
        return None
    run("git", "fetch", "--quiet", "--no-tags", "origin", ref)
    return run("git", "rev-parse", "FETCH_HEAD^{commit}")


def contains(tip: str | None, commit: str) -> bool:
    return tip is not None and succeeds("git", "merge-base", "--is-ancestor", commit, tip)


def require(folder: Path, names: list[str], place: str) -> None:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise ReleaseError(f"{place} lacks {', '.join(missing)}")


def publish_archives(tag: str, source: str, folder: Path) -> None:
    """A draft has no tag. GitHub makes the tag, on `source`, as it makes the archives public."""
    releases = json.loads(run("gh", "release", "list", "--limit=1000", "--json=tagName,isDraft"))
    if {"tagName": tag, "isDraft": False} in releases:
        return
    names = [archive_name(platform) for platform in TARGETS]
    names += [glibc_source_name(platform) for platform in TARGETS if platform.startswith("linux")]
    require(folder, names, str(folder))
    if {"tagName": tag, "isDraft": True} in releases:
        run("gh", "release", "delete", tag, "--yes")
    options = ["--draft", f"--target={source}", f"--title=mokxi {version()}", "--generate-notes"]
    run("gh", "release", "create", tag, *options, *(folder / name for name in names))
    run("gh", "release", "edit", tag, "--draft=false")


def commit_sums(tag: str, source: str, published: Path, checkout: Path) -> None:
    """Gives main the sums and moves the tags to them, all or nothing."""

    def git(*arguments: str | Path) -> str:
        return run("git", *arguments, cwd=checkout)

    run("git", "worktree", "add", "--quiet", "--detach", checkout, source)
    try:
        git("add", write_sums(published, checkout))
        git("commit", "--quiet", f"--message=Release {version()}")
        release = git("rev-parse", "HEAD")
        # Main may have moved on during the build. The tags must not, or the source would not be the archives'.
        git("checkout", "--quiet", "--detach", fetch(MAIN) or source)
        git("merge", "--quiet", "--ff", f"--message=Merge release {version()}", release)
        updates = [f"HEAD:{MAIN}", f"+{release}:refs/tags/{tag}"]

        major = f"refs/tags/v{max(1, int(version().split('.')[0]))}"
        current = fetch(major)
        superseded = current != source and contains(current, source)
        if not superseded:
            updates.append(f"+{release}:{major}")
        git("push", "--quiet", "--atomic", "origin", *updates)
    finally:
        run("git", "worktree", "remove", "--force", checkout)
