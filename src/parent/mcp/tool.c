#include "parent/mcp/tool.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "config/access.h"
#include "parent/mcp/client.h"

static const struct tool *const tools[] = { &run_tool,	  &wait_tool,	&jobs_tool,
					    &result_tool, &steer_tool,	&interrupt_tool,
					    &cancel_tool, &agents_tool, &logs_tool,
					    &diff_tool,	  &apply_tool,	&retry_tool,
					    &answer_tool };

static const struct {
	const char *schema, *wanted;
} types[] = {
	[PARAMETER_TEXT] = { "string", "a string with no NUL in it" },
	[PARAMETER_FLAG] = { "boolean", "true or false" },
	[PARAMETER_NUMBER] = { "number", "a number" },
	[PARAMETER_ACCESS] = { "string", "read, edit or full" },
	[PARAMETER_JOB] = { "string", "a job's id or name" },
	[PARAMETER_JOBS] = { "array", "an array of jobs' ids or names" },
	[PARAMETER_TEXTS] = { "array", "an array of strings" },
	[PARAMETER_OBJECT] = { "object", "an object" },
};

const struct tool *tool_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (text_equal(tools[i]->name, name))
			return tools[i];
	return NULL;
}

static const struct parameter *parameters_of(const struct tool *tool)
{
	return tool->make_parameters ? tool->make_parameters() : tool->parameters;
}

static json_object *describe_parameter(const struct parameter *parameter)
{
	json_object *schema = json_new_object();

	json_set_text(schema, "type", types[parameter->type].schema);
	json_set_text(schema, "description", parameter->description);
	if (parameter->type == PARAMETER_JOBS || parameter->type == PARAMETER_TEXTS)
		json_set_text(json_set(schema, "items", json_new_object()), "type", "string");
	if (parameter->type == PARAMETER_ACCESS) {
		json_object *names = json_set(schema, "enum", json_new_array());

		for (enum access access = ACCESS_READ; access < ACCESS_COUNT; access++)
			json_append(names, json_new_text(access_names[access]));
	}
	return schema;
}

static json_object *describe_effects(const struct tool *tool)
{
	json_object *hints = json_new_object();

	json_set_bool(hints, "readOnlyHint", tool->read_only);
	json_set_bool(hints, "destructiveHint", !tool->read_only && !tool->harmless);
	json_set_bool(hints, "idempotentHint", tool->read_only || tool->idempotent);
	json_set_bool(hints, "openWorldHint", !tool->local);
	return hints;
}

static json_object *describe(const struct tool *tool)
{
	json_object *entry = json_new_object(), *schema = json_new_object();
	json_object *properties = json_new_object();
	struct list required = { 0 };

	for (const struct parameter *each = parameters_of(tool); each->name; each++) {
		json_set(properties, each->name, describe_parameter(each));
		if (each->required)
			list_add(&required, each->name);
	}
	json_set_text(schema, "type", "object");
	json_set(schema, "properties", properties);
	if (required.count)
		json_set_list(schema, "required", list_view(&required));
	json_set_bool(schema, "additionalProperties", false);
	json_set_text(entry, "name", tool->name);
	json_set_text(entry, "description", tool->description);
	json_set(entry, "inputSchema", schema);
	json_set(entry, "annotations", describe_effects(tool));
	list_free(&required);
	return entry;
}

json_object *tool_list(void)
{
	json_object *result = json_new_object(),
		    *array = json_set(result, "tools", json_new_array());

	for (size_t i = 0; i < COUNT_OF(tools); i++)
		json_append(array, describe(tools[i]));
	return result;
}

/* A model that reads "job 3.2" may well write it as a number, whose digits json-c keeps. */
static bool is_word(json_object *value)
{
	return jsonrpc_is_text(value) || json_object_is_type(value, json_type_int) ||
	       json_object_is_type(value, json_type_double);
}

static bool fits(enum parameter_type type, json_object *value)
{
	switch (type) {
	case PARAMETER_TEXT:
	case PARAMETER_ACCESS:
		return jsonrpc_is_text(value);
	case PARAMETER_FLAG:
		return json_object_is_type(value, json_type_boolean);
	case PARAMETER_NUMBER:
	case PARAMETER_JOB:
		return is_word(value);
	case PARAMETER_OBJECT:
		return json_object_is_type(value, json_type_object);
	case PARAMETER_JOBS:
	case PARAMETER_TEXTS:
		break;
	}
	if (!json_object_is_type(value, json_type_array))
		return false;
	for (size_t i = 0; i < json_object_array_length(value); i++)
		if (!is_word(json_object_array_get_idx(value, i)))
			return false;
	return true;
}

static int check_known(const struct tool *tool, const char *name)
{
	struct list known = { 0 };
	int status = 0;

	if (text_equal(name, CLIENT_CONVERSATION))
		return 0;
	for (const struct parameter *each = parameters_of(tool); each->name; each++)
		list_add(&known, each->name);
	if (!list_has(&known, name)) {
		char *all = list_join(&known, ", ");

		status = error_set("%s has no argument '%.100s'; it takes %s", tool->name, name,
				   all);
		free(all);
	}
	list_free(&known);
	return status;
}

int tool_check(const struct tool *tool, json_object *arguments)
{
	json_object_iter given;

	if (arguments) {
		json_object_object_foreachC(arguments, given)
		{
			if (check_known(tool, given.key) < 0)
				return -1;
		}
	}
	for (const struct parameter *each = parameters_of(tool); each->name; each++) {
		json_object *value = json_get(arguments, each->name);

		if (value && !fits(each->type, value))
			return error_set("'%s' is of the wrong type; give %s", each->name,
					 types[each->type].wanted);
		if (each->required && !tool_text(arguments, each->name))
			return error_set("'%s' is missing or empty; %s needs it", each->name,
					 tool->name);
	}
	return 0;
}

const char *tool_text(json_object *arguments, const char *name)
{
	const char *text = json_object_get_string(json_get(arguments, name));

	return text && *text ? text : NULL;
}

bool tool_flag(json_object *arguments, const char *name)
{
	return json_object_get_boolean(json_get(arguments, name));
}

int tool_size(json_object *arguments, const char *name, int64_t *size)
{
	const char *text = tool_text(arguments, name);

	*size = 0;
	return text && units_parse_size(text, size) < 0 ? error_wrap("%s", name) : 0;
}

void tool_texts(json_object *arguments, const char *name, struct list *texts)
{
	json_object *array = json_get(arguments, name);

	for (size_t i = 0; array && i < json_object_array_length(array); i++)
		list_add(texts, json_object_get_string(json_object_array_get_idx(array, i)));
}
