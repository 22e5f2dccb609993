#include "parent/watch/supervisor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/units.h"
#include "os/process.h"
#include "os/sweep.h"
#include "parent/presence.h"
#include "parent/watch/activity.h"
#include "parent/watch/foreground.h"
#include "parent/watch/guard.h"
#include "parent/watch/passthrough.h"
#include "spool/role.h"
#include "spool/wakeup.h"

struct supervisor {
	struct supervision *supervision;
	struct caller *caller;
	struct foreground program;
	struct passthrough out, err;
	struct activity activity;
	struct wakeup wakeup;
	struct lock_watch waiter;
	enum tier tier;
};

static bool same_file(int one, int other)
{
	struct stat a, b;

	return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static int start(struct supervisor *supervisor)
{
	const struct supervision *supervision = supervisor->supervision;
	const char *owner = supervisor->caller->owner;
	int out = 0, err = 0, status = -1;

	/* If stdout and stderr are one file they share one pipe, which keeps their order. */
	if (!supervision->interactive) {
		out = passthrough_open(&supervisor->out, STDOUT_FILENO);
		err = !supervision->driver && same_file(STDOUT_FILENO, STDERR_FILENO)
			      ? out
			      : passthrough_open(&supervisor->err, STDERR_FILENO);
	}
	if (supervision->kill)
		process_adopt_orphans();
	setenv("ERRAND_OWNER", owner ? owner : OWNER_NOBODY, true);
	if (out >= 0 && err >= 0)
		status = foreground_start(&supervisor->program, supervision->argv, out, err,
					  supervisor->caller->umask);
	if (err > 0 && err != out)
		close(err);
	if (out > 0)
		close(out);
	return status;
}

static void report_stall(const struct supervisor *supervisor, enum tier tier)
{
	const struct activity *activity = &supervisor->activity;
	const char *name = basename(supervisor->supervision->argv[0]);
	struct units_text quiet = units_duration(activity->now - activity->watchdog.since);
	long self = (long)getpid();

	if (tier == TIER_WARN)
		log_say("%s has made no progress for %s", name, quiet.text);
	else if (tier == TIER_RETRY)
		log_say("%s has made no progress for %s; to cancel it, run: kill %ld", name,
			quiet.text, self);
	else if (supervisor->supervision->kill)
		log_say("%s has stalled, with no progress for %s; stopping it", name, quiet.text);
	else
		log_say("%s has stalled, with no progress for %s, and is left running; to cancel it, run: kill %ld",
			name, quiet.text, self);
}

/* Returns the time of the next check. */
static msec check_progress(struct supervisor *supervisor)
{
	bool excused = supervisor->waiter.held || supervisor->out.held.length ||
		       supervisor->err.held.length;
	msec next;
	enum tier tier = activity_check(&supervisor->activity, excused, &next);

	if ((tier == TIER_FAIL) != (supervisor->tier == TIER_FAIL) &&
	    presence_mark_stalled(supervisor->caller, tier == TIER_FAIL) < 0)
		log_error();
	if (tier > supervisor->tier)
		report_stall(supervisor, tier);
	supervisor->tier = tier;
	supervisor->supervision->killed = tier == TIER_FAIL && supervisor->supervision->kill;
	return clock_earlier(next, lock_watch_deadline(&supervisor->waiter));
}

static void read_spool(struct supervisor *supervisor)
{
	struct caller *caller = supervisor->caller;
	struct owner owner;

	wakeup_drain(&supervisor->wakeup);
	role_watch_owner_wait(&supervisor->waiter, &caller->spool, caller->owner);
	if (owner_load(&owner, &caller->spool, caller->owner) == 0)
		activity_hooks(&supervisor->activity, &owner);
	owner_free(&owner);
}

static void wait_for_event(struct supervisor *supervisor, msec deadline)
{
	enum {
		SIGNALS,
		OUT,
		ERR,
		WAKEUP,
		WAITER
	};
	struct activity *activity = &supervisor->activity;
	struct pollfd fds[] = {
		[SIGNALS] = { supervisor->program.signals, POLLIN, 0 },
		[OUT] = passthrough_poll(&supervisor->out),
		[ERR] = passthrough_poll(&supervisor->err),
		[WAKEUP] = { supervisor->wakeup.fd, POLLIN, 0 },
		[WAITER] = { supervisor->waiter.fd, POLLIN, 0 },
	};

	clock_poll(fds, COUNT_OF(fds), deadline);

	bool was_suspended = foreground_tend(&supervisor->program);

	activity->now = clock_steady();
	if (was_suspended)
		watchdog_usage(&activity->watchdog, activity->now);
	if (fds[OUT].revents && passthrough_move(&supervisor->out))
		activity_stdout(activity, supervisor->out.held.data, supervisor->out.held.length);
	if (fds[ERR].revents && passthrough_move(&supervisor->err))
		activity_stderr(activity);
	if (fds[WAKEUP].revents || fds[WAITER].revents || activity->now >= deadline)
		read_spool(supervisor);
}

static void supervise(struct supervisor *supervisor)
{
	struct supervision *supervision = supervisor->supervision;
	struct sweep sweep = { .reaper = getpid(),
			       .grace = supervisor->caller->settings.watchdog.grace };

	activity_begin(&supervisor->activity, supervision->stall, supervision->driver,
		       clock_steady());
	supervisor->activity.guessed = supervision->guessed;
	supervisor->activity.idle = supervision->interactive;
	while (!supervisor->program.ended) {
		msec deadline = supervision->killed ? NEVER : check_progress(supervisor);

		if (supervision->killed && !(deadline = sweep_step(&sweep, clock_steady())))
			deadline = NEVER;
		wait_for_event(supervisor, deadline);
	}
	if (supervision->killed)
		sweep_finish(&sweep);
	supervision->status = supervisor->program.status;
	sweep_free(&sweep);
	activity_free(&supervisor->activity);
}

/* After a signal has ended the program, a stuck reader gets only the grace period. */
static void pass_on_the_rest(struct supervisor *supervisor)
{
	msec deadline = WIFSIGNALED(supervisor->program.status)
				? clock_steady() + supervisor->caller->settings.watchdog.grace
				: NEVER;

	passthrough_close(&supervisor->out, deadline);
	passthrough_close(&supervisor->err, deadline);
	supervisor->supervision->incomplete = supervisor->out.failed || supervisor->err.failed;
}

int supervisor_run(struct supervision *supervision, struct caller *caller)
{
	struct supervisor supervisor = { .supervision = supervision,
					 .caller = caller,
					 .out.from = -1,
					 .err.from = -1,
					 .wakeup.fd = -1,
					 .waiter = LOCK_WATCH_NONE };
	bool own = !caller->inside.id;
	int guard = own ? guard_start(caller) : -1, status = -1;

	if ((own && guard < 0) || presence_begin_watch(caller) < 0) {
		guard_dismiss(&guard);
		return -1;
	}
	if (wakeup_open(&supervisor.wakeup, &caller->spool, 0, false) == 0 &&
	    start(&supervisor) == 0) {
		guard_set_program(guard, supervisor.program.pid);
		supervise(&supervisor);
		status = 0;
	}
	wakeup_close(&supervisor.wakeup, &caller->spool);
	lock_watch_end(&supervisor.waiter);

	/* From here on a signal ends this process, and the guard closes the owner. */
	foreground_restore_signals();
	pass_on_the_rest(&supervisor);
	if (own && status == 0 && presence_end(caller, 0) < 0)
		log_error();
	if (status == 0)
		guard_dismiss(&guard);
	file_close(&guard);
	return status;
}
