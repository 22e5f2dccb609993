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
	struct session *session;
	struct order order;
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

	submitting->draft = submitting->order.draft;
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
	struct order *order = &submitting->order;

	for (size_t i = 0; i < count && submitting->submission->request->worktree; i++) {
		struct job_spec spec = order->draft.spec;

		if (worktree_create(&submitting->session->spool, &spec, &order->environment,
				    &order->arena) < 0)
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
	    record_load(&job, &submitting->session->spool, ids->items[index], RECORD_GLANCE) < 0)
		return true;

	bool used = text_equal(job.spec.worktree.path, submitting->placed[index].worktree.path);

	job_free(&job);
	return used;
}

static void release_unused_worktrees(struct submitting *submitting)
{
	for (size_t i = 0; i < submitting->placed_count; i++)
		if (!is_used(submitting, i))
			worktree_release(&submitting->placed[i], &submitting->order.environment);
	free(submitting->placed);
}

/* A cancel needs the parent's lock too, so it either comes first or finds the new jobs. */
static int commit_under_parent(struct birth *birth, struct session *session)
{
	struct record parent;

	if (!session->inside.id)
		return birth_commit(birth, &session->spool);
	if (record_open(&parent, &session->spool, session->inside.id, RECORD_READ) < 0)
		return -1;

	int status = session_check_not_cancelled(&parent.job) < 0
			     ? -1
			     : birth_commit(birth, &session->spool);

	record_close(&parent, NULL);
	return status;
}

static int commit(struct submitting *submitting)
{
	struct submission *submission = submitting->submission;
	struct session *session = submitting->session;
	struct birth birth = { .count = submission->lines ? submission->lines->count : 1,
			       .draft = draft_at,
			       .context = submitting,
			       .hold = submission->hold };

	if (birth.count == 0)
		return 0;
	if (summon_begin(&session->spool) < 0)
		return -1;

	int status = -1;

	if (owners_revive(session, session->owner) == 0 &&
	    make_worktrees(submitting, birth.count) == 0)
		status = commit_under_parent(&birth, session);
	summon_end(&session->spool);
	submission->ids = birth.ids;
	submission->known = birth.known > 0;
	return status;
}

int submit_run(struct submission *submission, struct session *session)
{
	struct submitting submitting = { .submission = submission, .session = session };
	int status = request_prepare(&submitting.order, submission->request, session);

	if (status == 0 && submission->lines && submission->request->spec.name)
		status = error_set(
			"a name stands for one job, and --each makes many; use --label with {}");
	if (status == 0)
		status = commit(&submitting);
	release_unused_worktrees(&submitting);
	each_free(&submitting.each);
	order_free(&submitting.order);
	return status;
}
