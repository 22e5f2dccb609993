/* The half of driver.h that turns a request into a command line, and a message into input. */
#include <bsd/stdlib.h>
#include <stdlib.h>
#include <string.h>

#include "agent/driver/request.h"
#include "base/text.h"

enum {
	/* Linux refuses a single argument of 128 KiB. */
	ARGUMENT_LIMIT = 120 * 1024
};

/* Parts of a request that have to go another way, or be reported, if no rule passes them on. */
enum passed {
	PASSED_SYSTEM = 1 << 0,
	PASSED_SCHEMA = 1 << 1,
	PASSED_COMMANDS = 1 << 2,
	PASSED_MCP_TOOLS = 1 << 3,
	PASSED_MODEL = 1 << 4,
	PASSED_EFFORT = 1 << 5
};

static const struct {
	const char *variable;
	enum passed part;
} passed_by[] = {
	{ "system", PASSED_SYSTEM },
	{ "schema", PASSED_SCHEMA },
	{ "schema_anthropic", PASSED_SCHEMA },
	{ "schema_openai", PASSED_SCHEMA },
	{ "commands", PASSED_COMMANDS },
	{ "mcp_tools", PASSED_MCP_TOOLS },
	{ "model", PASSED_MODEL },
	{ "effort", PASSED_EFFORT },
};

struct build {
	struct driver_command *command;
	unsigned passed; /* enum passed */
	char *refusal;
};

static char *expand(struct build *build, const struct template *template, json_object *request)
{
	struct buffer text = { 0 };

	for (size_t i = 0; i < COUNT_OF(passed_by); i++)
		if (template_uses(template, passed_by[i].variable))
			build->passed |= passed_by[i].part;
	template_expand(template, request, &text);
	return buffer_take(&text);
}

/* If the system prompt or schema makes an argument too long, the preamble carries it instead. */
static void act_args(void *context, const struct argument *argument, json_object *request)
{
	struct build *build = context, trial = { 0 };
	struct list words = { 0 };
	bool too_long = false;

	for (; argument; argument = argument->next) {
		list_add_owned(&words, expand(&trial, argument->value, request));
		too_long |= strlen(words.items[words.count - 1]) > ARGUMENT_LIMIT;
	}
	if (!too_long || !(trial.passed & (PASSED_SYSTEM | PASSED_SCHEMA))) {
		list_add_all(&build->command->argv, &words);
		build->passed |= trial.passed;
	}
	list_free(&words);
}

static void act_append(void *context, const struct argument *argument, json_object *request)
{
	struct build *build = context;
	char **last = &build->command->argv.items[build->command->argv.count - 1];
	char *before = *last, *more = expand(build, argument->value, request);

	*last = xasprintf("%s%s", before, more);
	free(before);
	free(more);
}

static void act_env(void *context, const struct argument *argument, json_object *request)
{
	struct build *build = context;
	struct list *environment = &build->command->environment;

	for (; argument; argument = argument->next) {
		const char *before = list_getenv(environment, argument->key);
		char *more = expand(build, argument->value, request);
		char *value = xasprintf("%s%s", before ? before : "", more);

		list_setenv(environment, argument->key, value);
		free(value);
		free(more);
	}
}

static void act_files(void *context, const struct argument *argument, json_object *request)
{
	struct build *build = context;
	struct list *files = &build->command->files;

	for (; argument; argument = argument->next) {
		size_t at = 0;

		while (at < files->count && strcmp(files->items[at], argument->key) != 0)
			at += 2;
		if (at == files->count) {
			list_add(files, argument->key);
			list_add(files, "");
		}

		char *before = files->items[at + 1],
		     *more = expand(build, argument->value, request);

		files->items[at + 1] = xasprintf("%s%s", before, more);
		free(before);
		free(more);
	}
}

static void act_links(void *context, const struct argument *argument, json_object *request)
{
	struct build *build = context;

	for (; argument; argument = argument->next) {
		char *target = expand(build, argument->value, request),
		     *slash = strrchr(target, '/');

		list_printf(&build->command->links, "%s/%s", argument->key,
			    slash ? slash + 1 : target);
		list_add_owned(&build->command->links, target);
	}
}

