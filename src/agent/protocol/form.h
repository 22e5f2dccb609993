/*
 * A request to fill in a form, which MCP and ACP call an elicitation. Each field is asked as a
 * question, and a form with no field as a permission.
 */
#ifndef AGENT_PROTOCOL_FORM_H
#define AGENT_PROTOCOL_FORM_H

#include "agent/protocol/type.h"

/* Adds the request's inquiries. `tool` names what asks, if the form has no field. */
void form_ask(struct protocol *protocol, json_object *request, const char *tool);

/* Each returns the result of such a request. */
json_object *form_result(const struct inquiry *inquiry, const struct inquiry_answer *answer);
json_object *form_cancelled(void);

#endif
