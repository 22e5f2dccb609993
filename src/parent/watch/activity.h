/* Whether a watched session is getting anywhere, by its output, its events and its hooks. */
#ifndef PARENT_WATCH_ACTIVITY_H
#define PARENT_WATCH_ACTIVITY_H

#include "agent/driver/stream.h"
#include "job/watchdog.h"
#include "spool/owner.h"

/* It is handed the time, by setting `now`. */
struct activity {
	struct watchdog watchdog;
	struct stream *stream; /* NULL if any output is progress */
	bool guessed;	       /* its driver was, and no output has borne that out yet */
	bool idle;	       /* it waits for its user */
	msec now;

	msec reported_at; /* the last that its hooks said */
	bool reported_busy;
};

void activity_begin(struct activity *activity, struct stall stall, const struct driver *driver,
		    msec now);
void activity_free(struct activity *activity);

void activity_stdout(struct activity *activity, const char *bytes, size_t length);
void activity_stderr(struct activity *activity);
void activity_hooks(struct activity *activity, const struct owner *owner);

/* The tier that it has reached, and when it will reach the next. `excused` time does not count. */
enum tier activity_check(struct activity *activity, bool excused, msec *next);

#endif
