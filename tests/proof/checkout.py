"""A person's checkout with work of their own in it, which no apply may lose."""

from checks import read, require
from world import World

COMMITTED = "".join(f"{number}\n" for number in range(20))
STAGED = f"staged\n{COMMITTED}"
UNSTAGED = f"{STAGED}unstaged\n"


def make_checkout(world: World) -> None:
    (world.checkout / "lines").write_text(COMMITTED)
    (world.checkout / "spare").write_text("spare\n")
    world.git("init", "-q", "--template=", "-b", "main")
    world.git("add", ".")
    world.git("commit", "-qm", "first")


def edit_checkout(world: World) -> None:
    (world.checkout / "lines").write_text(STAGED)
    world.git("add", "lines")
    (world.checkout / "lines").write_text(UNSTAGED)
    (world.checkout / "notes").write_text("untracked\n")


def state_of(world: World) -> tuple[str, dict[str, str]]:
    """HEAD with the index, and the files."""
    files = {path.name: read(path) for path in world.checkout.glob("[!.]*")}
    return world.git("rev-parse", "HEAD") + world.git("ls-files", "--stage"), files


def require_own_edits(world: World) -> None:
    """The job may have changed the middle of `lines`."""
    lines, staged = read(world.checkout / "lines"), world.git("show", ":lines")
    kept = lines.startswith("staged\n") and lines.endswith("unstaged\n")
    require(kept and read(world.checkout / "notes"), "promise 6: apply lost the person's edit")
    require(staged + "unstaged\n" == lines, "promise 6: apply changed what the person had staged")
    status = world.git("status", "--porcelain")
    require(status == "MM lines\n?? notes\n", f"promise 6: apply left the checkout as:\n{status}")
    require("staged" not in world.git("show", "HEAD:lines"), "apply committed the person's edit")


def require_no_worktree(world: World) -> None:
    left = [path.name for path in world.spool.glob("worktrees/*")]
    left += [path.name for path in world.checkout.glob(".git/worktrees/*")]
    left += world.git("for-each-ref", "refs/heads/errand/", "refs/errand/").splitlines()
    require(not left, f"promise 6: after rm and gc, these are left: {left}")
