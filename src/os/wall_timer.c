#include "os/wall_timer.h"

#include <sys/timerfd.h>

#include "base/error.h"

int wall_timer_open(void)
{
	int fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);

	return fd < 0 ? error_system("cannot make a timer") : fd;
}

void wall_timer_set(int fd, msec at)
{
	struct itimerspec when = { 0 };

	if (at != NEVER)
		when.it_value = (struct timespec){ at / SECOND, at % SECOND * 1000000 };
	timerfd_settime(fd, TFD_TIMER_ABSTIME, &when, NULL);
}
