#include "runner/notify.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/spawn.h"
#include "os/sweep.h"
#include "spool/owner.h"

enum {
	STDERR_TAIL = 4096,
	LONGEST_GRACE = SECOND
};

struct push {
	const struct buffer *lines;
	size_t written;
	int signals, input, errors;
	struct buffer error_text;
	pid_t pid; /* 0 once it is reaped */
	int status;
};

bool notify_aborted(void)
{
	return signals_pending(NOTIFY_ABORT);
}

static msec grace_of(const struct settings *settings)
{
	return clock_earlier(settings->watchdog.grace, LONGEST_GRACE);
}

static int start(struct push *push, const struct channel *channel)
{
	int input[2] = { -1, -1 }, errors[2] = { -1, -1 };

	push->pid = -1;
	push->signals = signals_catch((int[]){ SIGCHLD, NOTIFY_ABORT, 0 });
	if (push->signals >= 0 && spawn_pipe(input, 1) == 0 && spawn_pipe(errors, 0) == 0)
		push->pid = spawn_start(&(struct spawn){
			.program = "/bin/sh",
			.argv = (char *[]){ "sh", "-c", "--", channel->command, NULL },
			.environment = channel->environment.items,
			.directory = channel->directory,
			.in = input[0],
			.err = errors[1],
			.set_umask = true,
			.umask = channel->umask,
		});
	file_close(&input[0]);
	file_close(&errors[1]);
	push->input = input[1];
	push->errors = errors[0];
	return push->pid < 0 ? -1 : 0;
}

static void write_some(struct push *push)
{
	ssize_t put = write(push->input, push->lines->data + push->written,
			    push->lines->length - push->written);

	push->written += put > 0 ? (size_t)put : 0;
	if (push->written == push->lines->length || (put < 0 && errno != EAGAIN))
		file_close(&push->input);
}

static void run_to_end(struct push *push, msec deadline)
{
	while (push->pid && clock_steady() < deadline && !notify_aborted()) {
		struct pollfd fds[] = { { push->signals, POLLIN, 0 },
					{ push->input, POLLOUT, 0 },
					{ push->errors, POLLIN, 0 } };

		clock_poll(fds, COUNT_OF(fds), deadline);
		signals_drain();
		if (fds[1].revents)
			write_some(push);
		if (waitpid(push->pid, &push->status, WNOHANG) == push->pid)
			push->pid = 0;
		spawn_read(&push->errors, &push->error_text, STDERR_TAIL);
	}
}

/*
 * Processes that outlive a notify command which exited are left alone: they may be waking the
 * owner. Only a command that times out or is aborted has its processes killed.
 */
static char *run(struct push *push, const struct channel *channel, const struct settings *settings)
{
	if (start(push, channel) < 0)
		return xstrdup(error_message());
	run_to_end(push, clock_steady() + settings->delivery.timeout);
	if (push->pid) {
		sweep_finish(&(struct sweep){
			.reaper = getpid(), .group = push->pid, .grace = grace_of(settings) });
		if (notify_aborted())
			return xstrdup("the notify command was stopped by a shutdown");
		return xasprintf("the notify command timed out after %s",
				 units_duration(settings->delivery.timeout).text);
	}
	if (push->status == 0)
		return NULL;

	char *ending = spawn_describe(push->status, &push->error_text);
	char *error = xasprintf("the notify command %s", ending);

	free(ending);
	return error;
}

static struct short_text token_of(const struct spool *spool, const char *owner)
{
	return text_printf("%" PRIx64, text_hash((uint64_t)owner_hash(owner), spool->path,
						 strlen(spool->path)));
}

void notify_end_leftovers(const struct spool *spool, const char *owner)
{
	struct short_text token = token_of(spool, owner);

	sweep_finish(&(struct sweep){ .variable = SWEEP_PUSH_TOKEN,
				      .token = token.text,
				      .grace = grace_of(spool->settings) });
}

char *notify_run(const struct spool *spool, const char *owner, struct channel *channel,
		 const struct buffer *lines)
{
	struct push push = { .lines = lines };
	struct list *environment = &channel->environment;

	process_adopt_orphans();
	list_setenv(environment, SWEEP_PUSH_TOKEN, token_of(spool, owner).text);
	list_setenv(environment, SWEEP_JOB_TOKEN, NULL);
	list_setenv(environment, "ERRAND_JOB", NULL);
	list_setenv(environment, "ERRAND_OWNER", owner ? owner : "");
	list_setenv(environment, "ERRAND_SPOOL", spool->path);

	char *error = run(&push, channel, spool->settings);

	file_close(&push.input);
	file_close(&push.errors);
	buffer_free(&push.error_text);

	return error;
}
