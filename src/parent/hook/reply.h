/* Handing an owner's pending notices to its CLI, in the form that the moment calls for. */
#ifndef PARENT_HOOK_REPLY_H
#define PARENT_HOOK_REPLY_H

#include "caller/caller.h"

enum reply_kind {
	REPLY_CONTEXT, /* added to what the model is about to read */
	REPLY_BLOCK,   /* as the reason not to stop */
	REPLY_WAKE     /* on stderr */
};

struct hook_reply {
	struct caller *caller;
	enum reply_kind kind;
	const char *event;
	bool history; /* that goes first, if there is any */

	/* Unless NULL, asked just before the write. */
	bool (*has_left)(void *context);
	void *context;

	bool told; /* set: something was written */
};

/* With nothing to tell it writes nothing. Notices are confirmed only once written. */
int hook_reply_send(struct hook_reply *reply);

#endif
