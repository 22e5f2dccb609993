#include "ops/apply_check.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "os/process.h"
#include "os/spawn.h"
#include "os/sweep.h"
#include "spool/worktrees.h"

/* In the environment of all that a check starts, so that what it leaves running can be found. */
#define CHECK_TOKEN "ERRAND_APPLY"

enum {
	OUTPUT_KEPT = 8 * 1024,
	SIGNAL_INTERVAL = 100 /* a blocked signal wakes no poll */
};

/* Reads what the command has printed. Returns whether there was anything. */
static bool read_output(struct apply *apply, int *fd)
{
	struct buffer *kept = &apply->check_output;
	size_t before = kept->length;

	spawn_read(fd, kept, SIZE_MAX);

	size_t got = kept->length - before;

	if (got && apply->echo_check)
		file_write_all(STDERR_FILENO, kept->data + before, got);
	if (kept->length > OUTPUT_KEPT)
		buffer_consume(kept, kept->length - OUTPUT_KEPT);
	return got > 0;
}

/* Returns whether the command ended before a signal came. */
static bool await_command(struct apply *apply, pid_t pid, int *output, int *status)
{
	int exited = process_open(pid);
	bool ended;

	while (!(ended = waitpid(pid, status, WNOHANG) != 0) && !git_signal_waits()) {
		struct pollfd fds[] = { { exited, POLLIN, 0 }, { *output, POLLIN, 0 } };

		clock_poll(fds, COUNT_OF(fds), clock_steady() + SIGNAL_INTERVAL);
		read_output(apply, output);
	}
	file_close(&exited);
	return ended;
}

/* `what` names the command in apply->check_failure. */
static int run_command(struct apply *apply, struct caller *caller, const struct git_worktree *tree,
		       const char *directory, const char *command, const char *what)
{
	struct list environment = { 0 };
	int ends[2], status = 0;

	if (spawn_pipe(ends, 0) < 0)
		return -1;
	caller_environment(&environment);
	git_clean_environment(&environment);
	list_setenv(&environment, "PWD", directory);
	list_setenv(&environment, "ERRAND_CHECKOUT", tree->spec.repository);
	list_setenv(&environment, CHECK_TOKEN, tree->name);

	pid_t pid = spawn_start(
		&(struct spawn){ .argv = (char *[]){ "/bin/sh", "-c", (char *)command, NULL },
				 .environment = environment.items,
				 .directory = directory,
				 .out = ends[1],
				 .err = ends[1],
				 .set_umask = true,
				 .umask = caller->umask });

	file_close(&ends[1]);

	bool ended = pid > 0 && await_command(apply, pid, &ends[0], &status);

	sweep_finish(&(struct sweep){ .variable = CHECK_TOKEN,
				      .token = tree->name,
				      .group = pid > 0 && !ended ? pid : 0,
				      .grace = caller->settings.watchdog.grace });
	while (ended && read_output(apply, &ends[0]) && !git_signal_waits())
		;
	file_close(&ends[0]);
	list_free(&environment);
	if (ended && status != 0) {
		char *ending = spawn_describe(status, &(struct buffer){ 0 });

		apply->check_failure = xasprintf("%s %s", what, ending);
		free(ending);
	}
	return pid < 0 ? -1 : ended ? 0 : error_set("the check was interrupted");
}

static const char *find_setup(const struct apply *apply, const struct caller *caller)
{
	for (size_t i = 0; i < apply->count; i++)
		if (apply->items[i].result == APPLY_APPLIED &&
		    apply->items[i].job.spec.worktree.setup)
			return apply->items[i].job.spec.worktree.setup;
	return caller->settings.worktree.setup;
}

static int check_in(struct apply *apply, struct caller *caller, struct git_worktree *tree)
{
	const char *setup = find_setup(apply, caller), *top = tree->spec.path;
	const char *prefix = apply->checkout.location.prefix;
	const char *directory = *prefix ? git_join(&tree->files, top, prefix) : top;

	tree->repository.interruptible = tree->files.interruptible = true;
	if (worktree_begin(&caller->spool, tree) < 0 ||
	    git_worktree_add(tree, tree->spec.base) < 0 || file_make_directories(directory) < 0)
		return error_wrap("cannot make a worktree for --check");
	if (setup && *setup &&
	    run_command(apply, caller, tree, top, setup, "the setup command before the check") < 0)
		return -1;
	if (apply->check_failure)
		return 0;
	buffer_truncate(&apply->check_output, 0);
	return run_command(apply, caller, tree, directory, apply->check, "the check");
}

/* The worktree stays partial throughout, so gc removes it if this process is killed. */
int apply_check(struct apply *apply, struct caller *caller, const struct git_state *state)
{
	struct git *git = &apply->checkout.git;
	struct worktree spec = apply->items[0].found.tree.spec;
	struct list environment = { 0 };
	struct git_worktree tree;
	sigset_t before;

	spec.path = worktree_new_path(&caller->spool, &git->arena);
	spec.branch = NULL;
	spec.repository = git->directory;
	spec.base =
		text_equal(git_tree_of(git, state->head), state->files)
			? state->head
			: git_make_commit(git, state->files, (const char *[]){ state->head, NULL },
					  "The result of errand apply");
	if (!spec.base)
		return -1;
	caller_environment(&environment);
	git_defer_signals(&before);
	worktree_reserve(&caller->spool, spec.path);

	int status = git_worktree_open(&tree, &spec, &environment, caller->umask);

	if (status == 0)
		status = check_in(apply, caller, &tree);

	const char *cause = arena_strdup(&git->arena, error_message());

	if (worktree_remove(&caller->spool, &tree, NULL) < 0)
		log_error();
	worktree_unreserve(&caller->spool, spec.path);
	git_allow_signals(&before);
	git_worktree_close(&tree);
	list_free(&environment);
	return status < 0 ? error_set("%s", cause) : 0;
}