static void act_copy(void *context, const struct argument *argument, json_object *request)
{
	struct build *build = context;

	for (; argument; argument = argument->next) {
		char *name = expand(build, argument->value, request);
		const struct driver_source *source = driver_scripts;

		while (source->name && strcmp(source->name, name) != 0)
			source++;
		if (source->name) {
			list_add(&build->command->files, name);
			list_add(&build->command->files, (const char *)source->text);
		} else if (!build->refusal) {
			build->refusal = xasprintf(
				"errand has no file '%s' to copy; see errand-driver(5)", name);
		}
		free(name);
	}
}

static void act_refuse(void *context, const struct argument *argument, json_object *request)
{
	struct build *build = context;

	if (!build->refusal)
		build->refusal = expand(build, argument->value, request);
}

static const struct verb verbs[] = {
	{ "args", act_args, OPERAND_LIST, { 0 } },
	{ "append", act_append, OPERAND_TEXT, { 0 } },
	{ "env", act_env, OPERAND_MAP, { 0 } },
	{ "files", act_files, OPERAND_FILES, { 0 } },
	{ "links", act_links, OPERAND_FILES, { 0 } },
	{ "copy", act_copy, OPERAND_LIST, { 0 } },
	{ "refuse", act_refuse, OPERAND_TEXT, { 0 } },
};

static const char *const variables[] = {
	"access",	 "model",    "session",	  "system",  "schema",
	"schema_type",	 "max_cost", "directory", "scratch", "tools",
	"withheld",	 "may",	     "narrowed",  "item",    "schema_anthropic",
	"schema_openai", "commands", "mcp_tools", "effort",  "title",
	"extra_args",	 "env",	     "add_dirs",  "network", "remote",
	"shell",	 "paths",    "found",	  "path",    "data",
	"own",		 "text",     "error",	  "ask",     "askable",
};

const struct grammar command_grammar = { verbs,
					 COUNT_OF(verbs),
					 { variables, COUNT_OF(variables) } };

static void add_texts(struct list *list, json_object *array)
{
	for (size_t i = 0; i < json_object_array_length(array); i++)
		list_add(list, json_object_get_string(json_object_array_get_idx(array, i)));
}

static void list_granted(const struct build *build, json_object *subject)
{
	struct json_object_iter tool;

	json_object_object_foreachC(json_get(subject, "may"), tool)
	{
		list_add(&build->command->granted, tool.key);
	}
	if (build->passed & PASSED_COMMANDS)
		add_texts(&build->command->granted, json_get(subject, "commands"));
	if (build->passed & PASSED_MCP_TOOLS)
		add_texts(&build->command->granted, json_get(subject, "mcp_tools"));
}

/* Refuses a limit that the driver's rules never look at, since they cannot be enforcing it. */
static int check_limits(const struct driver *driver, const struct driver_request *request)
{
	const struct rule *rules = driver->command;
	const struct protocol_settings *protocol =
		request->ask ? &driver->ask : &driver->traits.protocol;
	enum access access = request->access == ACCESS_UNSET ? ACCESS_EDIT : request->access;
	bool is_acp = protocol->kind == PROTOCOL_ACP;

	if (request->ask && protocol->kind == PROTOCOL_STREAM)
		return error_set("%s has no way to ask; leave out --ask, or use another agent",
				 driver->traits.name);
	if (driver->needs_mode && access != ACCESS_FULL && !protocol->modes[access])
		return error_set(
			"the driver %s names no mode that keeps to --access %s; add one to its 'modes', or give --access full",
			driver->traits.name, access_names[access]);
	if (request->effort && !is_acp && !rule_reads(rules, "effort"))
		return error_set(
			"the driver %s has no rule for --effort; leave it out, or use --arg",
			driver->traits.name);
	if (request->add_dirs.count && !(is_acp && protocol->approves[access]) &&
	    request->access != ACCESS_FULL && !rule_reads(rules, "add_dirs") &&
	    !rule_reads(rules, "paths"))
		return error_set(
			"the driver %s has no rule for --add-dir; leave it out, or use --arg",
			driver->traits.name);
	if (request->network && request->access != ACCESS_FULL && !rule_reads(rules, "network") &&
	    !rule_reads(rules, "shell"))
		return error_set("the driver %s has no rule for --network; leave it out",
				 driver->traits.name);
	if (rule_reads(rules, "tools") || rule_reads(rules, "withheld") || rule_reads(rules, "may"))
		return 0;
	if (request_is_narrowed(request))
		return error_set(
			"the driver %s has no rule to limit tools; add one, or use another --driver",
			driver->traits.name);
	if (request->access == ACCESS_READ && !driver->needs_mode && !rule_reads(rules, "access"))
		return error_set(
			"the driver %s has no rule for --access read; add one, or use another --driver",
			driver->traits.name);
	return 0;
}

