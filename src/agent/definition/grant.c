#include "agent/definition/grant.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/cli/agent_cli.h"
#include "agent/definition/claude_files.h"
#include "agent/definition/tool_names.h"
#include "base/error.h"
#include "base/text.h"

/* How models are named, and the CLIs that take each kind. The first row that fits counts. */
static const struct model_kind {
	const char *pattern; /* for fnmatch(), with its extensions */
	const char *drivers[3];
} model_kinds[] = {
	{ "* *", { NULL } }, /* Copilot's, such as "Claude Sonnet 4.5" */
	{ "@(@*|pi/*)", { "omp" } },
	{ "@(sonnet|opus|haiku|fable|opusplan)?([[]1m])", { "claude", "pi", "omp" } },
	{ "claude-*", { "claude", "pi", "omp" } },
	{ "@(gpt-|codex-|o[1-9])!(*/*)", { "codex", "pi", "omp" } },
	{ "gemini-*", { "gemini", "pi", "omp" } },
};

const char *grant_driver(const struct definition *definition, const char *setting)
{
	if (definition->driver)
		return definition->driver;
	if (setting)
		return setting;
	if (!definition->folder_driver)
		error_set("%s does not say which CLI runs it; give --driver, or set [agent] driver",
			  definition->path);
	return definition->folder_driver;
}

/*
 * A file that names its driver is believed. Otherwise a model belongs to the CLI in whose folder
 * the file lies, unless its name shows that the file was copied from another CLI.
 */
