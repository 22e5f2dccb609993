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

	msec since;	/* when progress was last made, plus any time spent paused */
	msec paused_at; /* 0 if it is not paused */
	size_t open_tools;
	bool after_tool; /* the last progress was a tool ending */
	bool empty;	 /* an empty message followed that tool's ending */
	uint64_t last_call;
	int64_t repeats;
};

enum tier {
	TIER_NONE,
	TIER_WARN,
	TIER_RETRY,
	TIER_FAIL
};

void watchdog_progress(struct watchdog *watchdog, msec now);

/* Notes a changed token count. That is progress, but it does not clear `empty`. */
void watchdog_usage(struct watchdog *watchdog, msec now);
void watchdog_tool_ended(struct watchdog *watchdog, msec now);
void watchdog_empty_message(struct watchdog *watchdog);

/* Notes a finished call. Returns true once `loop` in a row had the same input and output. */
bool watchdog_call(struct watchdog *watchdog, const char *name, const char *input,
		   const char *output, size_t output_length);

void watchdog_pause(struct watchdog *watchdog, bool paused, msec now);

/* Returns the tier reached. *next becomes the time at which the next is reached, or NEVER. */
enum tier watchdog_check(const struct watchdog *watchdog, bool can_retry, msec now, msec *next);

#endif
