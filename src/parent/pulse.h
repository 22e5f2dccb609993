/* Whether a watched session is getting anywhere, by its output, its events and its hooks. */
#ifndef PARENT_PULSE_H
#define PARENT_PULSE_H

#include "agent/stream.h"
#include "job/watchdog.h"
#include "spool/owner.h"

/* It is handed the time, by setting `now`. */
struct pulse {
	struct watchdog watchdog;
	struct stream *stream; /* NULL if any output is progress */
	bool guessed;	       /* its driver was, and no output has borne that out yet */
	bool idle;	       /* it waits for its user */
	msec now;

	msec reported_at; /* the last that its hooks said */
	bool reported_busy;
};

void pulse_begin(struct pulse *pulse, struct stall stall, const struct driver *driver, msec now);
void pulse_free(struct pulse *pulse);

void pulse_stdout(struct pulse *pulse, const char *bytes, size_t length);
void pulse_stderr(struct pulse *pulse);
void pulse_hooks(struct pulse *pulse, const struct owner *owner);

/* The tier that it has reached, and when it will reach the next. `excused` time does not count. */
enum tier pulse_check(struct pulse *pulse, bool excused, msec *next);

#endif
