#include "parent/watch/passthrough.h"

#include <errno.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "os/spawn.h"

int passthrough_open(struct passthrough *passthrough, int to)
{
	int ends[2];

	if (spawn_pipe(ends, 0) < 0)
		return -1;
	*passthrough = (struct passthrough){ .from = ends[0], .to = to };
	return ends[1];
}

struct pollfd passthrough_poll(const struct passthrough *passthrough)
{
	return passthrough->held.length ? (struct pollfd){ passthrough->to, POLLOUT, 0 }
					: (struct pollfd){ passthrough->from, POLLIN, 0 };
}

/* The descriptor is shared and must stay blocking. Once it polls ready, PIPE_BUF bytes fit. */
static void write_some(struct passthrough *passthrough)
{
	size_t left = passthrough->held.length - passthrough->written;
	ssize_t put = write(passthrough->to, passthrough->held.data + passthrough->written,
			    left < PIPE_BUF ? left : PIPE_BUF);

	if (put < 0 && (errno == EINTR || errno == EAGAIN))
		return;
	if (put < 0 && errno != EPIPE) {
		passthrough->failed = true;
		error_system("cannot pass on the session's output");
		log_error();
	}

	/* Close the pipe, so that the program too finds that its reader is gone. */
	if (put < 0)
		file_close(&passthrough->from);
	passthrough->written += put < 0 ? left : (size_t)put;
	if (passthrough->written == passthrough->held.length) {
		buffer_truncate(&passthrough->held, 0);
		passthrough->written = 0;
	}
}

size_t passthrough_move(struct passthrough *passthrough)
{
	if (passthrough->held.length) {
		write_some(passthrough);
		return 0;
	}
	spawn_read(&passthrough->from, &passthrough->held, SIZE_MAX);
	return passthrough->held.length;
}

void passthrough_close(struct passthrough *passthrough, msec deadline)
{
	int waiting = 0;

	/* Read only what is there now: a process that the program left may write for ever. */
	if (passthrough->from >= 0)
		ioctl(passthrough->from, FIONREAD, &waiting);
	while ((passthrough->held.length || (waiting > 0 && passthrough->from >= 0)) &&
	       clock_steady() < deadline) {
		struct pollfd ready = passthrough_poll(passthrough);

		clock_poll(&ready, 1, deadline);
		if (ready.revents)
			waiting -= (int)passthrough_move(passthrough);
	}
	file_close(&passthrough->from);
	buffer_free(&passthrough->held);
}