static bool takes_model(const struct definition *definition, const char *driver, const char *model)
{
	if (definition->driver)
		return text_equal(definition->driver, driver);
	if (definition->folder_driver && !text_equal(definition->folder_driver, driver))
		return false;
	for (size_t i = 0; i < COUNT_OF(model_kinds) && agent_cli_find(driver); i++) {
		const struct model_kind *kind = &model_kinds[i];

		if (fnmatch(kind->pattern, model, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
			return text_find(kind->drivers, COUNT_OF(kind->drivers), driver) >= 0;
	}
	return true;
}

/* Turns a name from Copilot's menu, "GPT-5 Mini (copilot)", into its CLI's, gpt-5-mini. */
static char *copilot_model_id(const char *model)
{
	size_t length = strcspn(model, "(");

	while (length > 1 && model[length - 1] == ' ')
		length--;

	char *id = xstrndup(model, length ? length : strlen(model));

	for (char *at = id; *at; at++)
		*at = (char)(*at == ' ' ? '-' : tolower((unsigned char)*at));
	return id;
}

void grant_models(const struct definition *definition, const char *driver, struct list *models)
{
	for (size_t i = 0; i < definition->models.count; i++) {
		const char *model = definition->models.items[i];

		if (!takes_model(definition, driver, model))
			continue;
		list_add_owned(models, text_equal(driver, "copilot") && !definition->driver
					       ? copilot_model_id(model)
					       : xstrdup(model));
	}
}

void grant_tools(const struct definition *definition, struct list *tools)
{
	if (!definition->narrowed)
		return;
	list_add_all(tools, &definition->tools);
	list_add_all(tools, &definition->partial_tools);
	for (size_t i = 0; i < definition->servers.count; i++)
		list_printf(tools, TOOL_MCP_PREFIX "%s", definition->servers.items[i]);
}

/* Names are compared in lower case. This gives them back the case that the file has. */
static void respell(const struct definition *definition, struct list *names)
{
	const struct list *spellings = &definition->tool_spellings;

	for (size_t i = 0; i < names->count; i++)
		for (size_t j = 0; j < spellings->count; j++)
			if (strcasecmp(names->items[i], spellings->items[j]) == 0)
				memcpy(names->items[i], spellings->items[j],
				       strlen(names->items[i]));
}

/* Adds the note "AGENT will not get WHAT NAMES; WHY" if there are any names, and empties them. */
static void note(struct shortfall *shortfall, const struct definition *definition, const char *what,
		 struct list *names, const char *why)
{
	struct buffer line = { 0 };

	if (!names->count)
		return;
	respell(definition, names);
	buffer_printf(&line, "%s will not get %s", definition->name, what);
	for (size_t i = 0; i < names->count; i++)
		buffer_printf(&line, "%s%s", i ? ", " : "", names->items[i]);
	buffer_printf(&line, "; %s", why);
	list_add_owned(&shortfall->notes, text_clean(buffer_text(&line)));
	list_add_all(&shortfall->names, names);
	list_free(names);
	buffer_free(&line);
}

/* The tools that the driver gives at that access. A request that it refuses gets none. */
static struct list granted_at(const struct driver *driver, struct driver_request request,
			      enum access access)
{
	struct driver_command command;
	struct list granted = { 0 };

	request.access = access;
	request.system = request.schema = NULL;
	if (driver_command(driver, &request, &command) == 0)
		list_add_all(&granted, &command.granted);
	driver_command_free(&command);
	return granted;
}

static bool covers_any(const char *name, const struct list *tools)
{
	for (size_t i = 0; i < tools->count; i++)
		if (text_equal(name, tools->items[i]) || tool_name_covers(name, tools->items[i]))
			return true;
	return false;
}

/* Moves the names in `from` that pass the test to `to`. */
static void move_if(struct list *from, struct list *to,
		    bool (*test)(const char *name, const struct list *tools),
		    const struct list *tools)
{
	struct list kept = { 0 };

	for (size_t i = 0; i < from->count; i++)
		list_add(test(from->items[i], tools) ? to : &kept, from->items[i]);
	list_free(from);
	*from = kept;
}

static bool is_partial(const char *name, const struct list *unused)
{
	(void)unused;
	return strchr(name, '(') != NULL;
}

static bool is_mcp(const char *name, const struct list *unused)
{
	(void)unused;
	return text_after(name, "mcp_") != NULL;
}

/* Notes the tools that a higher access would give. Those that none would stay in `missing`. */
static void note_access(struct shortfall *shortfall, const struct definition *definition,
			const struct driver *driver, const struct driver_request *request,
			struct list *missing)
{
	for (enum access access = request->access; access <= ACCESS_FULL && missing->count;
	     access++) {
		struct list granted = granted_at(driver, *request, access), found = { 0 };
		bool capped = definition->access != ACCESS_UNSET && definition->access < access;
		char *why = xasprintf(capped ? "that needs %s access, and the file asks for less"
					     : "give --access %s",
				      access_names[access]);

		move_if(missing, &found, covers_any, &granted);
		if (access != request->access)
			note(shortfall, definition, "", &found, why);
		free(why);
		list_free(&found);
		list_free(&granted);
	}
}

static bool is_refused(const struct driver *driver, const struct driver_request *request)
{
	struct driver_command command;
	int status = driver_command(driver, request, &command);

	driver_command_free(&command);
	return status < 0;
}

/* Takes out of `tools`, and notes, those of MCP servers that claude does not have. */
static void note_absent_servers(struct shortfall *shortfall, const struct definition *definition,
				const char *directory, struct list *tools)
{
	struct list kept = { 0 }, absent = { 0 };

	for (size_t i = 0; i < tools->count; i++) {
		const char *tool = tools->items[i];
		bool there =
			!text_after(tool, TOOL_MCP_PREFIX) || claude_has_server(directory, tool);

		list_add(there ? &kept : &absent, tool);
	}
	note(shortfall, definition, "", &absent,
	     "claude has no such MCP server: see claude mcp add");
	list_free(tools);
	*tools = kept;
}

static void note_tools(struct shortfall *shortfall, const struct definition *definition,
		       const struct driver *driver, const struct driver_request *request)
{
	const char *cli = driver_traits(driver)->name;
	struct list missing = { 0 }, some = { 0 };
	struct arena arena = { 0 };

	grant_tools(definition, &missing);
	move_if(&missing, &some, covers_any, &definition->denied_tools);
	list_free(&some);
	if (text_equal(cli, claude_cli.name)) {
		note_absent_servers(shortfall, definition, request->directory, &missing);
		for (size_t i = 0; i < definition->servers.count && !definition->narrowed; i++)
			list_printf(&some, TOOL_MCP_PREFIX "%s", definition->servers.items[i]);
		note_absent_servers(shortfall, definition, request->directory, &some);
		list_free(&some);
	}
	note_access(shortfall, definition, driver, request, &missing);
	move_if(&missing, &some, is_partial, NULL);
	note(shortfall, definition, "", &some,
	     arena_printf(
		     &arena,
		     "errand cannot hold that tool of %s to a pattern: name the whole tool in the file",
		     cli));
	move_if(&missing, &some, is_mcp, NULL);
	note(shortfall, definition, "", &some,
	     arena_printf(
		     &arena,
		     "errand cannot pick out MCP tools for %s: remove the file's list of tools, and give --access full",
		     cli));
	note(shortfall, definition, "", &missing,
	     arena_printf(&arena, "errand knows no such tool for %s", cli));
	arena_free(&arena);
}

void grant_shortfall(const struct definition *definition, const struct driver *driver,
		     const struct driver_request *request, bool own_models,
		     struct shortfall *shortfall)
{
	const char *cli = driver ? driver_traits(driver)->name : "the CLI";
	struct driver_request plain = *request;
	struct list names = { 0 };
	struct arena arena = { 0 };

	*shortfall = (struct shortfall){ 0 };
	plain.effort = NULL;
	if (driver && is_refused(driver, &plain)) {
		list_add(&names, "a run");
		note(shortfall, definition, "", &names, error_message());
	} else if (driver) {
		note_tools(shortfall, definition, driver, &plain);
		if (request->effort && text_equal(request->effort, definition->effort) &&
		    is_refused(driver, request))
			list_printf(&names, "effort %s", request->effort);
		note(shortfall, definition, "", &names,
		     arena_printf(&arena, "%s has no such level", cli));
	}
	if (definition->access > request->access)
		list_printf(&names, "%s access", access_names[definition->access]);
	note(shortfall, definition, "", &names, "a file can only lower the access: give --access");
	if (!definition->narrowed && request->access != ACCESS_FULL)
		list_add_all(&names, &definition->servers);
	note(shortfall, definition, "the MCP server ", &names, "give --access full");
	list_add_all(&names, &definition->own_servers);
	note(shortfall, definition, "the MCP server ", &names,
	     arena_printf(
		     &arena,
		     "errand starts none that a definition describes: add it to %s's own settings",
		     cli));
	for (size_t i = 0; i < definition->models.count && driver && !own_models; i++)
		if (!takes_model(definition, cli, definition->models.items[i]))
			list_add(&names, definition->models.items[i]);
	note(shortfall, definition, "the model ", &names,
	     arena_printf(&arena, "that is another CLI's: give -m, or put 'driver: %s' in the file",
			  cli));
	list_add_all(&names, &definition->unused_keys);
	note(shortfall, definition, "its ", &names,
	     "errand-agent(5) lists the keys that take effect");
	arena_free(&arena);
}

void shortfall_free(struct shortfall *shortfall)
{
	list_free(&shortfall->names);
	list_free(&shortfall->notes);
}
