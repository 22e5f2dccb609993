/*
 * A keeper's conversation with one run of an agent CLI. A protocol turns messages into bytes for
 * the CLI's stdin, and the CLI's stdout into the lines that its driver's rules read. It does no I/O
 * and reads no clock, so it cannot block.
 */
#ifndef AGENT_PROTOCOL_PROTOCOL_H
#define AGENT_PROTOCOL_PROTOCOL_H

#include "agent/driver/driver.h"
#include "agent/protocol/inquiry.h"
#include "base/jsonrpc.h"

/* Absent text is NULL. All of it must outlive the protocol. */
struct protocol_setup {
	const struct driver *driver;
	enum access access;
	bool ask; /* someone will answer the agent's questions */
	const char *directory;
	const char *session;	    /* to resume */
	const char *model, *effort; /* only if the command line does not carry them */

	struct buffer *to_agent; /* the protocol appends to it, and the keeper writes it out */

	/* Takes output to store and to read as events. Returns whether it had text of a reply. */
	bool (*on_output)(void *context, const char *bytes, size_t length);
	void *context;
};

struct protocol {
	const struct protocol_type *type;
	struct protocol_setup setup;
	struct jsonrpc_reader reader;
	size_t message_bytes; /* of all the text that it has been given for the agent */

	struct inquiry *inquiries; /* those that wait for an answer, oldest first */
	int64_t inquiries_made;
	size_t announced_tools; /* calls that may be running, but are in no event yet */

	char *explanation; /* what protocol_explain() would have said when the turn was cancelled */
	bool finished;	   /* the turn is over, and the CLI has only to exit */
};

struct protocol *protocol_new(const struct protocol_setup *setup);
void protocol_free(struct protocol *protocol);

/* Whether the CLI's stdin has to stay open until it has answered. */
bool protocol_is_two_way(const struct protocol *protocol);

/* Gives the agent a message. Only a live driver takes one that is not the `first`. */
void protocol_send(struct protocol *protocol, const char *text, size_t length, bool first);

/* Takes stdout in pieces of any size, and any bytes at all. A length of 0 is its end. */
void protocol_receive(struct protocol *protocol, const char *bytes, size_t length);

/* Answers the oldest of `inquiries`, and frees it. */
void protocol_answer(struct protocol *protocol, const struct inquiry_answer *answer);

/* Asks the agent to end its turn. Returns false if there is no way to, or no need. */
bool protocol_cancel(struct protocol *protocol);

/* What the protocol can add about a CLI that went silent or exited early, allocated; or NULL. */
char *protocol_explain(const struct protocol *protocol);

#endif
