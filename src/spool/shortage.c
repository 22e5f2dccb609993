#include "spool/shortage.h"

#include <errno.h>

#include "spool/lock.h"

enum {
	HIGHEST_ERRNO = 4095
};

void shortage_publish(const struct spool *spool, int was, int cause)
{
	if (cause == was)
		return;
	if (cause)
		lock_take(spool, LOCK_SHORTAGE, cause);
	if (was)
		lock_drop(spool, LOCK_SHORTAGE, was);
}

int shortage_read(const struct spool *spool)
{
	struct ids causes = { 0 };

	lock_list(spool, LOCK_SHORTAGE, 1, HIGHEST_ERRNO, &causes);

	int cause = causes.count ? (int)causes.items[0] : 0;

	ids_free(&causes);
	return cause;
}

const char *shortage_name(int cause)
{
	switch (cause) {
	case EAGAIN:
		return "a free process (see ulimit -u)";
	case ENOSPC:
	case EDQUOT:
		return "room on the spool's disk";
	case EMFILE:
	case ENFILE:
		return "a free file descriptor (see ulimit -n)";
	case ENOMEM:
		return "free memory";
	default:
		return "the runner, which cannot start jobs (see the spool's log)";
	}
}
