/*
 * One tools/call, in a process of its own: a waiter's holds end only when its process does.
 *
 * The process writes lines to the server, each beginning with a tag: any number of notifications,
 * and then its response. The server sends back one byte once the response has gone to the client,
 * and otherwise closes its side. Only that byte lets a notice be recorded as delivered.
 */
#ifndef PARENT_MCP_INVOCATION_H
#define PARENT_MCP_INVOCATION_H

#include "delivery/report.h"
#include "delivery/wait.h"
#include "parent/mcp/message.h"
#include "parent/mcp/tool.h"

/* The least patient client gives a call 30 s. */
#define INVOCATION_WAIT (20 * SECOND)
#define INVOCATION_LIMIT (24 * SECOND)

enum tag {
	TAG_NOTIFICATION = 'n',
	TAG_RESPONSE = 'r'
};

struct invocation {
	json_object *arguments;
	struct caller caller;
	msec began_at;
	struct buffer text; /* the answer so far */

	int channel;
	json_object *id, *token;
	const struct wait *wait;
	msec progress_due;
	bool responded;
};

/* Carries out the request, and responds. `owner` is --owner, or NULL. */
void invocation_main(const struct tool *tool, const struct message *request, int channel,
		     const char *owner);

/* These add to the answer: why the last call failed, and the report. */
void invocation_add_error(struct invocation *invocation);
int invocation_report(struct invocation *invocation, struct report report, enum extent extent);

/*
 * Waits, and responds with the answer so far and the report. It fills in the wait's receiver and
 * interrupt, and brings its deadline forward if it must.
 */
int invocation_wait(struct invocation *invocation, struct wait *wait);

#endif
