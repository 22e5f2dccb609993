/* MCP's requests: the answers that the server gives itself, and which tool a call is for. */
#ifndef PARENT_MCP_METHOD_H
#define PARENT_MCP_METHOD_H

#include "parent/mcp/message.h"
#include "parent/mcp/tool.h"

/*
 * For a request or an invalid message, appends the response and returns NULL; or returns the tool
 * that has to be run for it. It does no I/O.
 */
const struct tool *method_answer(const struct message *message, struct buffer *response);

/* The id of the request that this notification cancels, or NULL. */
json_object *method_cancelled(const struct message *message);

#endif
