#include "ops/worktree_work.h"

#include "base/text.h"
#include "spool/worktrees.h"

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
	found->present = true;
	found->patch = (struct git_patch){ work->base, work->commit, clock_wall(), NULL };
	if (work->commit && text_equal(work->commit, turn->outcome.work.commit)) {
		found->patch.base = turn->outcome.work.base;
		found->patch.made_at = turn->ended_at;
	}
	return 0;
}

int worktree_find_work(struct found_work *found, struct caller *caller, const struct job *job,
		       struct target target)
{
	const struct turn *turn = job_turn(job, target.turn);
	struct list environment = { 0 };

	*found = (struct found_work){ 0 };
	if (!job->spec.worktree.path)
		return error_set(
			"job " JOB_ID
			" has no worktree, so its changes are already in %s; use git diff there",
			job->id, job->spec.directory);
	if (target.turn < job->turn_count && !turn->outcome.work.base)
		return error_set("the work of turn " JOB_ID
				 ".%zu was not recorded; name the job alone",
				 job->id, target.turn);
	caller_environment(&environment);

	int status =
		git_worktree_open(&found->tree, &job->spec.worktree, &environment, caller->umask);

	list_free(&environment);
	if (status == 0 && means_present(found, caller, job, target))
		status = find_present(found, caller, job);
	else
		found->patch =
			(struct git_patch){ turn->outcome.work.base, turn->outcome.work.commit,
					    turn->ended_at, NULL };
	return status < 0 ? error_wrap("job " JOB_ID, job->id) : 0;
}

void worktree_free_work(struct found_work *found)
{
	git_work_free(&found->work);
	git_worktree_close(&found->tree);
}
