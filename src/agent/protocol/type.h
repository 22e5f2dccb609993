/* What each protocol implements, and what they all may call. */
#ifndef AGENT_PROTOCOL_TYPE_H
#define AGENT_PROTOCOL_TYPE_H

#include "agent/protocol/protocol.h"

/* The functions are those of protocol.h. `send` and `receive` are required. */
struct protocol_type {
	size_t size; /* of its own struct, which starts with a struct protocol and is zeroed */
	bool two_way;
	void (*send)(struct protocol *protocol, const char *text, size_t length, bool first);
	void (*receive)(struct protocol *protocol, const char *bytes, size_t length);
	void (*answer)(struct protocol *protocol, const struct permission *permission,
		       const struct permission_answer *answer);
	bool (*cancel)(struct protocol *protocol);
	char *(*explain)(const struct protocol *protocol);
	void (*release)(struct protocol *protocol);
};

extern const struct protocol_type acp_protocol;

/* Returns what setup.on_output does. */
bool protocol_output(struct protocol *protocol, const char *bytes, size_t length);

/*
 * A note is a line of errand's own among the agent's output: {"errand": KIND, ...}. It says what
 * only the protocol knows, so that the stored output can be read again without the conversation.
 */
json_object *protocol_new_note(const char *kind);

/* Takes over the note. */
void protocol_note(struct protocol *protocol, json_object *note);

/* Ends the turn with a note of kind "end", which it takes over. */
void protocol_end(struct protocol *protocol, json_object *note);

/* Ends the turn with an error of errand's own wording. `fault` is a class, as a driver names it. */
void protocol_fail(struct protocol *protocol, const char *fault, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Adds to `permissions`. Ends the turn, and returns NULL, if too many wait already. */
struct permission *protocol_add_permission(struct protocol *protocol, json_object *request);

#endif
