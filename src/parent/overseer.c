#include "parent/overseer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/sweep.h"
#include "base/units.h"
#include "parent/conduit.h"
#include "parent/guard.h"
#include "parent/presence.h"
#include "parent/pulse.h"
#include "parent/ward.h"
#include "spool/bell.h"
#include "spool/lock.h"

struct overseer {
	struct oversight *oversight;
	struct session *session;
	struct ward ward;
	struct conduit out, err;
	struct pulse pulse;
	struct bell bell;
	struct vigil waiter;
	enum tier tier;
};

static bool same_file(int one, int other)
{
	struct stat a, b;

	return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static int start(struct overseer *overseer)
{
	const struct oversight *oversight = overseer->oversight;
	int out = 0, err = 0, status = -1;

	/* What is bound for one file goes through one pipe, and so stays in order. */
	if (!oversight->interactive) {
		out = conduit_open(&overseer->out, STDOUT_FILENO);
		err = !oversight->driver && same_file(STDOUT_FILENO, STDERR_FILENO)
			      ? out
			      : conduit_open(&overseer->err, STDERR_FILENO);
	}
	if (oversight->kill)
		process_adopt_orphans();
	setenv("ERRAND_OWNER", overseer->session->owner, true);
	if (out >= 0 && err >= 0)
		status = ward_start(&overseer->ward, oversight->argv, out, err,
				    overseer->session->umask);
	if (err > 0 && err != out)
		close(err);
	if (out > 0)
		close(out);
	return status;
}

static void announce(const struct overseer *overseer, enum tier tier)
{
	const struct pulse *pulse = &overseer->pulse;
	const char *name = basename(overseer->oversight->argv[0]);
	struct units_text quiet = units_duration(pulse->now - pulse->watchdog.since);
	long self = (long)getpid();

	if (tier == TIER_WARN)
		log_say("%s has made no progress for %s", name, quiet.text);
	else if (tier == TIER_RETRY)
		log_say("%s has made no progress for %s; to cancel it, run: kill %ld", name,
			quiet.text, self);
	else if (overseer->oversight->kill)
		log_say("%s has stalled, with no progress for %s; stopping it", name, quiet.text);
	else
		log_say("%s has stalled, with no progress for %s, and is left running; to cancel it, run: kill %ld",
			name, quiet.text, self);
}

/* Returns when to judge again. */
static msec judge(struct overseer *overseer)
{
	bool excused =
		overseer->waiter.held || overseer->out.held.length || overseer->err.held.length;
	msec next;
	enum tier tier = pulse_check(&overseer->pulse, excused, &next);

	if ((tier == TIER_FAIL) != (overseer->tier == TIER_FAIL) &&
	    presence_mark_stalled(overseer->session, tier == TIER_FAIL) < 0)
		log_error();
	if (tier > overseer->tier)
		announce(overseer, tier);
	overseer->tier = tier;
	overseer->oversight->killed = tier == TIER_FAIL && overseer->oversight->kill;
	return clock_earlier(next, vigil_deadline(&overseer->waiter));
}

static void read_spool(struct overseer *overseer)
{
	struct session *session = overseer->session;
	struct owner owner;

	bell_drain(&overseer->bell);
	vigil_keep(&overseer->waiter, &session->spool, LOCK_LEAD, lock_key(session->owner));
	if (owner_load(&owner, &session->spool, session->owner) == 0)
		pulse_hooks(&overseer->pulse, &owner);
	owner_free(&owner);
}

static void sleep_and_listen(struct overseer *overseer, msec deadline)
{
	enum {
		SIGNALS,
		OUT,
		ERR,
		BELL,
		WAITER
	};
	struct pulse *pulse = &overseer->pulse;
	struct pollfd fds[] = {
		[SIGNALS] = { overseer->ward.signals, POLLIN, 0 },
		[OUT] = conduit_poll(&overseer->out),
		[ERR] = conduit_poll(&overseer->err),
		[BELL] = { overseer->bell.fd, POLLIN, 0 },
		[WAITER] = { overseer->waiter.fd, POLLIN, 0 },
	};

	clock_poll(fds, COUNT_OF(fds), deadline);

	bool was_suspended = ward_tend(&overseer->ward);

	pulse->now = clock_steady();
	if (was_suspended)
		watchdog_usage(&pulse->watchdog, pulse->now);
	if (fds[OUT].revents && conduit_move(&overseer->out))
		pulse_stdout(pulse, overseer->out.held.data, overseer->out.held.length);
	if (fds[ERR].revents && conduit_move(&overseer->err))
		pulse_stderr(pulse);
	if (fds[BELL].revents || fds[WAITER].revents || pulse->now >= deadline)
		read_spool(overseer);
}

static void oversee(struct overseer *overseer)
{
	struct oversight *oversight = overseer->oversight;
	struct sweep sweep = { .reaper = getpid(),
			       .grace = overseer->session->settings.watchdog.grace };

	pulse_begin(&overseer->pulse, oversight->stall, oversight->driver, clock_steady());
	overseer->pulse.guessed = oversight->guessed;
	overseer->pulse.idle = oversight->interactive;
	while (!overseer->ward.ended) {
		msec deadline = oversight->killed ? NEVER : judge(overseer);

		if (oversight->killed && !(deadline = sweep_step(&sweep, clock_steady())))
			deadline = NEVER;
		sleep_and_listen(overseer, deadline);
	}
	if (oversight->killed)
		sweep_finish(&sweep);
	oversight->status = overseer->ward.status;
	sweep_free(&sweep);
	pulse_free(&overseer->pulse);
}

/* A reader that does not read must not keep alive what a signal has ended. */
static void pass_on_the_rest(struct overseer *overseer)
{
	msec deadline = WIFSIGNALED(overseer->ward.status)
				? clock_steady() + overseer->session->settings.watchdog.grace
				: NEVER;

	conduit_close(&overseer->out, deadline);
	conduit_close(&overseer->err, deadline);
	overseer->oversight->incomplete = overseer->out.failed || overseer->err.failed;
}

int overseer_run(struct oversight *oversight, struct session *session)
{
	struct overseer overseer = { .oversight = oversight,
				     .session = session,
				     .out.from = -1,
				     .err.from = -1,
				     .bell.fd = -1,
				     .waiter = VIGIL_NONE };
	bool own = !session->inside.id;
	int guard = own ? guard_post(session) : -1, status = -1;

	if ((own && guard < 0) || presence_begin_watch(session) < 0) {
		guard_dismiss(&guard);
		return -1;
	}
	if (bell_open(&overseer.bell, &session->spool, 0, false) == 0 && start(&overseer) == 0) {
		guard_introduce(guard, overseer.ward.pid);
		oversee(&overseer);
		status = 0;
	}
	bell_close(&overseer.bell, &session->spool);
	vigil_end(&overseer.waiter);

	/* With no ward to pass them to, signals end this process, and the guard does the rest. */
	ward_restore_signals();
	pass_on_the_rest(&overseer);
	if (own && status == 0 && presence_end(session, 0) < 0)
		log_error();
	if (status == 0)
		guard_dismiss(&guard);
	file_close(&guard);
	return status;
}
