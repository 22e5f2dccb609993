#include "ops/prepare.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "caller/scope.h"
#include "job/slots.h"
#include "keeper/confine.h"
#include "keeper/pane.h"
#include "keeper/slurm.h"
#include "ops/batch.h"
#include "ops/fallback.h"
#include "ops/widening.h"
#include "spool/files.h"

#define BLANKS " \t\r\n"

enum {
	SUMMARY_LIMIT = 200,
	POOL_LIMIT = 200
};

const char *request_summary(const struct buffer *prompt, struct arena *arena)
{
	const char *text = buffer_text(prompt) + strspn(buffer_text(prompt), BLANKS);

	return arena_strndup(arena, text, text_cut(text, strcspn(text, "\r\n"), SUMMARY_LIMIT));
}

int request_check_pool(const char *name)
{
	if (!*name || strlen(name) > POOL_LIMIT || strpbrk(name, BLANKS ":") ||
	    strcmp(name, LIMIT_GLOBAL) == 0 || !name[strspn(name, "0123456789")])
		return error_set(
			"'%s' cannot name a pool; use one word that is not a number, has no colon and is not '" LIMIT_GLOBAL
			"'",
			name);
	return 0;
}

int request_check_models(struct list_view models)
{
	if (models.count > REQUEST_MODEL_LIMIT)
		return error_set("--model is limited to %d models; name fewer",
				 REQUEST_MODEL_LIMIT);
	return 0;
}

static int check_texts(const struct job_spec *spec)
{
	const char *texts[][2] = { { "label", spec->label },
				   { "intent", spec->intent },
				   { "category", spec->category },
				   { "key", spec->key } };
	size_t context = 0;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (texts[i][1] && strlen(texts[i][1]) > REQUEST_TEXT_LIMIT)
			return error_set("--%s is limited to %d bytes; shorten it", texts[i][0],
					 REQUEST_TEXT_LIMIT);
	if (spec->key && !*spec->key)
		return error_set("--key is empty; give one, or leave it out");
	if (spec->notify && !spec->notify[strspn(spec->notify, BLANKS)])
		return error_set(
			"--notify is empty, which would confirm every notice unread; give a command");
	for (size_t i = 0; i < spec->context.count; i++) {
		const char *pair = spec->context.items[i];

		if (pair[0] == '=' || !strchr(pair, '='))
			return error_set("--context '%s' has no key; write KEY=VALUE", pair);
		context += strlen(pair);
	}
	if (context > REQUEST_CONTEXT_LIMIT)
		return error_set("--context is limited to %s in all; pass a path instead",
				 units_size(REQUEST_CONTEXT_LIMIT).text);
	if (request_check_models(spec->models) < 0)
		return -1;
	if (spec->name && scope_check_name(spec->name) < 0)
		return -1;
	return spec->pool ? request_check_pool(spec->pool) : 0;
}

static int check_work(const struct job_spec *spec, const struct buffer *prompt,
		      const struct caller *caller)
{
	if (prompt && prompt->length > MESSAGE_LIMIT)
		return error_set("a prompt is limited to %s; put the text in a file and name that",
				 units_size(MESSAGE_LIMIT).text);
	if (spec->agent && (!prompt || strspn(buffer_text(prompt), BLANKS) == prompt->length))
		return error_set("the prompt is empty; say what the agent is to do");
	if (!spec->agent && spec->argv.count == 0)
		return error_set(
			"there is nothing to run; give a command, or -a AGENT and a prompt");
	if (!spec->agent && caller_check_may_execute(caller, "a command") < 0)
		return -1;
	return spec->notify ? caller_check_may_execute(caller, "--notify") : 0;
}

int request_check_not_blank(const char *check)
{
	if (check && !check[strspn(check, BLANKS)])
		return error_set("--check is empty, and would always pass; give a command");
	return 0;
}

