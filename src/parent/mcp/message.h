/* JSON-RPC 2.0 as MCP uses it, one message or batch a line. Nothing here does any I/O. */
#ifndef PARENT_MCP_MESSAGE_H
#define PARENT_MCP_MESSAGE_H

#include "base/jsonrpc.h"

enum {
	RPC_BATCH_LIMIT = 256
};

/* The start of the keys that the protocol reserves in `_meta`. */
#define MCP_META "io.modelcontextprotocol/"

/* The first revision in which every request names its revision and its client. */
#define MCP_STATELESS "2026-07-28"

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

json_object *message_server_info(void);
json_object *message_tool_result(const char *text, bool failed);

/* Each appends one message, with no newline, and takes over any `result`. */
void message_result(struct buffer *out, json_object *id, bool stateless, json_object *result);
void message_progress(struct buffer *out, json_object *token, int64_t progress, const char *text);

#endif
