#include "spool/worktree.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "os/spawn.h"

enum {
	GIT_TIME = 10 * MINUTE,
	UNTRACKED_SHOWN = 40
};

struct git {
	const struct job_spec *spec;
	const struct list *environment;
	struct buffer out; /* of the last command, less its final newline */
};

void worktree_clean_environment(struct list *environment)
{
	static const char *const names[] = { "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
					     "GIT_COMMON_DIR", "GIT_PREFIX" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		list_setenv(environment, names[i], NULL);
}

/* The arguments end in NULL. */
static int git_run(struct git *git, const char *directory, ...)
{
	struct list argv = { 0 }, environment = { 0 };
	va_list arguments;

	list_split(&argv, "git --no-optional-locks -c core.quotePath=false", " ");
	va_start(arguments, directory);
	for (const char *word; (word = va_arg(arguments, const char *));)
		list_add(&argv, word);
	va_end(arguments);
	list_add_all(&environment, git->environment);
	worktree_clean_environment(&environment);
	buffer_truncate(&git->out, 0);

	int status = spawn_run(&(struct spawn){ .argv = argv.items,
						.environment = environment.items,
						.directory = directory,
						.set_umask = true,
						.umask = (mode_t)git->spec->umask },
			       &git->out, GIT_TIME);

	if (git->out.length && git->out.data[git->out.length - 1] == '\n')
		buffer_truncate(&git->out, git->out.length - 1);
	list_free(&argv);
	list_free(&environment);
	return status;
}

/* git trips over a sibling worktree that is half made or half removed, so those take turns. */
static int take_turn(const struct worktree *tree)
{
	char *parent = xstrndup(tree->path, (size_t)(strrchr(tree->path, '/') - tree->path));
	int fd = file_make_directories(parent) < 0 ? -1 : open(parent, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	free(parent);
	return fd;
}

static bool has_branch(struct git *git)
{
	const struct worktree *tree = &git->spec->worktree;
	char *reference = xasprintf("refs/heads/%s", tree->branch);
	bool found = git_run(git, tree->repository, "rev-parse", "--verify", reference, NULL) == 0;

	free(reference);
	return found;
}

static int add(struct git *git)
{
	const struct worktree *tree = &git->spec->worktree;
	int turn = take_turn(tree), status;

	if (has_branch(git))
		status = git_run(git, tree->repository, "worktree", "add", "-q", "-f", tree->path,
				 tree->branch, NULL);
	else
		status = git_run(git, tree->repository, "worktree", "add", "-q", "-b", tree->branch,
				 tree->path, tree->base, NULL);
	file_close(&turn);

	/* The submitter may have been in a directory that holds no tracked file. */
	return status < 0 ? -1 : file_make_directories(git->spec->directory);
}

static const char *ask(struct git *git, const char *question, struct arena *arena)
{
	if (git_run(git, git->spec->directory, "rev-parse", question, NULL) < 0)
		return NULL;
	return arena_strdup(arena, buffer_text(&git->out));
}

int worktree_create(const struct spool *spool, struct job_spec *spec,
		    const struct list *environment, struct arena *arena)
{
	struct git git = { spec, environment, { 0 } };
	struct worktree *tree = &spec->worktree;
	uint32_t name = arc4random();
	const char *within = NULL;
	int status = -1;

	if (!(tree->repository = ask(&git, "--show-toplevel", arena)) ||
	    !(within = ask(&git, "--show-prefix", arena))) {
		error_set("--worktree needs a git checkout (%s); run it from one", error_message());
	} else if (!(tree->base = ask(&git, "HEAD^{commit}", arena))) {
		error_set("--worktree needs a commit to start from; make one in %s",
			  tree->repository);
	} else {
		tree->branch = arena_printf(arena, "errand/%08x", name);
		tree->path = arena_printf(arena, "%s/worktrees/%08x", spool->path, name);
		spec->directory = *within ? arena_printf(arena, "%s/%.*s", tree->path,
							 (int)strlen(within) - 1, within)
					  : tree->path;
		status = add(&git) < 0 ? error_wrap("cannot make a worktree") : 0;
	}
	if (status < 0)
		worktree_release(spec, environment);
	buffer_free(&git.out);
	return status;
}

static bool is_gone(const struct worktree *tree)
{
	return access(tree->path, F_OK) < 0 && errno == ENOENT;
}

int worktree_restore(const struct job_spec *spec, const struct list *environment)
{
	struct git git = { spec, environment, { 0 } };
	int status = spec->worktree.path && is_gone(&spec->worktree) ? add(&git) : 0;

	buffer_free(&git.out);
	return status < 0 ? error_wrap("cannot make its worktree again") : 0;
}

/* Files that git ignores are listed too: it would delete them without a word. */
static void add_untracked(struct buffer *changes, const char *status)
{
	struct list lines = { 0 };
	size_t count = 0;

	list_split(&lines, status, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *added = text_after(lines.items[i], "?? ");
		const char *ignored = text_after(lines.items[i], "!! ");

		if ((added || ignored) && ++count <= UNTRACKED_SHOWN)
			buffer_printf(changes, " %s | %s\n", added ? added : ignored,
				      added ? "untracked" : "ignored");
	}
	if (count > UNTRACKED_SHOWN)
		buffer_printf(changes, " and %zu more untracked\n", count - UNTRACKED_SHOWN);
	list_free(&lines);
}

static int describe(struct git *git, struct buffer *changes)
{
	const struct worktree *tree = &git->spec->worktree;

	if (git_run(git, tree->path, "status", "--porcelain", "--untracked-files=normal",
		    "--ignored", NULL) < 0)
		return -1;
	add_untracked(changes, buffer_text(&git->out));

	bool dirty = git->out.length > 0;

	if (git_run(git, tree->path, "diff", "--no-color", "--stat=100,60,40", tree->base, "--",
		    NULL) < 0)
		return -1;
	if (git->out.length)
		buffer_printf(changes, "%s\n", git->out.data);
	if (git_run(git, tree->path, "rev-list", "--count", "HEAD", tree->branch, "--not",
		    tree->base, "--", NULL) < 0)
		return -1;
	if (strcmp(buffer_text(&git->out), "0") != 0)
		buffer_printf(changes, " %s commit%s\n", buffer_text(&git->out),
			      strcmp(buffer_text(&git->out), "1") == 0 ? "" : "s");
	if (dirty && changes->length == 0)
		buffer_add_text(changes, " staged changes\n");
	return 0;
}

char *worktree_changes(const struct job_spec *spec, const struct list *environment)
{
	struct git git = { spec, environment, { 0 } };
	struct buffer changes = { 0 };

	if (!is_gone(&spec->worktree) && describe(&git, &changes) < 0)
		buffer_printf(&changes, " unknown: %s\n", error_message());
	buffer_free(&git.out);
	if (changes.length == 0)
		return NULL;
	buffer_truncate(&changes, changes.length - 1);
	return buffer_take(&changes);
}

static bool release(const struct job_spec *spec, const struct list *environment)
{
	const struct worktree *tree = &spec->worktree;
	struct git git = { spec, environment, { 0 } };
	char *changes = tree->path ? worktree_changes(spec, environment) : NULL;

	if (!tree->path || changes) {
		free(changes);
		return !tree->path;
	}

	char *reference = xasprintf("refs/heads/%s", tree->branch);
	int turn = take_turn(tree);

	/* Neither is forced: git checks again that the one is clean and the other has not moved. */
	git_run(&git, tree->repository, "worktree", "remove", tree->path, NULL);
	if (is_gone(tree))
		git_run(&git, tree->repository, "update-ref", "-d", reference, tree->base, NULL);
	file_close(&turn);
	free(reference);
	buffer_free(&git.out);
	return is_gone(tree);
}

bool worktree_release(const struct job_spec *spec, const struct list *environment)
{
	char *cause = xstrdup(error_message());
	bool gone = release(spec, environment);

	error_set("%s", cause);
	free(cause);
	return gone;
}
