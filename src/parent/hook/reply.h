/* Handing an owner's pending notices to its CLI, in the form that the hook's event calls for. */
#ifndef PARENT_HOOK_REPLY_H
#define PARENT_HOOK_REPLY_H

#include "caller/caller.h"
#include "view/room.h"

enum reply_kind {
	REPLY_CONTEXT, /* added to what the model is about to read */
	REPLY_BLOCK,   /* as the reason not to stop */
	REPLY_WAKE     /* on stderr */
};

struct hook_reply {
	struct caller *caller;
	enum reply_kind kind;
	const char *event;
	struct room room;
	bool history; /* put the caller's history first */
	bool woken;   /* the caller will be woken for later results */
	bool ending;  /* the CLI is about to exit: warn of the jobs that this would cancel */

	/* Unless NULL, asked just before the write. */
	bool (*has_left)(void *context);
	void *context;

	bool told; /* set if something was written */
};

/* With nothing to tell it writes nothing. Notices are confirmed only once written. */
int hook_reply_send(struct hook_reply *reply);

/* Tells the CLI to drop the prompt or the tool call that the event is about. */
int hook_reply_refuse(const char *reason);

#endif
