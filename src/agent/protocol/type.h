/* What each protocol implements, and what they all may call. */
#ifndef AGENT_PROTOCOL_TYPE_H
#define AGENT_PROTOCOL_TYPE_H

#include "agent/protocol/protocol.h"

/* Most of the functions are those of protocol.h. Only `send` is required. */
struct protocol_type {
	size_t size; /* of its own struct, which starts with a struct protocol and is zeroed */
	void (*send)(struct protocol *protocol, const char *text, size_t length, bool first);

	/*
	 * Takes a line that holds a JSON object; `length` includes its newline. A protocol without
	 * this function is one-way, and the CLI's stdout goes to its driver's rules unread.
	 */
	void (*take)(struct protocol *protocol, json_object *value, const char *line,
		     size_t length);

	/* Is called once for a request: when all its questions are answered, or one is refused. */
	void (*answer)(struct protocol *protocol, const struct inquiry *inquiry,
		       const struct inquiry_answer *answer);
	bool (*cancel)(struct protocol *protocol);
	char *(*explain)(const struct protocol *protocol);
	void (*release)(struct protocol *protocol);
};

extern const struct protocol_type acp_protocol, claude_protocol, codex_protocol;

enum {
	PROTOCOL_QUOTE_LIMIT = 100 /* bytes of an agent's message that an error may show */
};

/* The `send` of a protocol in which the driver's own `message` and `greeting` frame the text. */
void protocol_send_line(struct protocol *protocol, const char *text, size_t length, bool first);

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

/* Notes that a tool was refused. */
void protocol_note_denial(struct protocol *protocol, const struct inquiry *inquiry,
			  const struct inquiry_answer *answer);

/*
 * Adds an inquiry about the agent's `request`, for the caller to describe. Ends the turn, and
 * returns NULL, if too many wait already.
 */
struct inquiry *protocol_add_inquiry(struct protocol *protocol, json_object *request);

/* Adds a plain question, whose answer will be the member `key` of the inquiry's `answers`. */
struct inquiry *protocol_add_question(struct protocol *protocol, json_object *request,
				      const char *key, const char *text);

/*
 * Adds each of an array of {question, options: [{label}]}. The key of an answer is the question's
 * member `key`, or with no `key` its index.
 */
void protocol_add_questions(struct protocol *protocol, json_object *request, json_object *questions,
			    const char *key);

/* Drops the inquiries whose request has that `id` as its member `key`. */
void protocol_withdraw(struct protocol *protocol, const char *key, json_object *id);

#endif
