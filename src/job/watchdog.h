/* Tells a stalled attempt from a busy one. It is handed the time, from a clock that never steps. */
#ifndef JOB_WATCHDOG_H
#define JOB_WATCHDOG_H

#include <stdbool.h>
#include <stddef.h>

#include "config/settings.h"

struct watchdog {
	struct stall stall, quiet_stall;
	bool silent; /* its driver prints nothing while the model thinks */
	int64_t loop;

	msec since;	/* the last progress, moved on by any pause */
	msec paused_at; /* 0 if it is not paused */
	size_t open_tools;
	bool after_tool; /* the last progress was a tool ending */
	bool empty;	 /* and an empty message followed */
	uint64_t last_call;
	int64_t repeats;
};

enum tier {
	TIER_WELL,
	TIER_WARN,
	TIER_RETRY,
	TIER_FAIL
};

void watchdog_progress(struct watchdog *watchdog, msec now);

/* A changed token count is progress, but says nothing against an empty message. */
void watchdog_usage(struct watchdog *watchdog, msec now);
void watchdog_tool_ended(struct watchdog *watchdog, msec now);
void watchdog_empty_message(struct watchdog *watchdog);

/* Notes a call. True once it is the last of `loop` equal ones in a row. */
bool watchdog_call(struct watchdog *watchdog, const char *name, const char *input, size_t length);

void watchdog_pause(struct watchdog *watchdog, bool paused, msec now);

/* The tier that has been reached, and when the next will be (or NEVER). */
enum tier watchdog_check(const struct watchdog *watchdog, bool can_retry, msec now, msec *next);

#endif