/* An option that could have no effect is refused, so that none is dropped in silence. */
static int check_options(const struct request *request, const struct job_spec *spec)
{
	static const enum run_option_id for_agents[] = { RUN_EFFORT, RUN_ARG, RUN_ROUNDS,
							 RUN_FALLBACK, RUN_ASK };

	for (size_t i = 0; i < COUNT_OF(for_agents) && !spec->agent; i++)
		if (request->given[for_agents[i]])
			return error_set("--%s is for agents; leave it out for a command",
					 run_options[for_agents[i]].flag.name);
	if (request_check_not_blank(spec->check) < 0)
		return -1;
	if (request->given[RUN_ROUNDS] && (!spec->check || spec->rounds == 0))
		return error_set(
			"--rounds counts failed checks; give --check, and a number from 1 up");
	if (spec->always && !request->after.count && !request->inputs.count && !request->in)
		return error_set(
			"--always needs jobs to come after; give --after, --input or --in");
	return 0;
}

static int set_lineage(struct prepared_request *prepared, struct caller *caller)
{
	const struct job *parent = &caller->inside;
	struct job_spec *spec = &prepared->draft.spec;
	int64_t depth = caller->settings.limits.depth;

	spec->owner = caller->owner;
	if (!parent->id) {
		spec->terminal = caller->owner ? NULL : caller_terminal(caller);
		return 0;
	}
	ids_add_all(&prepared->lineage, &parent->spec.lineage);
	ids_add(&prepared->lineage, parent->id);
	if (depth && (int64_t)prepared->lineage.count >= depth)
		return error_set("job " JOB_ID " is already at the depth limit of %" PRId64
				 "; do the work there, or raise [limits] depth",
				 parent->id, depth);
	spec->lineage = prepared->lineage;
	spec->first_owner = job_parent(parent) ? parent->spec.first_owner : parent->spec.owner;
	spec->terminal = parent->spec.terminal;
	return 0;
}

static int set_directory(struct prepared_request *prepared, const struct request *request)
{
	struct job_spec *spec = &prepared->draft.spec;

	if (spec->directory && !*spec->directory)
		return error_set("-C is empty; name a directory");

	char *here = file_absolute("."),
	     *there = file_absolute(spec->directory ? spec->directory : ".");
	char *real = there && spec->directory ? realpath(there, NULL) : NULL;

	/* A directory that does not exist yet is allowed: an earlier job may create it. */
	spec->directory = arena_strdup(&prepared->arena, real ? real : there);
	if (!text_equal(here, spec->directory) || request_wants_worktree(request) || request->in)
		spec->submitted_in = arena_strdup(&prepared->arena, here ? here : "/");
	free(here);
	free(there);
	free(real);
	return spec->directory ? 0 : -1;
}

static int add_dependencies(struct prepared_request *prepared, enum run_option_id option,
			    struct list_view names, struct caller *caller)
{
	struct list jobs = { 0 };

	list_add_view(&jobs, names);

	int status = option == RUN_IN ? 0 : scope_expand(caller, &jobs);

	for (size_t i = 0; i < jobs.count && status == 0; i++) {
		struct target target;

		status = scope_find(caller, jobs.items[i], PURPOSE_CONTROL, &target, NULL);
		ids_add(&prepared->after, target.id);
		ids_add(&prepared->after_turns, target.pinned ? (int64_t)target.turn : 0);
	}
	list_free(&jobs);
	return status < 0 ? error_wrap("--%s", run_options[option].flag.name) : 0;
}

static int set_dependencies(struct prepared_request *prepared, const struct request *request,
			    struct caller *caller)
{
	struct job_spec *spec = &prepared->draft.spec;
	struct list_view in = { (char *const *)&request->in, request->in != NULL };
	int status = add_dependencies(prepared, RUN_INPUT, request->inputs, caller);

	spec->input_count = (int64_t)prepared->after.count;
	if (status == 0)
		status = add_dependencies(prepared, RUN_IN, in, caller);
	if (status == 0)
		status = add_dependencies(prepared, RUN_AFTER, request->after, caller);
	spec->after = prepared->after;
	spec->after_turns = prepared->after_turns;
	return status;
}

