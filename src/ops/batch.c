#include "ops/batch.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "caller/scope.h"
#include "os/paths.h"
#include "spool/group.h"
#include "spool/record.h"
#include "view/phrase.h"

bool batch_makes_group(const struct request *request)
{
	const struct group *group = &request->spec.group;

	return !group->name &&
	       (group->slots || group->halt || group->max_cost || group->max_tokens);
}

struct short_text batch_login(const struct list *environment)
{
	static const char *const patterns[] = { "HOME=*",	 "*_HOME=*",	 "*_CONFIG_DIR=*",
						"*_AGENT_DIR=*", "*_API_KEY=*",	 "*AUTH_TOKEN=*",
						"*_BASE_URL=*",	 "AWS_PROFILE=*" };
	uint64_t hash = 0;

	for (size_t i = 0; i < environment->count; i++) {
		const char *entry = environment->items[i];

		for (size_t j = 0; j < COUNT_OF(patterns); j++)
			if (fnmatch(patterns[j], entry, 0) == 0)
				hash += text_hash(TEXT_HASH_START, entry, strlen(entry));
	}

	/* 24 bits tell a person's accounts apart, and reveal nothing useful about a key. */
	return text_printf("%06x", (unsigned)(hash >> 40));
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
static int check_budget(const struct driver *driver, const struct job_spec *spec,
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

/* A job cannot go back from a fallback, so one that is not installed would strand it. */
static int check_installed(const struct driver *driver, const struct prepared_request *prepared)
{
	const char *program = driver_traits(driver)->program;
	char *found =
		paths_find_program(program, list_getenv(&prepared->environment, "PATH"), NULL);
	bool missing = !found && !prepared->draft.spec.via;

	free(found);
	return missing ? error_set("%s is not on PATH; install it, or name another CLI", program)
		       : 0;
}

/* A fallback must support every option that the job was given, as its first agent does. */
static int check_fallback(struct prepared_request *prepared, const struct request *request,
			  struct caller *caller, const char *name)
{
	struct job_spec spec = prepared->draft.spec;
	struct resolved_agent resolved;

	spec.agent = name;
	spec.driver = NULL;
	spec.models = spec.extra_args = (struct list_view){ 0 };

	int status = agent_resolve(&resolved, caller, &spec, prepared->draft.schema);

	if (status == 0 && resolved.definition)
		status = error_set(
			"'%s' is a definition; name its CLI, %s, which then gets this job's own instructions",
			name, spec.driver);
	if (status == 0)
		status = check_budget(resolved.driver, &spec, request);
	if (status == 0)
		status = check_installed(resolved.driver, prepared);
	if (status == 0)
		list_add_all(&prepared->resolved.notes, &resolved.notes);
	agent_resolved_free(&resolved);
	return status < 0 ? error_wrap("--fallback") : 0;
}

int batch_prepare(struct prepared_request *prepared, const struct request *request,
		  struct caller *caller)
{
	struct job_spec *spec = &prepared->draft.spec;

	if (spec->fallbacks.count > REQUEST_AGENT_LIMIT)
		return error_set("--fallback is limited to %d agents; name fewer",
				 REQUEST_AGENT_LIMIT);
	if (batch_check_amount("budget", request->given[RUN_BUDGET], spec->group.max_cost) < 0 ||
	    batch_check_amount("budget-tokens", request->given[RUN_BUDGET_TOKENS],
			       spec->group.max_tokens) < 0)
		return -1;
	if (spec->group.name && join_group(&spec->group, request, caller) < 0)
		return -1;
	if (check_budget(prepared->resolved.driver, spec, request) < 0)
		return -1;
	for (size_t i = 0; i < spec->fallbacks.count; i++)
		if (check_fallback(prepared, request, caller, spec->fallbacks.items[i]) < 0)
			return -1;
	if (spec->wait_for_reset && !spec->driver)
		return error_set("--wait-for-reset is for agents; leave it out for a command");
	if (spec->agent && !request->given[RUN_WAIT_FOR_RESET])
		spec->wait_for_reset = caller->settings.agent.wait_for_reset;
	if (spec->wait_for_reset)
		spec->login =
			arena_strdup(&prepared->arena, batch_login(&prepared->environment).text);
	return 0;
}
