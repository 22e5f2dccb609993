#include "keeper/worktree.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "git/repository.h"
#include "git/trust.h"
#include "git/work.h"
#include "job/notice.h"
#include "spool/record.h"
#include "spool/worktree_gc.h"

bool worktree_needs_setup(const struct spool *spool, const struct job *job)
{
	return job->spec.worktree.path && !worktree_is_ready(spool, &job->spec.worktree);
}

static int record_work(struct git_worktree *tree, const struct job *job, struct work *recorded,
		       struct buffer *diffstat, struct arena *arena)
{
	char *title = job_title(job), *subject = text_clean(title);
	struct git_work work;
	int status = git_work_inspect(
		tree, arena_printf(arena, "Work of job " JOB_ID ": %s", job->id, subject), &work);

	if (status == 0)
		status = git_worktree_keep_turn(tree, job->id, job->turn_count, work.commit);
	if (status == 0)
		status = git_work_describe(tree, &work, recorded, diffstat);
	if (status == 0) {
		recorded->commit = arena_strdup(arena, work.commit);
		recorded->branch = arena_strdup(arena, work.branch);
		recorded->base = arena_strdup(arena, work.base);
	}
	git_work_free(&work);
	free(subject);
	free(title);
	return status;
}

/* Whether a check has just run on a worktree in which the job itself had left nothing. */
static bool only_check_has_written(const struct job *job)
{
	const struct turn *turn = job_last_turn(job);
	const struct attempt *work = job_last_work(job, turn);

	/* Through --in, other jobs may be writing there too. They wait for the first turn's end. */
	if (job->spec.after.count || job->turn_count > 1)
		return false;
	return job_last_attempt(job, turn)->kind == ATTEMPT_CHECK && work &&
	       work->outcome.work.base && !work->outcome.diffstat;
}

void worktree_record(struct spool *spool, const struct job *job, struct outcome *outcome,
		     struct arena *arena)
{
	struct buffer diffstat = { 0 };
	struct git_worktree tree;

	if (!job->spec.worktree.path)
		return;
	outcome->work = (struct work){ 0 };

	int status = worktree_open(&tree, spool, job);

	/* The ignored files that a check has built are no reason to keep a worktree. */
	if (status == 0 && only_check_has_written(job) && git_worktree_exists(&tree.spec))
		status = git_work_begin(&tree, false);
	if (status < 0 || record_work(&tree, job, &outcome->work, &diffstat, arena) < 0)
		buffer_printf(&diffstat, " unknown: %s", error_message());
	outcome->diffstat = diffstat.length ? arena_strdup(arena, diffstat.data) : NULL;
	git_worktree_close(&tree);
	buffer_free(&diffstat);
}

void worktree_leave(struct spool *spool, job_id id)
{
	struct job job;

	if (record_load(&job, spool, id, RECORD_READ) < 0)
		return;
	if (job_settled(&job) && !job_last_turn(&job)->outcome.diffstat &&
	    worktree_collect(spool, &job, RELEASE_UNCHANGED) == WORKTREE_STUCK)
		log_error();
	job_free(&job);
}

static char *fingerprint(struct git *git, const struct worktree *trust)
{
	struct git_snapshot snapshot = { .message = "Fingerprint" };
	struct buffer text = { 0 };
	int status = git_trust_only(git, trust) < 0 ? -1 : git_snapshot(git, &snapshot);

	if (status == 0) {
		buffer_add_text(&text, snapshot.tree);
		status = git_fingerprint_submodules(git, trust, &text);
	}
	if (status < 0)
		buffer_free(&text);
	git_snapshot_free(&snapshot);
	return text.data;
}

static char *fingerprint_directory(struct spool *spool, const struct job *job)
{
	struct list environment = { 0 };
	struct git_location location;
	struct git git;
	char *text = NULL;

	worktree_environment(spool, job->id, &environment);
	git_open(&git, job->spec.directory, &environment, (mode_t)job->spec.umask);

	/* In a directory that git ignores, it would see no change ever. */
	if (git_locate(&git, &location) == 0 &&
	    (!*location.prefix ||
	     git_run(&git, "check-ignore", "-q", git_join(&git, ".", location.prefix), NULL) < 0))
		text = fingerprint(&git, &job->spec.worktree);
	git_close(&git);
	list_free(&environment);
	return text;
}

char *worktree_fingerprint(struct spool *spool, const struct job *job)
{
	struct git_worktree tree;

	if (!job->spec.worktree.path)
		return fingerprint_directory(spool, job);

	char *text =
		worktree_open(&tree, spool, job) < 0 ? NULL : fingerprint(&tree.files, &tree.spec);

	git_worktree_close(&tree);
	return text;
}
