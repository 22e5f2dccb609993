#include "ops/agent_resolve.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/cli/agent_cli.h"
#include "agent/definition/grant.h"
#include "base/text.h"
#include "keeper/launch.h"

static int unknown_agent(const struct resolved_agent *resolved, const char *name,
			 struct list *known)
{
	for (size_t i = 0; i < resolved->definitions.count; i++)
		if (!resolved->definitions.items[i].error)
			list_add(known, resolved->definitions.items[i].name);

	char *near = text_suggest(name, known);

	error_set("there is no agent '%s'%s", name, *near ? near : "; see errand agents");
	free(near);
	return -1;
}

static void lower(enum access *access, enum access ceiling)
{
	if (ceiling != ACCESS_UNSET && (*access == ACCESS_UNSET || *access > ceiling))
		*access = ceiling;
}

static int apply_definition(struct resolved_agent *resolved, const struct definition *definition,
			    const struct settings *settings, struct job_spec *spec)
{
	if (definition->error)
		return error_set("%s", definition->error);
	if (!spec->driver && !(spec->driver = grant_driver(definition, settings->agent.driver)))
		return -1;
	resolved->definition = definition;
	resolved->own_models = spec->models.count > 0;
	resolved->worktree = definition->worktree;
	grant_models(definition, spec->driver, &resolved->models);
	grant_tools(definition, &resolved->tools);
	if (!spec->models.count)
		spec->models = list_view(&resolved->models);
	if (!spec->effort)
		spec->effort = definition->effort;
	resolved->system = definition->prompt;
	spec->narrowed = definition->narrowed;
	spec->tools = list_view(&resolved->tools);
	spec->denied_tools = list_view(&definition->denied_tools);
	lower(&spec->access, definition->access);
	return 0;
}

/*
 * A driver's name hides a definition's, so that no file in a checkout can change what `-a claude`
 * means. The built-in drivers of ACP agents are the exception: definitions had names such as "qwen"
 * before those drivers existed, and keep them.
 */
static bool gives_way_to(const char *name, const struct definition *definition)
{
	struct driver *driver =
		definition && definition->preferred && text_equal(definition->name, name)
			? driver_load(name)
			: NULL;
	bool gives_way = driver && !agent_cli_find(name) && !driver_traits(driver)->path;

	driver_free(driver);
	return gives_way;
}

static int find_agent(struct resolved_agent *resolved, const struct settings *settings,
		      struct job_spec *spec)
{
	struct list names = { 0 };
	int status = 0;

	driver_names(&names);
	if (!agent_cli_find(spec->agent))
		definitions_load(&resolved->definitions, spec->directory);

	const struct definition *definition = definitions_find(&resolved->definitions, spec->agent);

	if (!list_has(&names, spec->agent) || gives_way_to(spec->agent, definition)) {
		status = definition ? apply_definition(resolved, definition, settings, spec)
				    : unknown_agent(resolved, spec->agent, &names);
	} else if (spec->driver && !text_equal(spec->driver, spec->agent)) {
		status = error_set("the agent '%s' is a driver itself; leave out --driver",
				   spec->agent);
	} else {
		spec->driver = spec->agent;
	}
	list_free(&names);
	return status;
}

static int settle_access(const struct caller *caller, struct job_spec *spec)
{
	enum access ceiling = caller_access(caller);

	if (ceiling != ACCESS_UNSET && spec->access > ceiling && !caller->inside.id)
		return error_set(
			"this conversation can only read or plan now, and cannot give more; ask for read");
	if (ceiling != ACCESS_UNSET && spec->access > ceiling)
		return error_set("job " JOB_ID
				 " has %s access and cannot give more; ask for that or less",
				 caller->inside.id, access_names[ceiling]);
	if (spec->agent && spec->access == ACCESS_UNSET)
		spec->access = caller->settings.agent.access;
	lower(&spec->access, ceiling);
	return 0;
}

static int check_measurable(const struct driver *driver, const struct job_spec *spec)
{
	const struct driver_traits *traits = driver ? driver_traits(driver) : NULL;

	if (spec->max_cost && !(traits && traits->reports_cost))
		return error_set("%s does not report its cost; leave out --max-cost",
				 traits ? traits->name : "a command");

	/* A command counts its own, with `errand progress --tool`. */
	if (spec->max_tool_calls && traits && !traits->reports_tools)
		return error_set("%s does not report its tool calls; leave out --max-tool-calls",
				 traits->name);
	return 0;
}

static int check_enforceable(const struct driver *driver, const struct driver_request *request)
{
	struct driver_command command;
	int status = driver_command(driver, request, &command);

	driver_command_free(&command);
	return status;
}

static void check_shell(struct resolved_agent *resolved, const struct job_spec *spec,
			struct driver_request *request)
{
	struct list environment = { 0 };

	if (!driver_needs_shell(resolved->driver, request))
		return;
	for (char **entry = environ; *entry; entry++)
		list_add(&environment, *entry);
	if (confine_check(spec, &environment) == 0)
		request->shell = "/";
	else
		list_printf(&resolved->notes, "%s will have no shell: %s", spec->agent,
			    error_message());
	list_free(&environment);
}

/* A definition may name a level that only another CLI has, which is no reason to refuse the job. */
static void check_inherited_effort(struct resolved_agent *resolved, struct job_spec *spec,
				   struct driver_request *request)
{
	struct driver_request plain = *request;

