#include "parent/mcp/message.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define JSONRPC "2.0"

bool message_is_id(json_object *value)
{
	if (!json_object_is_type(value, json_type_int))
		return json_object_is_type(value, json_type_string);

	/* json-c clamps a larger number to these, and the client would not recognize that id. */
	return json_object_get_int64(value) != INT64_MAX &&
	       json_object_get_int64(value) != INT64_MIN;
}

bool message_is_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) &&
	       strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value);
}

const char *message_text(json_object *object, const char *key)
{
	return message_is_text(json_get(object, key)) ? json_get_text(object, key) : NULL;
}

static bool has(json_object *object, const char *key)
{
	return json_object_object_get_ex(object, key, NULL);
}

static struct message invalid(json_object *id, enum rpc_code code, const char *complaint)
{
	return (struct message){ MESSAGE_INVALID, id, .code = code, .complaint = complaint };
}

static struct message classify(json_object *value)
{
	json_object *id = message_is_id(json_get(value, "id")) ? json_get(value, "id") : NULL;
	json_object *params = json_get(value, "params");
	const char *method = message_text(value, "method");

	if (!json_object_is_type(value, json_type_object))
		return invalid(NULL, RPC_INVALID_REQUEST, "a message must be an object");

	/* Even a malformed response gets no answer: two peers could trade errors for ever. */
	if (!has(value, "method") && (has(value, "result") || has(value, "error")))
		return (struct message){ .kind = MESSAGE_RESPONSE, .id = id };
	if (!text_equal(message_text(value, "jsonrpc"), JSONRPC))
		return invalid(id, RPC_INVALID_REQUEST, "jsonrpc must be \"" JSONRPC "\"");
	if (!method)
		return invalid(id, RPC_INVALID_REQUEST, "method must be a string");
	if (!id && has(value, "id"))
		return invalid(NULL, RPC_INVALID_REQUEST,
			       "id must be a string or a 64-bit integer");
	if (params && !json_object_is_type(params, json_type_object)) {
		if (id)
			return invalid(id, RPC_INVALID_PARAMS, "params must be an object");
		params = NULL;
	}

	json_object *meta = json_get(params, "_meta");

	return (struct message){ .kind = id ? MESSAGE_REQUEST : MESSAGE_NOTIFICATION,
				 .id = id,
				 .method = method,
				 .params = params,
				 .meta = meta,
				 .stateless =
					 text_equal(message_text(meta, MCP_META "protocolVersion"),
						    MCP_STATELESS) };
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

/* Takes over `first` and `second`. */
static void add_envelope(struct buffer *out, const char *first_key, json_object *first,
			 const char *second_key, json_object *second)
{
	json_object *envelope = json_new_object();

	json_set_text(envelope, "jsonrpc", JSONRPC);
	json_set(envelope, first_key, first);
	json_set(envelope, second_key, second);
	json_print(out, envelope);
	json_object_put(envelope);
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
	add_envelope(out, "id", json_object_get(id), "result", result);
}

void message_error(struct buffer *out, json_object *id, enum rpc_code code, const char *text,
		   json_object *data)
{
	json_object *error = json_new_object();

	json_set(error, "code", memory_check(json_object_new_int(code)));
	json_set_text(error, "message", text);
	if (data)
		json_set(error, "data", data);
	add_envelope(out, "id", json_object_get(id), "error", error);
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

void message_notification(struct buffer *out, const char *method, json_object *params)
{
	add_envelope(out, "method", json_new_text(method), "params", params);
}

void message_progress(struct buffer *out, json_object *token, int64_t progress, const char *text)
{
	json_object *params = json_new_object();

	json_set(params, "progressToken", json_object_get(token));
	json_set_count(params, "progress", progress);
	json_set_text(params, "message", text);
	message_notification(out, "notifications/progress", params);
}
