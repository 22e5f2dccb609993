/* Time, in milliseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t msec;

#define SECOND ((msec)1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define NEVER INT64_MAX

/* Time since the epoch, for timestamps that are stored or shown. This clock can jump. */
msec clock_wall(void);

/* The clock for deadlines. It never jumps, and stands still while the machine is suspended. */
msec clock_steady(void);

static inline msec clock_earlier(msec a, msec b)
{
	return a < b ? a : b;
}

/* Sleeps until a descriptor is ready, a signal is handled, or the steady clock is at `deadline`. */
void clock_poll(struct pollfd *fds, size_t count, msec deadline);

#endif
