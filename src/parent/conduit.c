#include "parent/conduit.h"

#include <errno.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/spawn.h"

int conduit_open(struct conduit *conduit, int to)
{
	int ends[2];

	if (spawn_pipe(ends, 0) < 0)
		return -1;
	*conduit = (struct conduit){ .from = ends[0], .to = to };
	return ends[1];
}

struct pollfd conduit_poll(const struct conduit *conduit)
{
	return conduit->held.length ? (struct pollfd){ conduit->to, POLLOUT, 0 }
				    : (struct pollfd){ conduit->from, POLLIN, 0 };
}

/* The descriptor is shared, and must stay blocking; but one that polls ready takes this much. */
static void write_some(struct conduit *conduit)
{
	size_t left = conduit->held.length - conduit->written;
	ssize_t put = write(conduit->to, conduit->held.data + conduit->written,
			    left < PIPE_BUF ? left : PIPE_BUF);

	if (put < 0 && (errno == EINTR || errno == EAGAIN))
		return;
	if (put < 0 && errno != EPIPE) {
		conduit->failed = true;
		error_system("cannot pass on the session's output");
		log_error();
	}

	/* So the ward finds, as it would have, that nobody reads. */
	if (put < 0)
		file_close(&conduit->from);
	conduit->written += put < 0 ? left : (size_t)put;
	if (conduit->written == conduit->held.length) {
		buffer_truncate(&conduit->held, 0);
		conduit->written = 0;
	}
}

size_t conduit_move(struct conduit *conduit)
{
	if (conduit->held.length) {
		write_some(conduit);
		return 0;
	}
	spawn_collect(&conduit->from, &conduit->held, SIZE_MAX);
	return conduit->held.length;
}

void conduit_close(struct conduit *conduit, msec deadline)
{
	int waiting = 0;

	/* No more than that, since what the ward left running may write for ever. */
	if (conduit->from >= 0)
		ioctl(conduit->from, FIONREAD, &waiting);
	while ((conduit->held.length || (waiting > 0 && conduit->from >= 0)) &&
	       clock_steady() < deadline) {
		struct pollfd ready = conduit_poll(conduit);

		clock_poll(&ready, 1, deadline);
		if (ready.revents)
			waiting -= (int)conduit_move(conduit);
	}
	file_close(&conduit->from);
	buffer_free(&conduit->held);
}
