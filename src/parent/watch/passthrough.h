/* An output stream of the watched program, passed on exactly by a loop that must never block. */
#ifndef PARENT_WATCH_PASSTHROUGH_H
#define PARENT_WATCH_PASSTHROUGH_H

#include <stdbool.h>

#include "base/buffer.h"
#include "base/clock.h"

struct passthrough {
	int from, to; /* `from` is -1 if there is no more to read */
	struct buffer held;
	size_t written;
	bool failed; /* output was lost, and not because its reader left */
};

/* Returns the end for the program to write to, or -1. */
int passthrough_open(struct passthrough *passthrough, int to);

/* What to poll for before the next passthrough_move(). */
struct pollfd passthrough_poll(const struct passthrough *passthrough);

/* Does one read or write. Returns how many bytes it has read into `held`. */
size_t passthrough_move(struct passthrough *passthrough);

/* Passes on what the pipe holds now, giving up at the deadline, and closes it. */
void passthrough_close(struct passthrough *passthrough, msec deadline);

#endif
