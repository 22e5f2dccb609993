/* A request, from when it is read until its response has been written and its process is gone. */
#ifndef PARENT_MCP_TASK_H
#define PARENT_MCP_TASK_H

#include <sys/types.h>

#include "parent/mcp/client.h"
#include "parent/mcp/tool.h"

enum task_state {
	TASK_WORKING,
	TASK_ANSWERED,	 /* its response waits for its turn */
	TASK_SENDING,	 /* its response is being written */
	TASK_CONFIRMING, /* its response was written, and its process is recording the delivery */
	TASK_OVER	 /* nothing more is wanted of it */
};

struct task {
	enum task_state state;
	json_object *id;
	uint64_t line; /* the requests of a batch share it */
	bool batched;
	bool stateless;	   /* the request was of revision MCP_STATELESS */
	bool maybe_unread; /* the client is leaving, so the response delivers no notice */
	struct buffer response;

	pid_t pid; /* 0 if it has no process */
	int channel;
	msec deadline;	     /* when to call task_stop() */
	bool stopping;	     /* its process has been sent TERM */
	struct buffer input; /* from its process: the start of a line that is not yet whole */
};

/* Forks the process for a tools/call. If it cannot, the task is answered with the reason. */
void task_start(struct task *task, const struct tool *tool, const struct message *request,
		const struct client *client);

/* Answers the task with a tool result that holds the last error. */
void task_refuse(struct task *task);

/* Reads from its process, appending whole lines of notifications to `out` unless that is NULL. */
void task_listen(struct task *task, struct buffer *out);

/* Tells the task's process that its response has been written. */
void task_sent(struct task *task);

/* Makes the task's process stop waiting and say how things stand. It will deliver no notice. */
void task_hurry(struct task *task);

/*
 * For a task with a process. The first call sends it TERM, and sets a new deadline; the second
 * kills it. A task that had no response gets one at once, which says that the call was cut short.
 */
void task_stop(struct task *task);

/* Call it only once the task's process is gone. */
void task_free(struct task *task);

#endif
