/*
 * Claude Code's stream with --permission-prompt-tool=stdio. Among its usual events are control
 * requests, each of which waits for a control response on its stdin.
 */
#include <stdlib.h>

#include "agent/protocol/type.h"
#include "base/text.h"

#define QUESTION_TOOL "AskUserQuestion"

/* Takes over `value`, which becomes the response's member `key`. */
static void respond(struct protocol *protocol, json_object *request, const char *subtype,
		    const char *key, json_object *value)
{
	json_object *message = json_new_object();

	json_set_text(message, "type", "control_response");

	json_object *response = json_set(message, "response", json_new_object());

	json_set_text(response, "subtype", subtype);
	json_set(response, "request_id", json_object_get(json_get(request, "request_id")));
	json_set(response, key, value);
	json_print_line(protocol->setup.to_agent, message);
}

static enum tool_kind kind_of(const struct driver *driver, const char *tool)
{
	static const enum tool_kind kinds[ACCESS_COUNT] = {
		[ACCESS_READ] = TOOL_READS,
		[ACCESS_EDIT] = TOOL_WRITES,
	};

	return text_equal(tool, "Bash") ? TOOL_EXECUTES : kinds[driver_tool_access(driver, tool)];
}

/* The question shows the command or the path if there is one: a description could mislead. */
static void ask_permission(struct protocol *protocol, json_object *request, const char *tool)
{
	static const char *const path_keys[] = { "file_path", "notebook_path", "path" };
	json_object *body = json_get(request, "request"), *input = json_get(body, "input");
	const char *text = json_get_text(input, "command");
	struct inquiry *inquiry = protocol_add_inquiry(protocol, request);

	if (!inquiry)
		return;
	for (size_t i = 0; i < COUNT_OF(path_keys); i++)
		if (json_get_text(input, path_keys[i]))
			list_add(&inquiry->paths, json_get_text(input, path_keys[i]));
	if (!text && inquiry->paths.count)
		text = inquiry->paths.items[0];
	if (!text)
		text = json_get_text(body, "description");
	inquiry->tool = xstrdup(tool);
	inquiry->text = xstrdup(text && *text ? text : tool);
	inquiry->input = json_object_get(input);
	inquiry->kind = kind_of(protocol->setup.driver, tool);
}

static void take_request(struct protocol *protocol, json_object *request)
{
	json_object *body = json_get(request, "request");
	json_object *questions = json_get(json_get(body, "input"), "questions");
	const char *tool = json_get_text(body, "tool_name");

	if (!tool || !text_equal(json_get_text(body, "subtype"), "can_use_tool"))
		respond(protocol, request, "error", "error",
			json_new_text("errand does not offer that"));
	else if (text_equal(tool, QUESTION_TOOL) && json_length(questions))
		protocol_add_questions(protocol, request, questions, "question");
	else
		ask_permission(protocol, request, tool);
}

static void claude_take(struct protocol *protocol, json_object *value, const char *line,
			size_t length)
{
	const char *type = json_get_text(value, "type");

	protocol_output(protocol, line, length);
	if (text_equal(type, "control_request"))
		take_request(protocol, value);
	else if (text_equal(type, "control_cancel_request"))
		protocol_withdraw(protocol, "request_id", json_get(value, "request_id"));
}

static void claude_answer(struct protocol *protocol, const struct inquiry *inquiry,
			  const struct inquiry_answer *answer)
{
	json_object *decision = json_new_object();
	json_object *input = json_get(json_get(inquiry->request, "request"), "input");

	json_set_text(decision, "behavior", answer->allowed ? "allow" : "deny");
	if (!answer->allowed) {
		struct buffer message = { 0 };

		inquiry_describe_refusal(inquiry, answer->text, &message);
		json_set_text(decision, "message", message.data);
		buffer_free(&message);
	} else if (!inquiry->tool) {
		json_set(input, "answers", json_object_get(inquiry->answers));
		json_set(decision, "updatedInput", json_object_get(input));
	}
	respond(protocol, inquiry->request, "success", "response", decision);
}

const struct protocol_type claude_protocol = {
	.size = sizeof(struct protocol),
	.send = protocol_send_line,
	.take = claude_take,
	.answer = claude_answer,
};
