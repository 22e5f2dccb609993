/*
 * MCP's requests: the answers that the server gives itself, and which tool a call is for.
 *
 * Revision 2026-07-28 has no handshake: each request names its revision and its client in `_meta`.
 * A request that names no revision belongs to an earlier one, which begins with `initialize`.
 */
#ifndef PARENT_MCP_METHOD_H
#define PARENT_MCP_METHOD_H

#include "parent/mcp/client.h"
#include "parent/mcp/tool.h"

/*
 * For a request or an invalid message, appends the response and returns NULL; or returns the tool
 * that has to be run for it. It does no I/O.
 */
const struct tool *method_answer(struct client *client, const struct message *message,
				 struct buffer *response);

/* Appends the line that must be sent before the response to this request, if there is one. */
void method_acknowledge(const struct message *message, struct buffer *out);

/* The id of the request that this notification cancels, or NULL. */
json_object *method_cancelled(const struct message *message);

#endif
