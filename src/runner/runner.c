#include "runner/runner.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "keeper/loop.h"
#include "os/resources.h"
#include "os/signals.h"
#include "os/wall_timer.h"
#include "runner/child.h"
#include "runner/listener.h"
#include "runner/review.h"
#include "runner/team.h"
#include "spool/gc.h"
#include "spool/runner_start.h"

enum {
	LOCK_TIMEOUT = 100,
	LAST_PUSH_TIME = SECOND, /* at a shutdown */
	SOON = 20,
	SPARES = 2 /* keepers with no job */
};

struct runner {
	struct settings settings;
	struct stat settings_file;
	struct spool spool;
	struct job_table table;
	struct scheduler scheduler;
	struct push_queue pushes;
	struct listener listener;
	int signals;
	int reset_timer; /* expires at `reset_at`, when the next usage limit ends */
	msec reset_at;
	pid_t sentinel, collector;
	msec idle_since, collected_at;
	struct pollfd *fds;
	size_t fd_count;
};

/* Static, so that a leak checker can still reach it in a forked child, which never frees it. */
static struct runner the_runner;

/* Reloads the settings if their file has changed. If it cannot be read, the old ones stay. */
static void refresh_settings(struct runner *runner)
{
	const struct stat *was = &runner->settings_file;
	struct settings fresh;
	struct stat now = { 0 };

	if (runner->settings.path)
		stat(runner->settings.path, &now);
	if (now.st_ino == was->st_ino && now.st_size == was->st_size &&
	    memcmp(&now.st_mtim, &was->st_mtim, sizeof(now.st_mtim)) == 0)
		return;
	runner->settings_file = now;
	if (settings_load(&fresh) < 0) {
		log_error();
		settings_free(&fresh);
		return;
	}
	settings_free(&runner->settings);
	runner->settings = fresh;
	keeper_pool_dismiss(&runner->scheduler.pool); /* each keeper has the old settings */
}

static void reap(struct runner *runner)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid == runner->sentinel)
			runner->sentinel = 0;
		else if (pid == runner->collector)
			runner->collector = 0;
		else if (!scheduler_finished(&runner->scheduler, pid, status))
			push_queue_reaped(&runner->pushes, pid, status);
		keeper_pool_reaped(&runner->scheduler.pool, pid);
	}
}

/* Call this before starting jobs. Otherwise a usage limit could end in between, and wake nobody. */
static void set_reset_timer(struct runner *runner)
{
	msec at = usage_limits_next(&runner->scheduler.usage_limits, clock_wall());

	if (at != runner->reset_at)
		wall_timer_set(runner->reset_timer, at);
	runner->reset_at = at;
}

/* Does everything that is due, and returns when the next thing will be. */
static msec work(struct runner *runner)
{
	struct job_table *table = &runner->table;

	if (signals_take(SIGCHLD))
		reap(runner);
	if (runner->sentinel <= 0)
		runner->sentinel = child_start_sentinel(&runner->spool);
	refresh_settings(runner);
	scheduler_check_adopted(&runner->scheduler);

	msec now = clock_steady(), next = listener_read(&runner->listener, now);

	for (job_id id; (id = job_table_take_due(table, now));)
		review_job(&runner->scheduler, id);
	set_reset_timer(runner);
	now = clock_steady();

	/* Start nothing while part of the spool is unread: a limit may have been lowered. */
	if (next == NEVER)
		next = scheduler_start(&runner->scheduler, now);
	keeper_pool_trim(&runner->scheduler.pool, SPARES);
	next = clock_earlier(next, team_review_all(table, now));
	next = clock_earlier(next, push_queue_dispatch(&runner->pushes, now));
	job_table_drop_idle_owners(table);

	if (!runner->collector && (!runner->collected_at || now - runner->collected_at >= MINUTE)) {
		runner->collected_at = now;
		runner->collector = child_start_collector(&runner->spool);
	}
	return clock_earlier(next, job_table_next_review(table));
}

static bool has_jobs_to_run(struct runner *runner)
{
	return runner->scheduler.count || job_table_next_review(&runner->table) != NEVER ||
	       (runner->table.unsettled && !runner->scheduler.limits.paused);
}

static bool has_team_to_watch(const struct runner *runner)
{
	for (size_t i = 0; i < runner->table.owner_count; i++)
		if (runner->table.owners[i]->lead.held || runner->table.owners[i]->review_team)
			return true;
	return false;
}

/* When the runner may exit, or NEVER while it is needed. */
static msec leaving_time(struct runner *runner, msec now)
{
	bool shutdown = runner->listener.shutdown;
	bool needed = has_jobs_to_run(runner) ||
		      (!shutdown && (runner->pushes.pending || has_team_to_watch(runner)));

	if (!shutdown)
		runner->pushes.aborted = false;
	if (needed) {
		runner->idle_since = 0;
		return NEVER;
	}
	if (!runner->idle_since)
		runner->idle_since = now;
	if (shutdown && runner->pushes.pushers && now < runner->idle_since + LAST_PUSH_TIME)
		return runner->idle_since + LAST_PUSH_TIME;
	if (shutdown && runner->pushes.pushers)
		push_queue_abort(&runner->pushes);
	if (shutdown && runner->collector)
		kill(runner->collector, SIGCONT); /* in case someone has stopped it */
	if (runner->pushes.pushers || runner->collector)
		return NEVER;
	if (!shutdown && now < runner->idle_since + RUNNER_LINGER)
		return runner->idle_since + RUNNER_LINGER;
	keeper_pool_dismiss(&runner->scheduler.pool);
	return runner->scheduler.pool.count ? NEVER : now;
}

