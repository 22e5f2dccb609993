#include "agent/driver/request.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/definition/tool_names.h"
#include "agent/schema/provider.h"
#include "base/text.h"
#include "base/units.h"

/* The names may be globs. */
static bool any_matches(const struct list_view *names, const char *tool)
{
	for (size_t i = 0; names && i < names->count; i++)
		if (fnmatch(names->items[i], tool, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

static bool names_tool(const struct list_view *names, const char *common)
{
	for (size_t i = 0; names && i < names->count; i++)
		if (tool_name_covers(names->items[i], common))
			return true;
	return false;
}

static bool is_own_name(const struct driver *driver, const char *name)
{
	for (size_t i = 0; i < driver->tool_count; i++)
		if (strcasecmp(driver->tools[i].own, name) == 0 &&
		    strcmp(driver->tools[i].common, name) != 0)
			return true;
	return false;
}

/* A denial also matches the CLI's own name for a tool, and then stands for only that tool. */
static bool is_denied(const struct driver *driver, const struct driver_tool *tool,
		      const struct list_view *denied)
{
	for (size_t i = 0; denied && i < denied->count; i++)
		if (!is_own_name(driver, denied->items[i]) &&
		    tool_name_covers(denied->items[i], tool->common))
			return true;
	return any_matches(denied, tool->own);
}

bool request_is_narrowed(const struct driver_request *request)
{
	return request->tools || (request->denied_tools && request->denied_tools->count);
}

/* A driver whose rules use $shell has no other way to confine commands. */
static bool lacks_shell(const struct driver *driver, const struct driver_request *request)
{
	return request->access != ACCESS_FULL && !request->shell &&
	       rule_reads(driver->command, "shell");
}

bool driver_needs_shell(const struct driver *driver, const struct driver_request *request)
{
	bool wanted = !request->tools || names_tool(request->tools, "bash");

	for (size_t i = 0; request->tools && i < request->tools->count; i++)
		wanted |= text_after(request->tools->items[i], TOOL_COMMAND_PREFIX) &&
			  rule_reads(driver->command, "commands");
	return wanted && !names_tool(request->denied_tools, "bash") && lacks_shell(driver, request);
}

/* With --ask, a job that may only read keeps its editing tools, if the driver has it ask first. */
static bool is_askable(const struct driver *driver, const struct driver_request *request,
		       const struct driver_tool *tool)
{
	return request->ask && tool->access == ACCESS_EDIT &&
	       rule_reads(driver->command, "askable");
}

static void describe_tools(const struct driver *driver, const struct driver_request *request,
			   enum access access, json_object *subject)
{
	struct list granted = { 0 }, denied = { 0 }, offered = { 0 };
	struct list tools = { 0 }, withheld = { 0 }, askable = { 0 };
	json_object *may = json_set(subject, "may", json_new_object());

	for (size_t i = 0; i < driver->tool_count; i++) {
		const struct driver_tool *tool = &driver->tools[i];
		bool wanted = !request->tools || names_tool(request->tools, tool->common);

		if (is_denied(driver, tool, request->denied_tools) ||
		    (strcmp(tool->common, "bash") == 0 && lacks_shell(driver, request))) {
			list_add(&denied, tool->own);
		} else if (wanted && tool->access <= access) {
			list_add(&granted, tool->own);
			json_set_bool(may, tool->common, true);
		} else if (wanted && is_askable(driver, request, tool)) {
			list_add(&offered, tool->own);
		}
	}
	for (size_t i = 0; i < driver->tool_count; i++) {
		const char *own = driver->tools[i].own;

		if (list_has(&denied, own))
			list_add_once(&withheld, own);
		else if (list_has(&granted, own))
			list_add_once(&tools, own);
		else
			list_add_once(list_has(&offered, own) ? &askable : &withheld, own);
	}
	json_set_list(subject, "tools", list_view(&tools));
	json_set_list(subject, "withheld", list_view(&withheld));
	json_set_list(subject, "askable", list_view(&askable));
	json_set_bool(subject, "narrowed", request_is_narrowed(request));
	list_free(&granted);
	list_free(&denied);
	list_free(&offered);
	list_free(&askable);
	list_free(&tools);
	list_free(&withheld);
}

/*
 * A definition may allow a part of the shell, as in bash(make test:*), and tools of MCP servers.
 * Either is left out if a denial might cover it.
 */
static void describe_partial_tools(const struct driver *driver,
				   const struct driver_request *request, json_object *subject)
{
	json_object *commands = json_set(subject, "commands", json_new_array());
	json_object *mcp_tools = json_set(subject, "mcp_tools", json_new_array());
	const struct list_view *denied = request->denied_tools;
	bool no_mcp = false;

	for (size_t i = 0; denied && i < denied->count; i++)
		no_mcp |= text_after(denied->items[i], "mcp") || *denied->items[i] == '*';
	for (size_t i = 0; request->tools && i < request->tools->count; i++) {
		const char *name = request->tools->items[i];

		if (text_after(name, TOOL_COMMAND_PREFIX) && !names_tool(denied, "bash") &&
		    !lacks_shell(driver, request))
			json_append(commands, json_new_text(name));
		else if (text_after(name, TOOL_MCP_PREFIX) && !no_mcp)
			json_append(mcp_tools, json_new_text(name));
	}
}

static void describe_surroundings(const struct driver_request *request, json_object *subject)
{
	json_object *variables = json_set(subject, "env", json_new_object());

	for (size_t i = 0; i < request->environment.count; i++) {
		char *value = xstrdup(request->environment.items[i]), *name = strsep(&value, "=");

		json_set_text(variables, name, value);
		free(name);
	}
	json_set_list(subject, "add_dirs", request->add_dirs);
	json_set_bool(subject, "ask", request->ask);
	json_set_bool(subject, "network", request->network);
	json_set_bool(subject, "remote", request->remote);
	json_set_text(subject, "shell", request->shell);
	json_set(subject, "paths", json_object_get(request->paths));
	json_set(subject, "found", json_object_get(request->found));
}

/* Takes over `form`, which may be NULL. */
static void set_schema_form(json_object *subject, const char *variable, char *form)
{
	json_set_text(subject, variable, form);
	free(form);
}

json_object *request_describe(const struct driver *driver, const struct driver_request *request)
{
	enum access access = request->access == ACCESS_UNSET ? ACCESS_EDIT : request->access;
	json_object *subject = json_new_object(), *schema;

	json_set_text(subject, "access", access_names[access]);
	json_set_text(subject, "model", request->model);
	json_set_text(subject, "effort", request->effort);
	json_set_text(subject, "title", request->title);
	json_set_list(subject, "extra_args", request->extra_args);
	json_set_text(subject, "session", request->session);
	json_set_text(subject, "system", request->system);
	json_set_text(subject, "schema", request->schema);
	json_set_text(subject, "directory", request->directory);
	json_set_text(subject, "scratch", request->scratch);
	if (request->schema && json_parse(request->schema, strlen(request->schema), &schema) == 0) {
		json_set_text(subject, "schema_type", json_get_text(schema, "type"));
		json_object_put(schema);
		set_schema_form(subject, "schema_anthropic", schema_for_anthropic(request->schema));
		set_schema_form(subject, "schema_openai", schema_for_openai(request->schema));
	}
	if (request->max_cost > 0) {
		char *dollars = xasprintf("%" PRId64 ".%09" PRId64, request->max_cost / DOLLAR,
					  request->max_cost % DOLLAR);

		json_set_text(subject, "max_cost", dollars);
		free(dollars);
	}
	describe_tools(driver, request, access, subject);
	describe_partial_tools(driver, request, subject);
	describe_surroundings(request, subject);
	return subject;
}
