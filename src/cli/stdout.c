#include "cli/stdout.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "os/signals.h"

enum {
	WORTH_A_WRITE = 32768
};

static bool broken;

int stdout_write(int fd, const char *bytes, size_t length)
{
	while (length) {
		if (signals_pending(SIGINT) || signals_pending(SIGTERM)) {
			errno = EINTR;
			return error_set("interrupted");
		}

		ssize_t put = write(fd, bytes, length);

		if (put >= 0) {
			bytes += put;
			length -= (size_t)put;
		} else if (errno == EAGAIN) {
			clock_poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, NEVER);
		} else if (errno != EINTR) {
			broken = broken || errno == EPIPE;
			return error_system("cannot write to %s",
					    fd == STDOUT_FILENO ? "stdout" : "stderr");
		}
	}
	return 0;
}

int stdout_text(const char *text)
{
	return stdout_write(STDOUT_FILENO, text, strlen(text));
}

int stdout_finish(struct buffer *out)
{
	int status = stdout_write(STDOUT_FILENO, out->data, out->length);

	buffer_free(out);
	return status;
}

int stdout_spill(struct buffer *out)
{
	return out->length < WORTH_A_WRITE ? 0 : stdout_finish(out);
}

int stdout_json(json_object *value)
{
	struct buffer line = { 0 };

	json_print_line(&line, value);
	return stdout_finish(&line);
}

bool stdout_is_broken(void)
{
	return broken;
}
