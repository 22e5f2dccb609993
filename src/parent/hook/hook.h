/* One event from a parent CLI's hook or plugin: whose conversation it is, and what errand does. */
#ifndef PARENT_HOOK_HOOK_H
#define PARENT_HOOK_HOOK_H

#include "agent/cli/agent_cli.h"
#include "caller/agent_process.h"
#include "caller/caller.h"

struct hook {
	struct caller *caller;
	const struct agent_cli *cli;
	json_object *event;
	const char *name; /* of the event */
	enum hook_kind kind;
	bool subagent; /* the event comes from one of the CLI's own subagents */

	/* Set by hook_identify(). */
	struct agent_process process;
	bool by_session; /* the owner is this conversation, and not a name that the person chose */
};

/* Makes the event's conversation the caller's owner, unless `named`: the owner was given. */
int hook_identify(struct hook *hook, bool named);

/* Answers a hook's event on stdout. */
int hook_respond(const struct hook *hook);

/* Runs as a hook in the background. Returns 1 once it has written a report on stderr, 0, or -1. */
int hook_wake(const struct hook *hook);

/* The two steps that plugins share with hooks: a conversation begins, and it ends. */
int hook_start(const struct hook *hook);
int hook_end(const struct hook *hook);

#endif