	plain.effort = NULL;
	if (!spec->effort || spec->effort != resolved->definition->effort ||
	    check_enforceable(resolved->driver, &plain) < 0 ||
	    check_enforceable(resolved->driver, request) == 0)
		return;
	list_printf(&resolved->notes,
		    "%s asks for the effort '%s', which %s does not take; it runs without",
		    spec->agent, spec->effort, spec->driver);
	spec->effort = request->effort = NULL;
}

static void note_shortfall(struct resolved_agent *resolved, const struct driver_request *request)
{
	struct shortfall shortfall;

	grant_shortfall(resolved->definition, resolved->driver, request, resolved->own_models,
			&shortfall);
	list_add_all(&resolved->notes, &shortfall.notes);
	shortfall_free(&shortfall);
}

/* Tries the job's first attempt on its driver, with stand-ins for what only a keeper can make. */
static int check_agent(struct resolved_agent *resolved, struct job_spec *spec, const char *schema)
{
	struct driver_request request = launch_request(spec);

	request.scratch = "/";
	check_shell(resolved, spec, &request);
	if (resolved->definition) {
		check_inherited_effort(resolved, spec, &request);
		note_shortfall(resolved, &request);
	}
	request.model = spec->models.count ? spec->models.items[0] : NULL;
	request.system = resolved->system;
	request.schema = schema;
	return check_enforceable(resolved->driver, &request);
}

int agent_resolve(struct resolved_agent *resolved, const struct caller *caller,
		  struct job_spec *spec, const char *schema)
{
	enum access asked = spec->access;

	*resolved = (struct resolved_agent){ 0 };
	if (settle_access(caller, spec) < 0 ||
	    (spec->agent && find_agent(resolved, &caller->settings, spec) < 0))
		return -1;
	if (spec->access < asked)
		list_printf(&resolved->notes,
			    "%s runs with %s access, the most that its definition allows",
			    spec->agent, access_names[spec->access]);
	if (spec->driver && !(resolved->driver = driver_load(spec->driver)))
		return -1;
	if (check_measurable(resolved->driver, spec) < 0)
		return -1;
	return spec->agent ? check_agent(resolved, spec, schema) : 0;
}

void agent_resolved_free(struct resolved_agent *resolved)
{
	driver_free(resolved->driver);
	definitions_free(&resolved->definitions);
	list_free(&resolved->models);
	list_free(&resolved->tools);
	list_free(&resolved->notes);
}

static int lower_as_in(const char *directory, const char *agent, const struct settings *settings,
		       enum access *access)
{
	/* With a driver given, find_agent() does not fail for want of one. */
	struct job_spec spec = {
		.agent = agent, .driver = agent, .directory = directory, .access = *access
	};
	struct resolved_agent resolved = { 0 };
	int status = find_agent(&resolved, settings, &spec);

	*access = spec.access;
	agent_resolved_free(&resolved);
	return status;
}

/*
 * A record does not say where its definition was found: in the job's directory, or with --in where
 * it was submitted. So both are searched, and the lower access counts. For a job in a worktree, the
 * checkout is searched instead, since the job may have changed or removed its own copy.
 */
int agent_limit_access(const struct job_spec *spec, const struct settings *settings,
		       enum access *access)
{
	const struct worktree *tree = &spec->worktree;
	const char *within = tree->path ? text_after(spec->directory, tree->path) : NULL;
	char *directory =
		within ? xasprintf("%s%s", tree->repository, within) : xstrdup(spec->directory);
	bool found = lower_as_in(directory, spec->agent, settings, access) == 0;

	free(directory);
	if (spec->submitted_in &&
	    lower_as_in(spec->submitted_in, spec->agent, settings, access) == 0)
		found = true;
	return found ? 0 : error_wrap("cannot tell what access the job's definition allows");
}

static void visit_driver(char *name, void (*visit)(void *, const struct definition *),
			 void *context)
{
	struct driver *driver = driver_load(name);
	struct definition agent = { .name = name, .driver = name };

	if (driver) {
		agent.path = xstrdup(driver_traits(driver)->path);
		agent.description = xasprintf("The %s CLI, as it is set up for you",
					      driver_traits(driver)->program);
		driver_free(driver);
	} else {
		agent.error = xstrdup(error_message());
	}
	visit(context, &agent);
	free(agent.path);
	free(agent.description);
	free(agent.error);
}

void agent_each(const char *directory, void (*visit)(void *context, const struct definition *agent),
		void *context)
{
	struct list names = { 0 };
	struct definitions definitions = { 0 };

	driver_names(&names);
	definitions_load(&definitions, directory);
	for (size_t i = 0; i < names.count; i++)
		if (!gives_way_to(names.items[i], definitions_find(&definitions, names.items[i])))
			visit_driver(names.items[i], visit, context);
	for (size_t i = 0; i < definitions.count; i++) {
		struct definition *agent = &definitions.items[i];

		if (!agent->error && list_has(&names, agent->name) &&
		    !gives_way_to(agent->name, agent)) {
			error_set("%s: '%s' is the name of a driver; give it another", agent->path,
				  agent->name);
			definition_fail(agent);
		}
		visit(context, agent);
	}
	definitions_free(&definitions);
	list_free(&names);
}
