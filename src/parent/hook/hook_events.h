/* The CLIs that have hooks: what each calls the moments that errand cares about. */
#ifndef PARENT_HOOK_HOOK_EVENTS_H
#define PARENT_HOOK_HOOK_EVENTS_H

#include <stdbool.h>

enum moment {
	MOMENT_OTHER, /* a sign of life, and no more */
	MOMENT_START,
	MOMENT_WORK, /* a prompt or a tool's result is about to go to the model */
	MOMENT_STOP, /* the turn is about to end, and can be made to go on */
	MOMENT_IDLE,
	MOMENT_COMPACT, /* about to; for a CLI that does not start a session afterwards */
	MOMENT_END
};

struct dialect_event {
	const char *name;
	enum moment moment;
};

struct dialect {
	const char *name;
	const struct dialect_event *events; /* it ends with a NULL name */
	bool wakes;			    /* a hook in the background can start a turn */
};

/* NULL if that CLI has no hooks. */
const struct dialect *dialect_find(const char *name);
enum moment dialect_moment(const struct dialect *dialect, const char *event);

#endif
