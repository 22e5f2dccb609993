/* Handing an owner's pending notices to its CLI, in the form that the moment calls for. */
#ifndef PARENT_HOOK_REPLY_H
#define PARENT_HOOK_REPLY_H

#include "caller/caller.h"

enum manner {
	MANNER_CONTEXT, /* added to what the model is about to read */
	MANNER_BLOCK,	/* as the reason not to stop */
	MANNER_WAKE	/* on stderr */
};

struct hookreply {
	struct session *session;
	enum manner manner;
	const char *event;
	bool history; /* that goes first, if there is any */

	/* Unless NULL, asked just before the write. */
	bool (*has_left)(void *context);
	void *context;

	bool told; /* set: something was written */
};

/* With nothing to tell it writes nothing. Notices are confirmed only once written. */
int hookreply_send(struct hookreply *reply);

#endif
