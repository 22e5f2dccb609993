#!/usr/bin/env python3
"""worktree_property.py FIRST_SEED COUNT: compares errand apply with git merge.

For each seed, a job and the person make random changes to one repository. A copy of each side is
committed and merged by git alone. Where that merge is clean, apply must give the same files; where
it conflicts, apply must change nothing. The job is this program too, as `--job SEED`.
"""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

NAMES = ["a", "b", "c", "d/e", "d/f", "g/h/i", "d", "a/x", "two words", "-n", "new\nline",
         'quote"\\', "\u00e9\u65e5", ":(top)*", os.fsdecode(b"bad\xff")]

Files = dict[str, tuple[str, bytes]]


def run(where: Path, *argv: str, check: bool = True) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(argv, cwd=where, capture_output=True, check=False)
    if check and done.returncode:
        raise AssertionError(f"{argv} exited with {done.returncode}: {done.stderr!r}")
    return done


def git(where: Path, *arguments: str) -> bytes:
    return run(where, "git", *arguments).stdout


def commit_all(where: Path) -> None:
    git(where, "add", "-A")
    git(where, "commit", "-q", "--allow-empty", "-m", "commit")


def read_files(top: Path) -> Files:
    files: Files = {}
    for path in top.rglob("*"):
        name = str(path.relative_to(top))
        if name.split("/")[0] == ".git":
            continue
        if path.is_symlink():
            files[name] = ("link", os.fsencode(os.readlink(path)))
        elif path.is_file():
            files[name] = ("program" if path.stat().st_mode & 0o100 else "file", path.read_bytes())
    return files


def make_room(top: Path, name: str) -> Path:
    """Removes whatever is in the way of a new file, and makes its directories."""
    path = top / name
    for parent in reversed(Path(name).parents[:-1]):
        if (top / parent).is_symlink() or (top / parent).is_file():
            (top / parent).unlink()
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return path


def random_text(chance: random.Random) -> bytes:
    return b"".join(b"%d\n" % chance.getrandbits(32) for _ in range(20))


def change_file(top: Path, chance: random.Random) -> None:
    files = read_files(top)
    regular = sorted(name for name, (kind, _) in files.items() if kind != "link")
    kind = chance.choice(["edit"] * 5 + ["new", "binary", "link", "delete", "rename", "mode"])
    new = chance.choice(NAMES)
    if kind == "link":
        make_room(top, new).symlink_to("nowhere")
    elif kind == "binary":
        make_room(top, new).write_bytes(b"\0" + chance.randbytes(40))
    elif kind == "new" or not regular:
        make_room(top, new).write_bytes(random_text(chance))
    else:
        old = chance.choice(regular)
        if kind == "edit":
            lines = files[old][1].split(b"\n")
            lines[chance.randrange(len(lines))] = b"edit %d" % chance.getrandbits(32)
            (top / old).write_bytes(b"\n".join(lines))
        elif kind == "mode":
            (top / old).chmod((top / old).stat().st_mode ^ 0o111)
        else:
            (top / old).unlink()
            if kind == "rename":
                make_room(top, new).write_bytes(files[old][1])


def change(top: Path, chance: random.Random, branch: str) -> None:
    for step in range(chance.randint(1, 5)):
        change_file(top, chance)
        then = chance.random()
        if then < 0.2:
            git(top, "add", "-A")
        elif then < 0.4:
            commit_all(top)
        elif then < 0.5:
            git(top, "checkout", "-q", *chance.choice([["--detach"], ["-b", f"{branch}{step}"]]))


def be_the_job(seed: str) -> None:
    chance = random.Random(f"job {seed}")
    if chance.random() < 0.2:
        git(Path.cwd(), "checkout", "-q", "HEAD~")
    change(Path.cwd(), chance, "job")


def git_merge(checkout: Path, worktree: Path, scratch: Path) -> Files | None:
    """The files that git merge gives, or None on a conflict."""
    shutil.copytree(checkout, scratch, symlinks=True)
    commit_all(scratch)
    theirs = ["git", f"--git-dir={scratch}/.git/worktrees/{worktree.name}", "--work-tree=."]
    run(worktree, *theirs, "add", "-A")
    tree = run(worktree, *theirs, "write-tree").stdout.decode().strip()
    commit = run(worktree, *theirs, "commit-tree", "-p", "HEAD", "-m", "job", tree).stdout
    if run(scratch, "git", "merge", "-q", "--no-edit", commit.decode().strip(), check=False).returncode:
        return None
    return read_files(scratch)


def try_seed(seed: int, top: Path) -> str:
    chance = random.Random(seed)
    checkout = top / "checkout"
    git(top, "init", "-q", "--template=", "checkout")
    for _ in range(2):
        for name in chance.sample(NAMES, 4):
            make_room(checkout, name).write_bytes(random_text(chance))
        commit_all(checkout)
    job = run(checkout, "errand", "run", "--worktree", "--", sys.executable, __file__, "--job",
              str(seed)).stdout.decode().strip()
    change(checkout, chance, "person")
    run(checkout, "errand", "wait", job)
    worktree = Path(os.fsdecode(run(checkout, "sh", "-c",
        f"errand show --json {job} | jq -j .worktree.path").stdout))
    if not worktree.exists() or b'"commit":null' in run(checkout, "errand", "diff", "--json", job).stdout:
        return "unchanged"

    def state() -> tuple[Files, bytes, bytes]:
        return read_files(checkout), git(checkout, "ls-files", "-s"), git(checkout, "rev-parse", "HEAD")

    expected = git_merge(checkout, worktree, top / "scratch")
    commit = chance.random() < 0.5
    was_clean = not git(checkout, "status", "--porcelain")
    before = state()
    done = run(checkout, "errand", "apply", *["--commit"] * commit, job, check=False)
    after = state()
    if done.returncode:
        assert done.returncode == 1, done
        assert after == before, "a conflict changed the checkout"
        assert expected is None or (commit and b"commit your own" in done.stdout), done
        return "conflict"
    assert after[0] == expected, (done, after[0], expected)
    if not commit:
        assert after[1:] == before[1:], "the index or HEAD changed"
    elif was_clean:
        assert not git(checkout, "status", "--porcelain"), "the commit lacks something"
    return "applied"


def main() -> None:
    if sys.argv[1] == "--job":
        be_the_job(sys.argv[2])
        return
    first, count = int(sys.argv[1]), int(sys.argv[2])
    results = []
    for seed in range(first, first + count):
        top = Path(f"../seed{seed}").resolve()
        top.mkdir()
        print(f"seed {seed}", flush=True)
        results.append(try_seed(seed, top))
    print({result: results.count(result) for result in set(results)})
    assert {"applied", "conflict"} <= set(results), "these seeds did not try both outcomes"


if __name__ == "__main__":
    main()
