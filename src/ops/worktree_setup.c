#include "ops/worktree_setup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "git/include.h"
#include "git/repository.h"
#include "git/trust.h"
#include "git/work.h"
#include "os/spawn.h"
#include "spool/record.h"
#include "spool/worktrees.h"

/* The work of a job that has no worktree is whatever its checkout holds now. */
static const char *work_in_checkout(struct git_worktree *tree, const struct job *from)
{
	struct git_snapshot snapshot = { .message = "Uncommitted work in the checkout" };
	struct git_location location;
	struct git git;
	const char *commit = NULL;

	git_open_like(&git, from->spec.directory, &tree->repository);
	if (git_locate(&git, &location) == 0 && git_trust_only(&git, &tree->spec) == 0 &&
	    git_snapshot(&git, &snapshot) == 0)
		commit = arena_strdup(&tree->files.arena, snapshot.commit);
	git_snapshot_free(&snapshot);
	git_close(&git);
	return commit;
}

static const char *work_in_worktree(struct spool *spool, struct git_worktree *tree,
				    const struct job *from)
{
	struct git_worktree other;
	struct git_work work = { 0 };
	const char *commit = NULL;

	worktree_lock(spool, from->spec.worktree.path);
	if (worktree_open(&other, spool, from) == 0 &&
	    git_work_inspect(&other, "Uncommitted work", &work) == 0) {
		commit = arena_strdup(&tree->files.arena, work.commit ? work.commit : work.base);
		if (!commit)
			error_set("it never started");
	}
	worktree_unlock(spool, from->spec.worktree.path);
	git_work_free(&work);
	git_worktree_close(&other);
	return commit;
}

/* Makes the work of the job of --in the base. */
static int take_base_from_job(struct spool *spool, struct git_worktree *tree)
{
	const struct worktree *spec = &tree->spec;
	const char *commit = NULL;
	struct job from;

	if (record_load(&from, spool, spec->from, RECORD_READ) == 0) {
		size_t turn = spec->from_turn ? (size_t)spec->from_turn : from.turn_count;
		const struct work *work = &job_turn(&from, turn)->outcome.work;

		if (work->base)
			commit = arena_strdup(&tree->files.arena,
					      work->commit ? work->commit : work->base);
		else if (from.spec.worktree.path)
			commit = work_in_worktree(spool, tree, &from);
		else
			commit = work_in_checkout(tree, &from);
		job_free(&from);
	}
	if (!commit)
		return error_wrap("cannot start from the work of job " JOB_ID, spec->from);
	return git_worktree_set_ref(tree, REF_BASE, commit);
}

static int run_setup(const struct git_worktree *tree)
{
	struct list environment = { 0 };
	int status = 0;

	for (char **variable = environ; *variable; variable++)
		list_add(&environment, *variable);
	git_clean_environment(&environment);
	list_setenv(&environment, "PWD", tree->spec.path);
	list_setenv(&environment, "ERRAND_CHECKOUT", tree->spec.repository);

	pid_t pid = spawn_start(&(struct spawn){
		.argv = (char *[]){ "/bin/sh", "-c", (char *)tree->spec.setup, NULL },
		.environment = environment.items,
		.directory = tree->spec.path,
		.set_umask = true,
		.umask = tree->files.umask,
		.foreground = true });

	list_free(&environment);
	while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	if (pid < 0 || status == 0)
		return pid < 0 ? -1 : 0;

	char *ending = spawn_describe(status, &(struct buffer){ 0 });

	error_set("the setup command %s", ending);
	free(ending);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* A worktree that is made again goes on from its recorded work, or else from its branch. */
static const char *earlier_work(struct git_worktree *tree)
{
	struct git_work work;

	git_work_inspect(tree, "", &work);
	git_work_free(&work);
	return work.commit;
}

int worktree_make(struct spool *spool, struct git_worktree *tree, const char *directory)
{
	const struct worktree *spec = &tree->spec;

	if (worktree_begin(spool, tree) < 0 ||
	    (!git_worktree_base(tree) && take_base_from_job(spool, tree) < 0))
		return -1;

	const char *work = earlier_work(tree), *start = work ? work : git_worktree_base(tree);

	if (git_worktree_add(tree, start) < 0)
		return -1;

	/* A hook may run the project's scripts, so it is not run on files that a job wrote. */
	int hooked = work || spec->from ? 0 : git_worktree_run_hook(tree, start);
	int status = hooked < 0 ? -1 : spec->setup ? run_setup(tree) : 0;

	if (status != 0)
		return status;
	if ((hooked || spec->setup || git_exists(spec->repository, GIT_INCLUDE_FILE)) &&
	    git_work_begin(tree, !work) < 0)
		return -1;

	/* The submitter may have been in a directory that holds no tracked file. */
	return file_make_directories(directory) < 0 ? -1 : worktree_finish(spool, spec);
}

int worktree_attempt_setup(struct spool *spool, const struct job *job,
			   const struct list *environment)
{
	const struct worktree *spec = &job->spec.worktree;
	struct git_worktree tree;
	int status = 0;

	worktree_lock(spool, spec->path);
	if (!worktree_is_whole(spool, spec)) {
		status = git_worktree_open(&tree, spec, environment, (mode_t)job->spec.umask);
		if (status == 0)
			status = worktree_make(spool, &tree, job->spec.directory);
		git_worktree_close(&tree);
	}
	worktree_unlock(spool, spec->path);
	return status;
}

int worktree_set_up(struct spool *spool, const struct job *job, const struct list *environment)
{
	return worktree_attempt_setup(spool, job, environment) == 0 ? 0 : -1;
}
