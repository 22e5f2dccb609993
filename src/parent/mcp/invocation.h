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
#include "parent/mcp/client.h"
#include "parent/mcp/tool.h"

/* The parameter of a tool that ends with invocation_follow(). */
#define INVOCATION_BACKGROUND                                                                      \
	{                                                                                          \
		"background", PARAMETER_FLAG, false, "Return at once, not waiting for the job."    \
	}

enum tag {
	TAG_NOTIFICATION = 'n',
	TAG_RESPONSE = 'r'
};

struct invocation {
	json_object *arguments;
	struct caller caller;
	msec began_at;
	struct client_limits limits;
	struct buffer text; /* the answer so far */
	json_object *data;  /* its structuredContent so far; NULL if the client gets none */
	bool failed;	    /* the answer tells of a failure, though the tool returned 0 */

	int channel;
	const struct message *request;
	json_object *token;	 /* for progress notifications; NULL if the client wants none */
	const struct wait *wait; /* the one under way, or NULL */
	msec progress_due;
	bool responded;
};

/* Carries out the request, and responds. */
void invocation_main(const struct tool *tool, const struct message *request, int channel,
		     const struct client *client);

/* Adds the jobs in the call's `ids` argument to the list, with each @GROUP expanded. */
int invocation_jobs(struct invocation *invocation, struct list *jobs);

/* Finds the job in the call's `id` argument, which may also be the id of one of its questions. */
int invocation_find_asker(struct invocation *invocation, enum purpose purpose,
			  struct target *target, struct job *job);

/* Names in structuredContent the jobs that the call has started. */
void invocation_set_ids(struct invocation *invocation, const struct ids *ids);

/* Adds the first few of these sentences to the answer, and says how many more there are. */
void invocation_add_notes(struct invocation *invocation, const struct list *notes);

/* Adds error_message() to the answer. */
void invocation_add_error(struct invocation *invocation);

/* Adds how the model will get the answer of a job that goes on: by being told, or by `wait`. */
void invocation_add_next_step(struct invocation *invocation);

/* Adds the report, in the room that the answer so far has left. */
int invocation_report(struct invocation *invocation, struct report report, enum extent extent);

/*
 * Waits, and responds with the answer so far and the report. It fills in the wait's receiver and
 * interrupt, and brings its deadline forward to the longest that the client allows.
 */
int invocation_wait(struct invocation *invocation, struct wait *wait);

/*
 * Waits for jobs that the call has set going; or, if the call has `background`, only says how their
 * results will come. With `fresh`, a job that fails makes the call an error.
 */
int invocation_follow(struct invocation *invocation, const struct target *targets, size_t count,
		      bool fresh);

#endif
