#include "ops/submit.h"

#include <stdlib.h>

#include "base/text.h"
#include "keeper/inherit.h"
#include "ops/batch.h"
#include "ops/each.h"
#include "ops/owners.h"
#include "ops/prepare.h"
#include "ops/runner_fit.h"
#include "ops/worktree.h"
#include "spool/record.h"
#include "spool/runner_start.h"

struct submitting {
	struct submission *submission;
	struct caller *caller;
	struct prepared_request *prepared; /* one for each agent, or one for a command */
	size_t prepared_count;
	struct each each;
	struct draft draft;
	struct worktree_plan worktrees;
	struct inheritance inheritance;
};

static const struct draft *draft_at(void *context, size_t index)
{
	struct submitting *submitting = context;
	const struct list *lines = submitting->submission->lines;

	submitting->draft = submitting->prepared[index % submitting->prepared_count].draft;
	worktree_place(&submitting->worktrees, index, &submitting->draft.spec);
	inherit_fill(&submitting->inheritance, &submitting->draft.spec);
	if (!lines)
		return &submitting->draft;
	each_fill(&submitting->each, &submitting->draft,
		  lines->items[index / submitting->prepared_count]);
	return &submitting->each.draft;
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

/* runner_hold(), unless the runner would give a job other files than its submitter has. */
static int hold_runner(struct submitting *submitting)
{
	struct spool *spool = &submitting->caller->spool;
	struct surroundings own;
	struct runner_fit fit;
	int status = 0;

	surroundings_read(&own);
	inherit_begin(&submitting->inheritance, own.mounts);
	if (runner_fit_hold(&fit, spool, &own, &submitting->inheritance.resources) < 0)
		return -1;
	for (size_t i = 0; i < submitting->prepared_count && status == 0; i++)
		status = runner_fit_check_paths(&fit, spool, &submitting->prepared[i].draft.spec);
	if (status < 0)
		runner_release(spool);
	list_add_all(&submitting->submission->notes, &fit.notes);
	runner_fit_free(&fit);
	return status;
}

static int commit(struct submitting *submitting)
{
	struct submission *submission = submitting->submission;
	struct caller *caller = submitting->caller;
	struct creation creation = { .count = (submission->lines ? submission->lines->count : 1) *
					      submitting->prepared_count,
				     .draft = draft_at,
				     .context = submitting,
				     .hold = submission->hold,
				     .own_group = batch_makes_group(submission->request) };

	if (creation.count == 0)
		return 0;
	if (hold_runner(submitting) < 0)
		return -1;

	int status = -1;

	if (owners_revive(caller, caller->owner) == 0 &&
	    worktree_assign(&submitting->worktrees, creation.count, submission->lines != NULL) ==
		    0 &&
	    batch_store_budget(submission->request, caller) == 0)
		status = commit_under_parent(&creation, caller);
	runner_release(&caller->spool);
	submission->ids = creation.ids;
	submission->known = creation.known > 0;
	if (submission->known)
		batch_note_left_out(&submission->notes, submission->request, &submission->ids,
				    &caller->spool);
	return status;
}

/* Each agent's job gets a key of its own, so that the same command gives the same jobs again. */
static void add_agent_to_key(struct prepared_request *prepared, size_t position)
{
	struct job_spec *spec = &prepared->draft.spec;

	if (spec->key)
		spec->key = arena_printf(&prepared->arena, "%s/%zu/%s", spec->key, position + 1,
					 spec->agent);
}

static int prepare_all(struct submitting *submitting)
{
	const struct request *request = submitting->submission->request;
	size_t count = request->agents.count ? request->agents.count : 1;

	if (count > REQUEST_AGENT_LIMIT)
		return error_set("-a is limited to %d agents; name fewer", REQUEST_AGENT_LIMIT);
	if (request->spec.name && submitting->submission->lines)
		return error_set(
			"a name stands for one job, and --each makes many; use --label with {}");
	if (request->spec.name && count > 1)
		return error_set(
			"a name stands for one job, and -a names several agents; use --label");
	submitting->prepared = xcalloc(count, sizeof(*submitting->prepared));
	for (size_t i = 0; i < count; i++) {
		const char *agent = request->agents.count ? request->agents.items[i] : NULL;

		submitting->prepared_count++;
		if (request_prepare(&submitting->prepared[i], request, agent, submitting->caller) <
		    0)
			return -1;
		for (size_t j = 0; j < submitting->prepared[i].resolved.notes.count; j++)
			list_add_once(&submitting->submission->notes,
				      submitting->prepared[i].resolved.notes.items[j]);
		if (count > 1)
			add_agent_to_key(&submitting->prepared[i], i);
	}
	return worktree_plan(&submitting->worktrees, submitting->prepared, count, request,
			     submitting->caller);
}

int submit_run(struct submission *submission, struct caller *caller)
{
	struct submitting submitting = { .submission = submission, .caller = caller };
	int status = prepare_all(&submitting) < 0 ? -1 : commit(&submitting);

	worktree_plan_end(&submitting.worktrees, &submission->ids, &submission->notes);
	each_free(&submitting.each);
	inherit_end(&submitting.inheritance);
	for (size_t i = 0; i < submitting.prepared_count; i++)
		request_free_prepared(&submitting.prepared[i]);
	free(submitting.prepared);
	return status;
}

struct target *submit_targets(const struct submission *submission, struct caller *caller)
{
	const struct ids *ids = &submission->ids;
	struct target *targets = xcalloc(ids->count + 1, sizeof(*targets));

	for (size_t i = 0; i < ids->count; i++) {
		targets[i] = (struct target){ ids->items[i], 1, true };

		/* A job that a key gave again may have had further turns. */
		if (submission->known && scope_find(caller, text_printf(JOB_ID, ids->items[i]).text,
						    PURPOSE_LOOK, &targets[i], NULL) < 0) {
			free(targets);
			return NULL;
		}
	}
	return targets;
}

void submit_free(struct submission *submission)
{
	ids_free(&submission->ids);
	list_free(&submission->notes);
}
