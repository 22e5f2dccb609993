#include "parent/mcp/message.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static struct message invalid(json_object *id, enum rpc_code code, const char *complaint)
{
	return (struct message){ MESSAGE_INVALID, id, .code = code, .complaint = complaint };
}

static struct message classify(json_object *value)
{
	struct jsonrpc_message plain = jsonrpc_classify(value, true);
	json_object *meta = json_get(plain.params, "_meta");
	const char *revision = jsonrpc_text(meta, MCP_META "protocolVersion");

	return (struct message){ .kind = plain.kind,
				 .id = plain.id,
				 .method = plain.method,
				 .params = plain.params,
				 .meta = meta,
				 .stateless = text_equal(revision, MCP_STATELESS),
				 .code = plain.code,
				 .complaint = plain.complaint };
}

static void add(struct message_line *parsed, struct message message)
{
	*APPEND(parsed->messages, parsed->count) = message;
}

static void add_batch(struct message_line *parsed)
{
	size_t count = json_object_array_length(parsed->root);

	parsed->batch = count > 0 && count <= RPC_BATCH_LIMIT;
	if (!parsed->batch)
		add(parsed,
		    invalid(NULL, RPC_INVALID_REQUEST, "a batch must hold from 1 to 256 messages"));
	for (size_t i = 0; i < count && parsed->batch; i++)
		add(parsed, classify(json_object_array_get_idx(parsed->root, i)));
}

static bool is_blank(const char *line, size_t length)
{
	while (length &&
	       (line[length - 1] == ' ' || line[length - 1] == '\t' || line[length - 1] == '\r'))
		length--;
	return length == 0;
}

void message_parse(struct message_line *parsed, const char *line, size_t length)
{
	*parsed = (struct message_line){ 0 };
	if (length > RPC_LINE_LIMIT)
		add(parsed,
		    invalid(NULL, RPC_INVALID_REQUEST,
			    "a line is limited to 32M; put the text in a file and name that"));
	else if (is_blank(line, length))
		return;
	else if (json_parse(line, length, &parsed->root) < 0)
		add(parsed, invalid(NULL, RPC_PARSE_ERROR,
				    "the line is not JSON; send one whole message a line"));
	else if (json_object_is_type(parsed->root, json_type_array))
		add_batch(parsed);
	else
		add(parsed, classify(parsed->root));
}

void message_line_free(struct message_line *parsed)
{
	json_object_put(parsed->root);
	free(parsed->messages);
}

json_object *message_server_info(void)
{
	json_object *info = json_new_object();

	json_set_text(info, "name", PACKAGE_NAME);
	json_set_text(info, "version", PACKAGE_VERSION);
	return info;
}

void message_result(struct buffer *out, json_object *id, bool stateless, json_object *result)
{
	if (stateless) {
		json_object *meta = json_get(result, "_meta");

		json_set_text(result, "resultType", "complete");
		json_set(meta ? meta : json_set(result, "_meta", json_new_object()),
			 MCP_META "serverInfo", message_server_info());
	}
	jsonrpc_result(out, id, result);
}

json_object *message_tool_result(const char *text, bool failed)
{
	json_object *result = json_new_object(), *block = json_new_object();

	json_set_text(block, "type", "text");
	json_set_text(block, "text", text);
	json_append(json_set(result, "content", json_new_array()), block);
	json_set_bool(result, "isError", failed);
	return result;
}

void message_progress(struct buffer *out, json_object *token, int64_t progress, const char *text)
{
	json_object *params = json_new_object();

	json_set(params, "progressToken", json_object_get(token));
	json_set_count(params, "progress", progress);
	json_set_text(params, "message", text);
	jsonrpc_notification(out, "notifications/progress", params);
}
