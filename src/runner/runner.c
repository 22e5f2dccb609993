#include "runner/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "keeper/loop.h"
#include "os/signals.h"
#include "runner/child.h"
#include "runner/listener.h"
#include "runner/review.h"
#include "runner/team.h"
#include "spool/gc.h"
#include "spool/runner_start.h"

enum {
	LINGER = SECOND, /* so that jobs submitted one by one find it warm */
	PATIENCE = 100,
	LAST_PUSH_TIME = SECOND, /* at a shutdown */
	SOON = 20,
	SPARES = 2 /* keepers with no job */
};

struct runner {
	struct settings settings;
	struct stat settings_file;
	struct spool spool;
	struct board board;
	struct scheduler scheduler;
	struct post post;
	struct listener listener;
	int signals;
	pid_t sentinel, collector;
	msec idle_since, collected_at;
	struct pollfd *fds;
	size_t fd_count;
};

/* Its children are forks that never return here, so a leak checker must be able to find it. */
static struct runner the_runner;

/* A file that has become unreadable leaves the settings as they were. */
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
	crew_dismiss(&runner->scheduler.crew); /* each has a copy of the old ones */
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
			post_reaped(&runner->post, pid, status);
		crew_reaped(&runner->scheduler.crew, pid);
	}
}

/* Does all that is due, and returns when more will be. */
static msec work(struct runner *runner)
{
	struct board *board = &runner->board;

	if (signals_take(SIGCHLD))
		reap(runner);
	if (runner->sentinel <= 0)
		runner->sentinel = child_start_sentinel(&runner->spool);
	refresh_settings(runner);
	scheduler_check_adopted(&runner->scheduler);

	msec now = clock_steady(), next = listener_read(&runner->listener, now);

	for (job_id id; (id = board_take_due(board, now));)
		review_job(&runner->scheduler, id);
	now = clock_steady();

	/* With news unread, a limit could be lower than is known. */
	if (next == NEVER)
		next = scheduler_start(&runner->scheduler, now);
	crew_trim(&runner->scheduler.crew, SPARES);
	next = clock_earlier(next, team_review_all(board, now));
	next = clock_earlier(next, post_dispatch(&runner->post, now));
	board_drop_idle_parties(board);

	if (!runner->collector && (!runner->collected_at || now - runner->collected_at >= MINUTE)) {
		runner->collected_at = now;
		runner->collector = child_start_collector(&runner->spool);
	}
	return clock_earlier(next, board_next_review(board));
}

static bool has_jobs_to_run(struct runner *runner)
{
	return runner->scheduler.count || board_next_review(&runner->board) != NEVER ||
	       (runner->board.unsettled && !runner->scheduler.limits.paused);
}

static bool awaits_a_lead(const struct runner *runner)
{
	for (size_t i = 0; i < runner->board.party_count; i++)
		if (runner->board.parties[i]->lead.held || runner->board.parties[i]->review_team)
			return true;
	return false;
}

/* When it may leave: NEVER while it is needed. */
static msec leaving_time(struct runner *runner, msec now)
{
	bool shutdown = runner->listener.shutdown;
	bool needed = has_jobs_to_run(runner) ||
		      (!shutdown && (runner->post.pending || awaits_a_lead(runner)));

	if (!shutdown)
		runner->post.recalled = false;
	if (needed) {
		runner->idle_since = 0;
		return NEVER;
	}
	if (!runner->idle_since)
		runner->idle_since = now;
	if (shutdown && runner->post.couriers && now < runner->idle_since + LAST_PUSH_TIME)
		return runner->idle_since + LAST_PUSH_TIME;
	if (shutdown && runner->post.couriers)
		post_recall(&runner->post);
	if (runner->post.couriers || runner->collector)
		return NEVER;
	if (!shutdown && now < runner->idle_since + LINGER)
		return runner->idle_since + LINGER;
	crew_dismiss(&runner->scheduler.crew);
	return runner->scheduler.crew.count ? NEVER : now;
}

