/* JSON-RPC 2.0 with one message a line, as MCP and ACP use it. Nothing here does any I/O. */
#ifndef BASE_JSONRPC_H
#define BASE_JSONRPC_H

#include "base/json.h"

enum {
	RPC_LINE_LIMIT = 32 * 1024 * 1024
};

enum rpc_code {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_METHOD_NOT_FOUND = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_UNSUPPORTED_VERSION = -32022 /* MCP's own */
};

enum message_kind {
	MESSAGE_INVALID,
	MESSAGE_REQUEST,
	MESSAGE_NOTIFICATION,
	MESSAGE_RESPONSE
};

/* It points into the value that it was read from. */
struct jsonrpc_message {
	enum message_kind kind;
	json_object *id; /* a string or an integer; NULL if it has no usable one */
	const char *method;
	json_object *params; /* an object, or NULL */

	enum rpc_code code; /* the error with which to answer an invalid message */
	const char *complaint;
};

/* Takes any value. Unless `strict` is set, a message may leave out its "jsonrpc" member. */
struct jsonrpc_message jsonrpc_classify(json_object *value, bool strict);

/* Whether the value can be the id of a request. */
bool jsonrpc_is_id(json_object *value);

/* Whether the value is a string with no NUL in it. */
bool jsonrpc_is_text(json_object *value);

/* The object's member if it is such a string, or else NULL. */
const char *jsonrpc_text(json_object *object, const char *key);

/* Each appends one message, with no newline, and takes over `params`, `result` or `data`. */
void jsonrpc_request(struct buffer *out, int64_t id, const char *method, json_object *params);
void jsonrpc_notification(struct buffer *out, const char *method, json_object *params);
void jsonrpc_result(struct buffer *out, json_object *id, json_object *result);
void jsonrpc_error(struct buffer *out, json_object *id, enum rpc_code code, const char *text,
		   json_object *data);

/* Cuts a peer's bytes into lines. A zeroed reader is ready for use. */
struct jsonrpc_reader {
	struct buffer bytes;
	size_t start, searched; /* where the next line begins, and how far it has no newline */
	bool skipping;		/* the rest of a line that is too long */
};

/* Call it only once jsonrpc_reader_next() has returned false. */
void jsonrpc_reader_add(struct jsonrpc_reader *reader, const char *bytes, size_t length);

/*
 * Gives the next line if it is all there; its newline follows it in memory. A line that is longer
 * than RPC_LINE_LIMIT is given as soon as that is known, and the rest of it is dropped.
 */
bool jsonrpc_reader_next(struct jsonrpc_reader *reader, const char **line, size_t *length);
void jsonrpc_reader_free(struct jsonrpc_reader *reader);

#endif
