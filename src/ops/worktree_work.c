#include "ops/worktree_work.h"

#include "base/text.h"
#include "spool/worktrees.h"

/* Whether the target means the worktree as it is now, rather than the work that was recorded. */
static bool means_present(struct found_work *found, struct caller *caller, const struct job *job,
			  struct target target)
{
	const struct turn *turn = job_turn(job, target.turn);

	if (!turn_settled(turn) || !turn->outcome.work.base)
		return true;

	job_id user = worktree_user(&caller->spool, &job->spec.worktree);

	return !target.pinned &&
	       text_equal(turn->outcome.work.commit, found->tree.refs[REF_LAST]) &&
	       worktree_is_whole(&caller->spool, &job->spec.worktree) && (!user || user == job->id);
}

/* A partial worktree lacks files, which would look like deletions. */
static int find_present(struct found_work *found, struct caller *caller, const struct job *job)
{
	const struct worktree *spec = &job->spec.worktree;
	const struct turn *turn = job_last_turn(job);
	struct git_work *work = &found->work;

	if (git_worktree_exists(spec) && !worktree_is_whole(&caller->spool, spec))
		return 0;
	if (git_work_inspect(&found->tree,
			     arena_printf(&found->tree.files.arena, "Work of job " JOB_ID, job->id),
			     work) < 0)
		return -1;
	found->patch = (struct git_patch){ work->base, work->commit, clock_wall(), NULL };
	if (work->commit && text_equal(work->commit, turn->outcome.work.commit)) {
		found->patch.base = turn->outcome.work.base;
		found->patch.made_at = turn->ended_at;
	}
	return 0;
}

/* Takes the turn's recorded work, and notes which job has changed the worktree since, if any. */
static void find_recorded(struct found_work *found, const struct job *job, struct target target)
{
	const struct turn *turn = job_turn(job, target.turn);
	const struct work *work = &turn->outcome.work;
	struct git_worktree *tree = &found->tree;

	found->patch = (struct git_patch){ work->base, work->commit, turn->ended_at, NULL };
	if (target.pinned || !tree->refs[REF_LAST] ||
	    text_equal(tree->refs[REF_LAST], work->commit))
		return;
	found->later = git_worktree_last_job(tree);
	if (found->later == job->id)
		found->later = 0;
}

static int find(struct found_work *found, struct caller *caller, const struct job *job,
		struct target target)
{
	struct list environment = { 0 };

	caller_environment(&environment);

	int status =
		git_worktree_open(&found->tree, &job->spec.worktree, &environment, caller->umask);

	list_free(&environment);
	if (status < 0)
		return -1;
	if (means_present(found, caller, job, target))
		return find_present(found, caller, job);
	find_recorded(found, job, target);
	return 0;
}

int worktree_find_work(struct found_work *found, struct caller *caller, const struct job *job,
		       struct target target)
{
	const struct worktree *spec = &job->spec.worktree;
	const struct turn *turn = job_turn(job, target.turn);

	*found = (struct found_work){ 0 };
	if (!spec->path)
		return error_set(
			"job " JOB_ID
			" has no worktree, so its changes are already in %s; use git diff there",
			job->id, job->spec.directory);
	if (target.turn < job->turn_count && !turn->outcome.work.base)
		return error_set("the work of turn " JOB_ID
				 ".%zu was not recorded; name the job alone",
				 job->id, target.turn);

	/* Its worktree has yet to be made, which may keep the lock for long. */
	if (!turn_settled(turn) && !worktree_is_whole(&caller->spool, spec))
		return 0;

	/* Files that were being removed meanwhile would look like the job's deletions. */
	worktree_lock(&caller->spool, spec->path);

	int status = find(found, caller, job, target);

	worktree_unlock(&caller->spool, spec->path);
	return status < 0 ? error_wrap("job " JOB_ID, job->id) : 0;
}

void worktree_free_work(struct found_work *found)
{
	git_work_free(&found->work);
	git_worktree_close(&found->tree);
}
