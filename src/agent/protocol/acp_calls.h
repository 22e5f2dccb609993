/*
 * An ACP agent's tool calls. The agent describes each in patches, and the first may have neither
 * its arguments nor its name. The patches are joined here, and become notes: tool_start and
 * tool_end.
 */
#ifndef AGENT_PROTOCOL_ACP_CALLS_H
#define AGENT_PROTOCOL_ACP_CALLS_H

#include "agent/protocol/type.h"

struct acp_call;

/* A zeroed one is empty. */
struct acp_calls {
	struct acp_call *open;
	size_t count;
	struct list ended; /* the ids of the last few, whose late patches start nothing */
};

/* Takes the `update` of a tool_call or a tool_call_update. */
void acp_calls_update(struct acp_calls *calls, struct protocol *protocol, json_object *patch);

/* Fills in an inquiry from the `toolCall` of its request, and from what was known before. */
void acp_calls_describe(struct acp_calls *calls, struct protocol *protocol, json_object *patch,
			struct inquiry *inquiry);

void acp_calls_free(struct acp_calls *calls);

#endif
