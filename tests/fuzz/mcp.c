/* A line from an MCP client, as far as the point at which a tool would run. */
#include "fuzz.h"

#include "parent/mcp/method.h"

static void answer(const struct message *message)
{
	struct client client = { 0 };
	struct buffer response = { 0 };
	const struct tool *tool = method_answer(&client, message, &response);
	json_object *arguments = json_get(message->params, "arguments");

	if (!tool)
		fuzz_require_json(&response);
	else if (!arguments || json_object_is_type(arguments, json_type_object))
		tool_check(tool, arguments);
	client_limits(&client, message);
	buffer_free(&response);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer line = { 0 };
	struct message_line parsed;

	buffer_add(&line, data, size);
	message_parse(&parsed, buffer_text(&line), size);
	for (size_t i = 0; i < parsed.count; i++) {
		if (parsed.messages[i].kind == MESSAGE_NOTIFICATION)
			method_cancelled(&parsed.messages[i]);
		else if (parsed.messages[i].kind != MESSAGE_RESPONSE)
			answer(&parsed.messages[i]);
	}
	message_line_free(&parsed);
	buffer_free(&line);
	return 0;
}