int driver_command(const struct driver *driver, const struct driver_request *request,
		   struct driver_command *command)
{
	*command = (struct driver_command){ 0 };
	if (check_limits(driver, request) < 0)
		return -1;

	json_object *subject = request_describe(driver, request);
	struct build build = { .command = command };

	list_add(&command->argv, driver->traits.program);
	rule_run(driver->command, subject, &build);
	if (!rule_reads(driver->command, "extra_args"))
		list_add_view(&command->argv, request->extra_args);
	list_granted(&build, subject);
	command->passed_model = build.passed & PASSED_MODEL;
	command->passed_effort = build.passed & PASSED_EFFORT;
	json_object_put(subject);
	if (build.refusal) {
		error_set("%s", build.refusal);
		free(build.refusal);
		driver_command_free(command);
		return -1;
	}
	if (request->system && *request->system && !(build.passed & PASSED_SYSTEM))
		buffer_printf(&command->preamble, "<instructions>\n%s\n</instructions>\n\n",
			      request->system);
	if (request->schema && !(build.passed & PASSED_SCHEMA))
		buffer_printf(&command->preamble,
			      "Your final reply must be one JSON value, with nothing around it, "
			      "that fits this JSON Schema:\n%s\n\n",
			      request->schema);
	return 0;
}

static const struct verb attach_verbs[] = {
	{ "args", act_args, OPERAND_LIST, { 0 } },
	{ "env", act_env, OPERAND_MAP, { 0 } },
};

static const char *const attach_variables[] = { "session", "model", "directory", "system_file",
						"access",  "found", "data" };

const struct grammar attach_grammar = { attach_verbs,
					COUNT_OF(attach_verbs),
					{ attach_variables, COUNT_OF(attach_variables) } };

int driver_attach(const struct driver *driver, const struct driver_session *session,
		  struct driver_command *command)
{
	*command = (struct driver_command){ 0 };
	if (!driver->attach)
		return error_set(
			"the driver %s has no 'attach' rules; use errand resume, or see errand-driver(5)",
			driver->traits.name);

	json_object *subject = json_new_object();

	json_set_text(subject, "session", session->id);
	json_set_text(subject, "model", session->model);
	json_set_text(subject, "directory", session->directory);
	json_set_text(subject, "access", access_names[session->access]);
	json_set(subject, "found", json_object_get(session->found));
	json_set_text(subject, "system_file", session->system_file);
	list_add(&command->argv, driver->traits.program);
	rule_run(driver->attach, subject, &(struct build){ .command = command });
	json_object_put(subject);
	return 0;
}

void driver_command_free(struct driver_command *command)
{
	list_free(&command->argv);
	list_free(&command->environment);
	list_free(&command->files);
	list_free(&command->links);
	list_free(&command->granted);
	buffer_free(&command->preamble);
}

static void set_uuid(json_object *subject)
{
	char *uuid =
		xasprintf("%08x-%04x-4%03x-8%03x-%04x%08x", arc4random(), arc4random() >> 16,
			  arc4random() >> 20, arc4random() >> 20, arc4random() >> 16, arc4random());

	json_set_text(subject, "uuid", uuid);
	free(uuid);
}

void driver_encode(const struct driver *driver, const char *text, size_t length, bool first,
		   struct buffer *out)
{
	struct buffer safe = { 0 };
	json_object *subject = json_new_object();

	if (length && *text && driver->escape && strchr(driver->escape, *text))
		buffer_add_char(&safe, ' ');
	text_add_utf8(&safe, text, length);
	json_set(subject, "text", json_new_bytes(safe.data, safe.length));
	set_uuid(subject);
	if (first && driver->greeting) {
		template_expand(driver->greeting, subject, out);
		buffer_add_char(out, '\n');
	}
	if (driver->message) {
		template_expand(driver->message, subject, out);
		buffer_add_char(out, '\n');
	} else {
		buffer_add(out, buffer_text(&safe), safe.length);
	}
	json_object_put(subject);
	buffer_free(&safe);
}