/* Once it holds LOCK_STAY, no command is making work; and any that has is in the journal. */
static bool try_to_leave(struct runner *runner)
{
	struct spool *spool = &runner->spool;

	if (!lock_take(spool, LOCK_STAY, 0))
		return false;
	if (listener_read(&runner->listener, clock_steady()) != NEVER || has_jobs_to_run(runner) ||
	    (!runner->listener.shutdown && awaits_a_lead(runner))) {
		lock_drop(spool, LOCK_STAY, 0);
		return false;
	}
	if (collect_shelves(spool) == 0)
		summon_mark_rest(spool, runner->board.party_count ? REST_STOPPED : REST_IDLE);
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

static void poll_vigil(struct runner *runner, const struct vigil *vigil, msec *deadline)
{
	poll_for(runner, vigil->fd);
	*deadline = clock_earlier(*deadline, vigil_deadline(vigil));
}

/* `fds` are the crew's lines as they were polled, in order. */
static void hear_crew(struct scheduler *scheduler, const struct pollfd *fds)
{
	for (size_t i = 0; i < scheduler->crew.count; i++) {
		struct hand *hand = &scheduler->crew.hands[i];

		if (hand->line >= 0 && fds++->revents && crew_hear(hand))
			scheduler_finished(scheduler, hand->pid, 0);
	}
}

static void sleep_until(struct runner *runner, msec deadline)
{
	runner->fd_count = 0;
	poll_for(runner, runner->signals);
	poll_for(runner, runner->listener.bell.fd);
	for (size_t i = 0; i < runner->scheduler.crew.count; i++)
		poll_for(runner, runner->scheduler.crew.hands[i].line);
	for (size_t i = 0; i < runner->scheduler.count; i++)
		poll_vigil(runner, &runner->scheduler.keepers[i].adopted, &deadline);
	for (size_t i = 0; i < runner->post.waiter_count; i++)
		poll_vigil(runner, &runner->post.waiters[i], &deadline);
	for (size_t i = 0; i < runner->board.party_count; i++) {
		poll_vigil(runner, &runner->board.parties[i]->lead, &deadline);
		poll_vigil(runner, &runner->board.parties[i]->other_courier, &deadline);
	}
	clock_poll(runner->fds, runner->fd_count, deadline);
	if (runner->fds[0].revents)
		signals_drain();
	if (runner->fds[1].revents)
		bell_drain(&runner->listener.bell);
	hear_crew(&runner->scheduler, runner->fds + 2);
}

static void serve(struct runner *runner)
{
	for (;;) {
		msec next = work(runner), now = clock_steady(),
		     leave_at = leaving_time(runner, now);

		if (leave_at <= now && !runner->post.couriers && try_to_leave(runner))
			return;
		sleep_until(runner, clock_earlier(next, leave_at <= now ? now + SOON : leave_at));
	}
}

static int get_ready(struct runner *runner)
{
	struct spool *spool = &runner->spool;

	/* A keeper can be poked as soon as it is forked, and so must be born with a handler. */
	runner->signals = signals_catch((int[]){ SIGCHLD, LOOP_POKE, 0 });
	process_adopt_orphans();
	spool->patience = PATIENCE;
	runner->board.spool = spool;
	runner->scheduler.board = runner->post.board = &runner->board;
	runner->scheduler.limits.settings = &runner->settings;
	runner->listener =
		(struct listener){ .scheduler = &runner->scheduler, .post = &runner->post };
	if (runner->signals < 0 || listener_open(&runner->listener) < 0)
		return -1;
	enum rest rest = summon_clear_rest(spool);

	/* The last may have died between renewing a shelf and syncing its name. */
	if (rest == REST_NONE && spool_sync_directory(spool, ".") < 0)
		log_error();
	runner->listener.survey = rest != REST_IDLE;
	runner->sentinel = child_start_sentinel(spool);
	return 0;
}

/*
 * Returns 1 if it is now the runner, and 0 if another is. LOCK_RUNNER comes last, since whoever
 * sees it held counts on a runner that listens and whose death would be mended.
 */
static int take_office(struct runner *runner, const char *path)
{
	struct spool *spool = &runner->spool;

	/* Whoever started it has just read the settings; a mistake made since is only logged. */
	if (settings_load(&runner->settings) < 0)
		log_error();
	if (spool_reopen(spool, path, &runner->settings) < 0)
		return -1;
	if (!lock_await(spool, LOCK_ELECTION, 0))
		return spool_fail(spool, "lock", "locks");
	if (lock_held(spool, LOCK_RUNNER, 0, NULL))
		return 0;
	if (get_ready(runner) < 0)
		return -1;
	if (!lock_take(spool, LOCK_RUNNER, 0))
		return spool_fail(spool, "lock", "locks");
	lock_drop(spool, LOCK_ELECTION, 0);
	return 1;
}

int runner_main(const char *path)
{
	process_set_name("errand");
	log_role("runner %s", path);

	int status = take_office(&the_runner, path);

	if (status < 0)
		file_write_all(STDOUT_FILENO, error_message(), strlen(error_message()));
	dup2(STDIN_FILENO, STDOUT_FILENO);
	if (status > 0)
		serve(&the_runner);
	return status < 0;
}
