#include "ops/submit.h"

#include <stdlib.h>

#include "base/text.h"
#include "ops/each.h"
#include "ops/owners.h"
#include "spool/record.h"
#include "spool/runner_start.h"
#include "spool/worktree.h"

struct submitting {
	struct submission *submission;
	struct caller *caller;
	struct prepared_request prepared;
	struct each each;
	struct draft draft;

	/* The spec of each job so far, as far as its own worktree changes it. */
	struct job_spec *placed;
	size_t placed_count;
};

static const struct draft *draft_at(void *context, size_t index)
{
	struct submitting *submitting = context;
	const struct list *lines = submitting->submission->lines;

	submitting->draft = submitting->prepared.draft;
	if (index < submitting->placed_count)
		submitting->draft.spec = submitting->placed[index];
	if (!lines)
		return &submitting->draft;
	each_fill(&submitting->each, &submitting->draft, lines->items[index]);
	return &submitting->each.draft;
}

/* git is slow, so this is done before anything is locked. */
static int make_worktrees(struct submitting *submitting, size_t count)
{
	struct prepared_request *prepared = &submitting->prepared;

	for (size_t i = 0; i < count && submitting->submission->request->worktree; i++) {
		struct job_spec spec = prepared->draft.spec;

		if (worktree_create(&submitting->caller->spool, &spec, &prepared->environment,
				    &prepared->arena) < 0)
			return -1;
		*APPEND(submitting->placed, submitting->placed_count) = spec;
	}
	return 0;
}

static bool is_used(struct submitting *submitting, size_t index)
{
	const struct ids *ids = &submitting->submission->ids;
	struct job job;

	if (index >= ids->count)
		return false;
	if (!submitting->submission->known ||
	    record_load(&job, &submitting->caller->spool, ids->items[index], RECORD_PEEK) < 0)
		return true;

	bool used = text_equal(job.spec.worktree.path, submitting->placed[index].worktree.path);

	job_free(&job);
	return used;
}

static void release_unused_worktrees(struct submitting *submitting)
{
	for (size_t i = 0; i < submitting->placed_count; i++)
		if (!is_used(submitting, i))
			worktree_release(&submitting->placed[i], &submitting->prepared.environment);
	free(submitting->placed);
}

/* A cancel needs the parent's lock too, so it either comes first or finds the new jobs. */
static int commit_under_parent(struct creation *creation, struct caller *caller)
{
	struct record parent;

	if (!caller->inside.id)
		return create_jobs(creation, &caller->spool);
	if (record_open(&parent, &caller->spool, caller->inside.id, RECORD_READ) < 0)
		return -1;

	int status = caller_check_not_cancelled(&parent.job) < 0
			     ? -1
			     : create_jobs(creation, &caller->spool);

	record_close(&parent, NULL);
	return status;
}

static int commit(struct submitting *submitting)
{
	struct submission *submission = submitting->submission;
	struct caller *caller = submitting->caller;
	struct creation creation = { .count = submission->lines ? submission->lines->count : 1,
				     .draft = draft_at,
				     .context = submitting,
				     .hold = submission->hold };

	if (creation.count == 0)
		return 0;
	if (runner_hold(&caller->spool) < 0)
		return -1;

	int status = -1;

	if (owners_revive(caller, caller->owner) == 0 &&
	    make_worktrees(submitting, creation.count) == 0)
		status = commit_under_parent(&creation, caller);
	runner_release(&caller->spool);
	submission->ids = creation.ids;
	submission->known = creation.known > 0;
	return status;
}

int submit_run(struct submission *submission, struct caller *caller)
{
	struct submitting submitting = { .submission = submission, .caller = caller };
	int status = request_prepare(&submitting.prepared, submission->request, caller);

	if (status == 0 && submission->lines && submission->request->spec.name)
		status = error_set(
			"a name stands for one job, and --each makes many; use --label with {}");
	if (status == 0)
		status = commit(&submitting);
	release_unused_worktrees(&submitting);
	each_free(&submitting.each);
	request_free_prepared(&submitting.prepared);
	return status;
}
