/* JSON-RPC 2.0 as MCP uses it, one message or batch a line. Nothing here does any I/O. */
#ifndef PARENT_MCP_MESSAGE_H
#define PARENT_MCP_MESSAGE_H

#include "base/json.h"

enum {
	RPC_LINE_LIMIT = 32 * 1024 * 1024,
	RPC_BATCH_LIMIT = 256
};

/* The start of the keys that the protocol reserves in `_meta`. */
#define MCP_META "io.modelcontextprotocol/"

/* The first revision in which every request names its revision and its client. */
#define MCP_STATELESS "2026-07-28"

enum rpc_code {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_METHOD_NOT_FOUND = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_UNSUPPORTED_VERSION = -32022
};

enum message_kind {
	MESSAGE_INVALID,
	MESSAGE_REQUEST,
	MESSAGE_NOTIFICATION,
	MESSAGE_RESPONSE
};

struct message {
	enum message_kind kind;
	json_object *id; /* a string or an integer; NULL if it has no usable one */
	const char *method;
	json_object *params; /* an object, or NULL */
	json_object *meta;   /* their `_meta`, or NULL */
	bool stateless;	     /* it names the revision MCP_STATELESS */

	enum rpc_code code; /* the error with which to answer an invalid message */
	const char *complaint;
};

/* The messages of one line, which point into it. */
struct message_line {
	json_object *root;
	bool batch; /* its responses go back as one array */
	struct message *messages;
	size_t count;
};

/* Takes any bytes. A blank line has no message, and one that cannot be read has an invalid one. */
void message_parse(struct message_line *parsed, const char *line, size_t length);
void message_line_free(struct message_line *parsed);

/* Whether the value can be the id of a request, or a progress token. */
bool message_is_id(json_object *value);

/* Whether the value is a string with no NUL in it. */
bool message_is_text(json_object *value);

/* The object's member if it is such a string, or else NULL. */
const char *message_text(json_object *object, const char *key);

json_object *message_server_info(void);
json_object *message_tool_result(const char *text, bool failed);

/* Each appends one message, with no newline, and takes over `result`, `data` or `params`. */
void message_result(struct buffer *out, json_object *id, bool stateless, json_object *result);
void message_error(struct buffer *out, json_object *id, enum rpc_code code, const char *text,
		   json_object *data);
void message_notification(struct buffer *out, const char *method, json_object *params);
void message_progress(struct buffer *out, json_object *token, int64_t progress, const char *text);

#endif