/* While submits are blocked no command is making work, and all earlier work is in the journal. */
static bool try_to_leave(struct runner *runner)
{
	struct spool *spool = &runner->spool;

	if (!runner_block_submits(spool))
		return false;
	if (listener_read(&runner->listener, clock_steady()) != NEVER || has_jobs_to_run(runner) ||
	    (!runner->listener.shutdown && has_team_to_watch(runner))) {
		runner_allow_submits(spool);
		return false;
	}
	if (gc_renew_directories(spool) == 0)
		runner_mark_exit(spool, runner->table.owner_count ? RUNNER_EXIT_STOPPED
								  : RUNNER_EXIT_IDLE);
	if (runner->sentinel > 0) {
		kill(runner->sentinel, SIGKILL);
		waitpid(runner->sentinel, NULL, 0);
	}
	return true;
}

static void poll_for(struct runner *runner, int fd)
{
	if (fd >= 0)
		*APPEND(runner->fds, runner->fd_count) = (struct pollfd){ fd, POLLIN, 0 };
}

static void poll_lock_watch(struct runner *runner, const struct lock_watch *watch, msec *deadline)
{
	poll_for(runner, watch->fd);
	*deadline = clock_earlier(*deadline, lock_watch_deadline(watch));
}

/* `fds` holds the results of polling the keepers' sockets, in the pool's order. */
static void read_keepers(struct scheduler *scheduler, const struct pollfd *fds)
{
	for (size_t i = 0; i < scheduler->pool.count; i++) {
		struct pooled_keeper *keeper = &scheduler->pool.keepers[i];

		if (keeper->socket >= 0 && fds++->revents && keeper_pool_read(keeper))
			scheduler_finished(scheduler, keeper->pid, 0);
	}
}

static void sleep_until(struct runner *runner, msec deadline)
{
	runner->fd_count = 0;
	poll_for(runner, runner->signals);
	poll_for(runner, runner->listener.wakeup.fd);
	for (size_t i = 0; i < runner->scheduler.pool.count; i++)
		poll_for(runner, runner->scheduler.pool.keepers[i].socket);
	for (size_t i = 0; i < runner->scheduler.count; i++)
		poll_lock_watch(runner, &runner->scheduler.keepers[i].adopted, &deadline);
	for (size_t i = 0; i < runner->pushes.waiter_count; i++)
		poll_lock_watch(runner, &runner->pushes.waiters[i], &deadline);
	for (size_t i = 0; i < runner->table.owner_count; i++) {
		poll_lock_watch(runner, &runner->table.owners[i]->lead, &deadline);
		poll_lock_watch(runner, &runner->table.owners[i]->other_pusher, &deadline);
	}
	poll_for(runner, runner->reset_timer);
	clock_poll(runner->fds, runner->fd_count, deadline);
	if (runner->fds[0].revents)
		signals_drain();
	if (runner->fds[1].revents)
		wakeup_drain(&runner->listener.wakeup);
	read_keepers(&runner->scheduler, runner->fds + 2);
}

static void serve(struct runner *runner)
{
	for (;;) {
		msec next = work(runner), now = clock_steady(),
		     leave_at = leaving_time(runner, now);

		if (leave_at <= now && !runner->pushes.pushers && try_to_leave(runner))
			return;
		sleep_until(runner, clock_earlier(next, leave_at <= now ? now + SOON : leave_at));
	}
}

static int get_ready(struct runner *runner, enum runner_exit last_exit)
{
	struct spool *spool = &runner->spool;

	/* A keeper can get LOOP_POKE as soon as it is forked, so it must inherit a handler. */
	runner->signals = signals_catch((int[]){ SIGCHLD, LOOP_POKE, 0 });
	process_adopt_orphans();
	spool->lock_timeout = LOCK_TIMEOUT;
	job_table_init(&runner->table, spool);
	runner->scheduler.table = runner->pushes.table = &runner->table;
	runner->scheduler.limits.settings = &runner->settings;
	runner->scheduler.throttle = throttle_new(resources_limit(RLIMIT_NPROC));
	runner->listener =
		(struct listener){ .scheduler = &runner->scheduler, .pushes = &runner->pushes };
	runner->reset_timer = wall_timer_open();
	if (runner->signals < 0 || runner->reset_timer < 0 || listener_open(&runner->listener) < 0)
		return -1;

	/* The last runner may have died between replacing live/ and syncing its name. */
	if (last_exit == RUNNER_EXIT_NONE && spool_sync_directory(spool, ".") < 0)
		log_error();
	runner->listener.all = last_exit != RUNNER_EXIT_IDLE;
	runner->sentinel = child_start_sentinel(spool);
	return 0;
}

/*
 * Returns 1 if this process is now the runner, 0 if another is, or -1. It gets ready before it ends
 * the election, because a command that sees a runner relies on it to read the journal and to have a
 * sentinel.
 */
static int become_runner(struct runner *runner, const char *path)
{
	struct spool *spool = &runner->spool;

	/* Our starter has just checked the settings, so an error made since is only logged. */
	if (settings_load(&runner->settings) < 0)
		log_error();
	if (spool_reopen(spool, path, &runner->settings) < 0)
		return -1;

	enum runner_exit last_exit;
	int elected = runner_begin_election(spool, &last_exit);

	if (elected <= 0)
		return elected;
	return get_ready(runner, last_exit) < 0 || runner_end_election(spool) < 0 ? -1 : 1;
}

int runner_main(const char *path)
{
	process_set_name("errand");
	log_role("runner %s", path);
	resources_raise();

	int status = become_runner(&the_runner, path);

	if (status < 0)
		file_write_all(STDOUT_FILENO, error_message(), strlen(error_message()));
	dup2(STDIN_FILENO, STDOUT_FILENO);
	if (status > 0)
		serve(&the_runner);
	return status < 0;
}
