#include "ops/batch.h"

#include "base/error.h"
#include "caller/scope.h"
#include "spool/group.h"
#include "spool/record.h"
#include "view/phrase.h"

bool batch_makes_group(const struct request *request)
{
	const struct group *group = &request->spec.group;

	return !group->name &&
	       (group->slots || group->halt || group->max_cost || group->max_tokens);
}

static int join_group(struct group *group, const struct request *request, struct caller *caller)
{
	struct group_totals totals = { 0 };
	struct job latest;

	if (scope_check_group(group->name) < 0)
		return -1;
	if (!group_load_latest(&caller->spool, caller->owner, group->name, &latest))
		return id_parse(group->name)
			       ? error_set(
					 "there is no group @%s; give a new group a name that starts with a letter",
					 group->name)
			       : 0;

	int status = group_update(&caller->spool, &latest, &totals);
	struct group had = group_present_limits(&latest.spec.group, &totals);

	group->slots = request->given[RUN_JOBS] ? group->slots : had.slots;
	group->max_cost = group->max_cost ? group->max_cost : had.max_cost;
	group->max_tokens = group->max_tokens ? group->max_tokens : had.max_tokens;
	group->halt = group->halt || had.halt;
	job_free(&latest);
	return status;
}

int batch_store_budget(const struct request *request, struct caller *caller)
{
	const struct group *group = &request->spec.group;
	struct group_totals change = { .max_cost = group->max_cost,
				       .max_tokens = group->max_tokens };
	struct job latest;

	if (!group->name || (!group->max_cost && !group->max_tokens) ||
	    !group_load_latest(&caller->spool, caller->owner, group->name, &latest))
		return 0;

	int status = group_update(&caller->spool, &latest, &change);

	job_free(&latest);
	return status;
}

void batch_note_left_out(struct list *notes, const struct request *request, const struct ids *ids,
			 struct spool *spool)
{
	const char *group = request->spec.group.name, *name = request->spec.name;
	struct ids outside = { 0 };

	for (size_t i = 0; i < ids->count && (group || name); i++) {
		struct job job;

		if (record_load(&job, spool, ids->items[i], RECORD_PEEK) < 0)
			continue;
		if (group && !text_equal(job.spec.group.name, group))
			ids_add(&outside, job.id);
		if (name && !text_equal(job.spec.name, name))
			list_printf(notes,
				    "--key gave job " JOB_ID
				    " again, which does not take the name %s; use its id",
				    job.id, name);
		job_free(&job);
	}
	if (outside.count) {
		struct buffer note = { 0 };

		buffer_printf(&note, "--key gave job%s ", PLURAL(outside.count));
		phrase_ids(&note, &outside);
		buffer_printf(&note,
			      " again, which @%s does not include; a job cannot change its group",
			      group);
		list_add_owned(notes, buffer_take(&note));
	}
	ids_free(&outside);
}

int batch_check_amount(const char *option, bool given, int64_t amount)
{
	return given && !amount
		       ? error_set(
				 "--%s is 0, which would let nothing run; give more, or leave it out",
				 option)
		       : 0;
}

/* A command spends nothing, so it may join a group that has a budget, but may not set one. */
int batch_check_budget(const struct driver *driver, const struct job_spec *spec,
		       const struct request *request)
{
	const struct driver_traits *traits = driver ? driver_traits(driver) : NULL;

	if (!traits && (request->spec.group.max_cost || request->spec.group.max_tokens))
		return error_set("a command does not report what it spends; leave out the budget");
	if (traits && spec->group.max_cost && !traits->reports_cost)
		return error_set(
			"%s does not report its cost, so it cannot keep to a --budget; use --budget-tokens",
			traits->name);
	if (traits && spec->group.max_tokens && !traits->reports_tokens)
		return error_set("%s does not report its tokens; leave out --budget-tokens",
				 traits->name);
	return 0;
}

int batch_prepare(struct prepared_request *prepared, const struct request *request,
		  struct caller *caller)
{
	struct job_spec *spec = &prepared->draft.spec;

	if (batch_check_amount("budget", request->given[RUN_BUDGET], spec->group.max_cost) < 0 ||
	    batch_check_amount("budget-tokens", request->given[RUN_BUDGET_TOKENS],
			       spec->group.max_tokens) < 0)
		return -1;
	if (spec->group.name && join_group(&spec->group, request, caller) < 0)
		return -1;
	return batch_check_budget(prepared->resolved.driver, spec, request);
}
