#include "ops/fallback.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "ops/batch.h"
#include "os/paths.h"

struct short_text fallback_login(const struct list *environment)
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
		status = batch_check_budget(resolved.driver, &spec, request);
	if (status == 0)
		status = check_installed(resolved.driver, prepared);
	if (status == 0)
		list_add_all(&prepared->resolved.notes, &resolved.notes);
	agent_resolved_free(&resolved);
	return status < 0 ? error_wrap("--fallback") : 0;
}

int fallback_prepare(struct prepared_request *prepared, const struct request *request,
		     struct caller *caller)
{
	struct job_spec *spec = &prepared->draft.spec;

	if (spec->fallbacks.count > REQUEST_AGENT_LIMIT)
		return error_set("--fallback is limited to %d agents; name fewer",
				 REQUEST_AGENT_LIMIT);
	for (size_t i = 0; i < spec->fallbacks.count; i++)
		if (check_fallback(prepared, request, caller, spec->fallbacks.items[i]) < 0)
			return -1;
	if (spec->wait_for_reset && !spec->driver)
		return error_set("--wait-for-reset is for agents; leave it out for a command");
	if (spec->agent && !request->given[RUN_WAIT_FOR_RESET])
		spec->wait_for_reset = caller->settings.agent.wait_for_reset;
	if (spec->wait_for_reset)
		spec->login =
			arena_strdup(&prepared->arena, fallback_login(&prepared->environment).text);
	return 0;
}
