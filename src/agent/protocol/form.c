#include "agent/protocol/form.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* NULL if the form has none. */
static json_object *fields_of(json_object *request)
{
	json_object *schema = json_get(json_get(request, "params"), "requestedSchema");
	json_object *fields = json_get(schema, "properties");

	return json_object_is_type(fields, json_type_object) && json_object_object_length(fields)
		       ? fields
		       : NULL;
}

static void ask_field(struct protocol *protocol, json_object *request, const char *message,
		      const char *name, json_object *field)
{
	const char *label = json_get_text(field, "description");
	bool is_alone = json_object_object_length(fields_of(request)) == 1;
	json_object *choices = json_get(field, "items") ? json_get(field, "items") : field;

	if (!label)
		label = json_get_text(field, "title");

	char *text = is_alone && !label ? xstrdup(message)
					: xasprintf("%s\n%s", message, label ? label : name);
	struct inquiry *inquiry = protocol_add_question(protocol, request, name, text);

	free(text);
	if (!inquiry)
		return;
	inquiry->may_permit = true;
	inquiry_add_options(inquiry, json_get(choices, "enum"), "const");
	inquiry_add_options(inquiry, json_get(choices, "oneOf"), "const");
	inquiry_add_options(inquiry, json_get(choices, "anyOf"), "const");
	if (text_equal(json_get_text(field, "type"), "boolean"))
		list_split(&inquiry->options, "true false", " ");
}

void form_ask(struct protocol *protocol, json_object *request, const char *tool)
{
	json_object *params = json_get(request, "params"), *fields = fields_of(request);
	const char *message = json_get_text(params, "message"), *url = json_get_text(params, "url");
	json_object_iter field;
	struct inquiry *inquiry;

	if (!message)
		message = tool;
	if (fields) {
		json_object_object_foreachC(fields, field)
		{
			if (!protocol->finished)
				ask_field(protocol, request, message, field.key, field.val);
		}
	} else if ((inquiry = protocol_add_inquiry(protocol, request))) {
		inquiry->tool = xstrdup(tool);
		inquiry->text = url ? xasprintf("%s\n%s", message, url) : xstrdup(message);
		inquiry->input =
			json_object_get(json_get(json_get(params, "_meta"), "tool_params"));
	}
}

/* An answer that does not fit the field's type goes as text, for the agent to refuse. */
static json_object *typed(json_object *field, const char *text)
{
	const char *type = json_get_text(field, "type");
	json_object *value = NULL;

	if (text_equal(type, "array")) {
		struct list items = { 0 };

		value = json_new_array();
		list_split(&items, text, ",");
		for (size_t i = 0; i < items.count; i++)
			json_append(value, json_new_text(items.items[i]));
		list_free(&items);
	} else if (type && strcmp(type, "string") != 0) {
		(void)json_parse(text, strlen(text), &value);
	}
	return value ? value : json_new_text(text);
}

static json_object *new_result(const char *action)
{
	json_object *result = json_new_object();

	json_set_text(result, "action", action);
	return result;
}

json_object *form_result(const struct inquiry *inquiry, const struct inquiry_answer *answer)
{
	if (!answer->allowed)
		return new_result("decline");

	json_object *result = new_result("accept"), *fields = fields_of(inquiry->request);
	json_object *content = json_set(result, "content", json_new_object());
	json_object_iter given;

	json_object_object_foreachC(inquiry->answers, given)
	{
		json_set(content, given.key,
			 typed(json_get(fields, given.key), json_object_get_string(given.val)));
	}
	return result;
}

json_object *form_cancelled(void)
{
	return new_result("cancel");
}
