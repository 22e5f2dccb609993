#include "base/clock.h"

#include <limits.h>
#include <time.h>

static msec read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec / 1000000;
}

msec clock_wall(void)
{
	return read_clock(CLOCK_REALTIME);
}

msec clock_steady(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

void clock_poll(struct pollfd *fds, size_t count, msec deadline)
{
	int timeout = -1;

	if (deadline != NEVER) {
		msec left = deadline - clock_steady();

		timeout = left > 0 ? (int)clock_earlier(left, INT_MAX) : 0;
	}
	if (poll(fds, count, timeout) < 0)
		for (size_t i = 0; i < count; i++)
			fds[i].revents = 0;
}
