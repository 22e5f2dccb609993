/* The CLIs that have hooks: what each calls the moments that errand cares about. */
#ifndef PARENT_HOOK_HOOK_EVENTS_H
#define PARENT_HOOK_HOOK_EVENTS_H

#include <stdbool.h>

enum hook_kind {
	HOOK_OTHER, /* a sign of life, and no more */
	HOOK_START,
	HOOK_WORK, /* a prompt or a tool's result is about to go to the model */
	HOOK_STOP, /* the turn is about to end, and can be made to go on */
	HOOK_IDLE,
	HOOK_COMPACT, /* about to; for a CLI that does not start a session afterwards */
	HOOK_END
};

struct hook_event {
	const char *name;
	enum hook_kind kind;
};

struct hook_events {
	const char *name;
	const struct hook_event *events; /* it ends with a NULL name */
	bool wakes;			 /* a hook in the background can start a turn */
};

/* NULL if that CLI has no hooks. */
const struct hook_events *hook_events_find(const char *name);
enum hook_kind hook_events_kind(const struct hook_events *hooks, const char *event);

#endif
