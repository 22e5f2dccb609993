/* One of a ward's output streams, passed on byte for byte by a loop that must never block. */
#ifndef PARENT_CONDUIT_H
#define PARENT_CONDUIT_H

#include <stdbool.h>

#include "base/buffer.h"
#include "base/clock.h"

struct conduit {
	int from, to; /* `from` is -1 if there is no more to read */
	struct buffer held;
	size_t written;
	bool failed; /* output was lost, and not because its reader left */
};

/* Returns the end for the ward to write to, or -1. */
int conduit_open(struct conduit *conduit, int to);

/* What it waits for. */
struct pollfd conduit_poll(const struct conduit *conduit);

/* Reads or writes, once that is ready. Returns how many bytes it has newly put in `held`. */
size_t conduit_move(struct conduit *conduit);

/* Passes on what the pipe holds now, giving up at the deadline, and closes it. */
void conduit_close(struct conduit *conduit, msec deadline);

#endif
