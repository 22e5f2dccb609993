#include "runner/child.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "os/signals.h"
#include "spool/gc.h"
#include "spool/runner_start.h"

enum {
	/* A runner that dies as soon as it starts is not restarted any faster than this. */
	SHORTEST_LIFE = 100
};

pid_t child_fork(struct spool *spool, int keep)
{
	pid_t pid = fork();

	if (pid < 0) {
		error_system("cannot fork");
		log_error();
	}
	if (pid == 0) {
		/* Stdout may still be the pipe to the command that started the runner. */
		dup2(STDIN_FILENO, STDOUT_FILENO);
		signals_forget();
		spool_after_fork(spool, keep);
	}
	return pid;
}

void child_exit(int status)
{
	if (status < 0)
		log_error();
	exit(status >= 0 ? 0 : errno > 0 && errno < MEMORY_EXIT_STATUS ? errno : EIO);
}

static _Noreturn void run_sentinel(struct spool *spool, pid_t runner)
{
	struct lock_watch watch = LOCK_WATCH_NONE;
	msec started_at = clock_steady();

	log_role("sentinel");
	while (runner_watch_process(spool, &watch, runner))
		clock_poll(&(struct pollfd){ watch.fd, POLLIN, 0 }, 1, lock_watch_deadline(&watch));
	clock_poll(NULL, 0, started_at + SHORTEST_LIFE);
	while (runner_recover(spool) < 0) {
		if (spool_check(spool) < 0)
			child_exit(-1);
		log_error();
		clock_poll(NULL, 0, clock_steady() + SECOND);
	}
	child_exit(0);
}

pid_t child_start_sentinel(struct spool *spool)
{
	pid_t runner = getpid(), pid = child_fork(spool, -1);

	if (pid == 0)
		run_sentinel(spool, runner);
	return pid;
}

pid_t child_start_collector(struct spool *spool)
{
	if (!gc_is_due(spool))
		return 0;

	pid_t pid = child_fork(spool, -1);

	if (pid != 0)
		return pid < 0 ? 0 : pid;

	struct gc gc = { .older_than = spool->settings->spool.keep };

	log_role("collector");

	int status = gc_begin(&gc, spool) < 0 ? -1 : gc_all(&gc, spool);

	gc_end(&gc);
	child_exit(status);
}