static int set_launcher(struct prepared_request *prepared, const struct settings *settings)
{
	struct job_spec *spec = &prepared->draft.spec;
	struct list known = { 0 };

	if (!spec->via)
		return 0;
	for (size_t i = 0; i < settings->launcher_count; i++) {
		list_add(&known, settings->launchers[i].name);
		if (text_equal(settings->launchers[i].name, spec->via))
			list_add_all(&prepared->launcher, &settings->launchers[i].command);
	}
	list_add(&known, SLURM_NAME);
	if (!prepared->launcher.count && text_equal(spec->via, SLURM_NAME))
		list_split(&prepared->launcher, SLURM_COMMAND, " ");
	spec->launcher = list_view(&prepared->launcher);
	if (!spec->launcher.count) {
		char *near = text_suggest(spec->via, &known);

		error_set("there is no launcher '%s'%s", spec->via,
			  *near ? near : "; define it as [launcher NAME] in the settings");
		free(near);
	}
	list_free(&known);
	return spec->launcher.count ? 0 : -1;
}

static void set_defaults(struct job_spec *spec, const struct request *request,
			 const struct settings *settings)
{
	if (!request->given[RUN_RETRIES])
		spec->retries = spec->agent ? settings->agent.retries : 0;
	if (!request->given[RUN_MAX_OUTPUT])
		spec->max_output = settings->limits.output;
	if (spec->check && !request->given[RUN_ROUNDS])
		spec->rounds = spec->agent ? REQUEST_ROUNDS : 1;
	if (!request->given[RUN_QUEUE_TIMEOUT])
		spec->queue_timeout = settings->limits.queue;
	spec->stall = spec->driver ? settings->watchdog.agent : settings->watchdog.command;
	spec->quiet_stall = spec->driver ? settings->watchdog.quiet : spec->stall;
	if (request->given[RUN_STALL])
		spec->stall = spec->quiet_stall = request->stall;
	spec->ask_timeout = spec->ask ? settings->agent.ask_timeout : 0;
	spec->loop = settings->watchdog.loop;
	spec->steerable = request->prompt != NULL;
	spec->schema = request->schema != NULL;
}

static int check_confinable(const struct job_spec *spec, const struct list *environment)
{
	if (!spec->check || !spec->agent || spec->access == ACCESS_FULL ||
	    confine_check(spec, environment) == 0)
		return 0;
	return error_wrap("below --access full, --check runs confined");
}

int request_prepare(struct prepared_request *prepared, const struct request *request,
		    const char *agent, struct caller *caller)
{
	struct draft *draft = &prepared->draft;

	*prepared = (struct prepared_request){ .draft = { .spec = request->spec,
							  .prompt = request->prompt } };
	draft->spec.agent = agent;
	if (request->tmux && !(draft->spec.pane = pane_of_caller()))
		return -1;
	draft->schema = request->schema ? schema_text(request->schema) : NULL;
	if (check_texts(&draft->spec) < 0 || check_options(request, &draft->spec) < 0 ||
	    check_work(&draft->spec, request->prompt, caller) < 0 ||
	    set_lineage(prepared, caller) < 0 || set_directory(prepared, request) < 0 ||
	    set_dependencies(prepared, request, caller) < 0 ||
	    set_launcher(prepared, &caller->settings) < 0 ||
	    widening_admit(&draft->spec, request, caller, &prepared->add_dirs) < 0 ||
	    agent_resolve(&prepared->resolved, caller, &draft->spec, draft->schema) < 0)
		return -1;
	set_defaults(&draft->spec, request, &caller->settings);
	caller_environment(&prepared->environment);
	if (check_confinable(&draft->spec, &prepared->environment) < 0 ||
	    batch_prepare(prepared, request, caller) < 0 ||
	    fallback_prepare(prepared, request, caller) < 0)
		return -1;
	draft->environment = &prepared->environment;
	draft->system = prepared->resolved.system;
	draft->driver =
		prepared->resolved.driver ? driver_override(prepared->resolved.driver) : NULL;
	draft->spec.umask = caller->umask;
	if (draft->spec.agent)
		draft->spec.summary = request_summary(draft->prompt, &prepared->arena);
	return 0;
}

void request_free_prepared(struct prepared_request *prepared)
{
	agent_resolved_free(&prepared->resolved);
	list_free(&prepared->environment);
	list_free(&prepared->launcher);
	ids_free(&prepared->lineage);
	ids_free(&prepared->after);
	ids_free(&prepared->after_turns);
	list_free(&prepared->add_dirs);
	arena_free(&prepared->arena);
}
