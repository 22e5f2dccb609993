#include "base/jsonrpc.h"

#include <string.h>

#include "base/text.h"

#define VERSION_NAME "2.0"

bool jsonrpc_is_id(json_object *value)
{
	if (!json_object_is_type(value, json_type_int))
		return json_object_is_type(value, json_type_string);

	/* json-c clamps a larger number to these, and the peer would not recognize that id. */
	return json_object_get_int64(value) != INT64_MAX &&
	       json_object_get_int64(value) != INT64_MIN;
}

bool jsonrpc_is_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) &&
	       strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value);
}

const char *jsonrpc_text(json_object *object, const char *key)
{
	return jsonrpc_is_text(json_get(object, key)) ? json_get_text(object, key) : NULL;
}

static bool has(json_object *object, const char *key)
{
	return json_object_object_get_ex(object, key, NULL);
}

static struct jsonrpc_message invalid(json_object *id, enum rpc_code code, const char *complaint)
{
	return (struct jsonrpc_message){ MESSAGE_INVALID, id, .code = code,
					 .complaint = complaint };
}

struct jsonrpc_message jsonrpc_classify(json_object *value, bool strict)
{
	json_object *id = jsonrpc_is_id(json_get(value, "id")) ? json_get(value, "id") : NULL;
	json_object *params = json_get(value, "params");
	const char *method = jsonrpc_text(value, "method");

	if (!json_object_is_type(value, json_type_object))
		return invalid(NULL, RPC_INVALID_REQUEST, "a message must be an object");

	/* Even a malformed response gets no answer: two peers could trade errors for ever. */
	if (!has(value, "method") && (has(value, "result") || has(value, "error")))
		return (struct jsonrpc_message){ .kind = MESSAGE_RESPONSE, .id = id };
	if (strict && !text_equal(jsonrpc_text(value, "jsonrpc"), VERSION_NAME))
		return invalid(id, RPC_INVALID_REQUEST, "jsonrpc must be \"" VERSION_NAME "\"");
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
	return (struct jsonrpc_message){ .kind = id ? MESSAGE_REQUEST : MESSAGE_NOTIFICATION,
					 .id = id,
					 .method = method,
					 .params = params };
}

/* Starts a message with its first member, and takes over `value`. */
static json_object *new_message(const char *key, json_object *value)
{
	json_object *message = json_new_object();

	json_set_text(message, "jsonrpc", VERSION_NAME);
	json_set(message, key, value);
	return message;
}

/* Adds the last member, and takes over `message` and `value`. */
static void add_message(struct buffer *out, json_object *message, const char *key,
			json_object *value)
{
	json_set(message, key, value);
	json_print(out, message);
	json_object_put(message);
}

void jsonrpc_request(struct buffer *out, int64_t id, const char *method, json_object *params)
{
	json_object *message = new_message("id", memory_check(json_object_new_int64(id)));

	json_set_text(message, "method", method);
	add_message(out, message, "params", params);
}

void jsonrpc_notification(struct buffer *out, const char *method, json_object *params)
{
	add_message(out, new_message("method", json_new_text(method)), "params", params);
}

void jsonrpc_result(struct buffer *out, json_object *id, json_object *result)
{
	add_message(out, new_message("id", json_object_get(id)), "result", result);
}

void jsonrpc_error(struct buffer *out, json_object *id, enum rpc_code code, const char *text,
		   json_object *data)
{
	json_object *error = json_new_object();

	json_set(error, "code", memory_check(json_object_new_int(code)));
	json_set_text(error, "message", text);
	if (data)
		json_set(error, "data", data);
	add_message(out, new_message("id", json_object_get(id)), "error", error);
}

void jsonrpc_reader_add(struct jsonrpc_reader *reader, const char *bytes, size_t length)
{
	if (reader->start)
		buffer_consume(&reader->bytes, reader->start);
	reader->searched -= reader->start;
	reader->start = 0;
	buffer_add(&reader->bytes, bytes, length);
}

bool jsonrpc_reader_next(struct jsonrpc_reader *reader, const char **line, size_t *length)
{
	const char *bytes = reader->bytes.data;

	while (reader->searched < reader->bytes.length) {
		const char *newline = memchr(bytes + reader->searched, '\n',
					     reader->bytes.length - reader->searched);
		size_t start = reader->start;
		size_t end = newline ? (size_t)(newline - bytes) : reader->bytes.length;
		bool skipped = reader->skipping;

		reader->searched = end + (newline != NULL);
		if (!newline && !skipped && end - start <= RPC_LINE_LIMIT)
			break;
		reader->start = reader->searched;
		reader->skipping = !newline;
		if (!skipped) {
			*line = bytes + start;
			*length = end - start;
			return true;
		}
	}
	return false;
}

void jsonrpc_reader_free(struct jsonrpc_reader *reader)
{
	buffer_free(&reader->bytes);
	*reader = (struct jsonrpc_reader){ 0 };
}
