/* Whether a watched session is getting anywhere, by its output, its events and its hooks. */
#ifndef PARENT_WATCH_ACTIVITY_H
#define PARENT_WATCH_ACTIVITY_H

#include "agent/driver/stream.h"
#include "job/watchdog.h"
#include "spool/owner.h"

/* The caller sets `now` before each call. */
struct activity {
	struct watchdog watchdog;
	struct stream *stream; /* NULL if any output is progress */
	bool guessed;	       /* the driver was guessed, and no output has confirmed it yet */
	bool idle;	       /* the session waits for its user */
	msec now;

	msec reported_at; /* when its hooks last reported */
	bool reported_busy;
};

void activity_begin(struct activity *activity, struct stall stall, const struct driver *driver,
		    msec now);
void activity_free(struct activity *activity);

void activity_stdout(struct activity *activity, const char *bytes, size_t length);
void activity_stderr(struct activity *activity);
void activity_hooks(struct activity *activity, const struct owner *owner);

/* The session's tier of stall, and when it will reach the next. `excused` time does not count. */
enum tier activity_check(struct activity *activity, bool excused, msec *next);

#endif
