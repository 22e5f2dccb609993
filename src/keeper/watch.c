#include "keeper/watch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/signals.h"
#include "base/spawn.h"
#include "base/text.h"
#include "base/units.h"
#include "keeper/keeper.h"
#include "spool/summon.h"

enum {
	PUBLISH_DELAY = 200, /* so a short job never writes its progress, and a loud one seldom */
	RETRY_DELAY = 500,
	STDERR_TAIL = 8192,
	LAST_READS =
		64 /* more than empties a pipe, in case something that was spared still writes */
};

static const struct attempt *this_attempt(const struct watch *watch)
{
	return job_last_attempt(&watch->job, job_last_turn(&watch->job));
}

static void store(struct watch *watch, struct sink *sink, const char *bytes, size_t length)
{
	int64_t limit = watch->job.spec.max_output;
	int64_t room = limit - watch->out.size - watch->err.size;
	bool over = limit && (int64_t)length > room;

	if (watch->output_failed)
		return;
	if (over)
		length = room > 0 ? (size_t)room : 0;
	if (sink_store(sink, bytes, length) < 0) {
		watch->output_failed = true;
		monitor_condemn(&watch->monitor, REASON_OUTPUT, "%s", error_message());
	} else if (over) {
		watch->output_failed = true;
		monitor_condemn(&watch->monitor, REASON_OUTPUT,
				"its output went past --max-output %s", units_size(limit).text);
	}
	if (watch->output_failed) {
		buffer_free(&watch->out.backlog);
		buffer_free(&watch->err.backlog);
	}
}

/* Each returns whether anything was there. */
static bool read_stdout(struct watch *watch)
{
	const char *bytes;
	size_t got = sink_read(&watch->out, &bytes), length = got;

	slurm_hear(&watch->slurm, &bytes, &length);
	if (length) {
		store(watch, &watch->out, bytes, length);
		monitor_stdout(&watch->monitor, bytes, length);
	}
	return got > 0;
}

static bool read_stderr(struct watch *watch)
{
	const char *bytes;
	size_t length = sink_read(&watch->err, &bytes);

	if (length == 0)
		return false;
	store(watch, &watch->err, bytes, length);
	monitor_stderr(&watch->monitor);
	buffer_add(&watch->stderr_tail, bytes, length);
	if (slurm_is_launcher(&watch->job.spec))
		slurm_overhear(&watch->slurm, &watch->stderr_tail);
	if (watch->stderr_tail.length > STDERR_TAIL)
		buffer_consume(&watch->stderr_tail, watch->stderr_tail.length - STDERR_TAIL);
	return true;
}

static bool lacks_room(const struct watch *watch)
{
	return watch->out.backlog.length || watch->err.backlog.length;
}

static msec store_backlog(struct watch *watch, msec now)
{
	if (lacks_room(watch) && now >= watch->store_at) {
		store(watch, &watch->out, "", 0);
		store(watch, &watch->err, "", 0);
		watch->store_at = now + RETRY_DELAY;
	}
	return lacks_room(watch) ? watch->store_at : NEVER;
}

/* A job whose record is gone or damaged can be neither cancelled nor reported, so it is stopped. */
static void reread(struct watch *watch)
{
	struct job job;

	if (record_load(&job, watch->spool, watch->job.id, RECORD_READ) < 0) {
		watch->told_to_stop = watch->told_to_stop || errno == ENOENT || errno == EBADMSG;
		log_error();
		return;
	}
	watch->told_to_stop = job.stop.reason != REASON_NONE;
	if (!watch->told_to_stop && !watch->sweep_at && feed_more(&watch->feed, &job) < 0)
		log_error();
	job_free(&job);
	monitor_reports(&watch->monitor, watch->spool, watch->job.id, this_attempt(watch));
	vigil_keep(&watch->waiter, watch->spool, LOCK_LEND, watch->job.id);
}

static void log_stale(const struct watch *watch, const struct job *job)
{
	struct progress progress = monitor_progress(&watch->monitor);
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	const char *facts[] = { job->session, job->spec.agent, attempt->model, progress.activity };

	for (size_t i = 0; i < COUNT_OF(facts); i++)
		facts[i] = facts[i] ? facts[i] : "none";
	log_say("job " JOB_ID " is stale: session %s, agent %s, model %s, %" PRId64
		" tool calls, last activity %s, %s ago",
		job->id, facts[0], facts[1], facts[2],
		progress.usage.tool_calls > 0 ? progress.usage.tool_calls : 0, facts[3],
		units_duration(watch->monitor.now - watch->monitor.watchdog.since).text);
}

static int write_notes(struct watch *watch, const char *session, const char *model, int64_t taken)
{
	bool stale = watch->monitor.stale;
	struct record record;

	if (record_open(&record, watch->spool, watch->job.id, RECORD_WRITE) < 0)
		return -1;

	int status = verdict_note(&record, session, model, taken);

	if (status == 0 && stale != record.job.stale) {
		if (stale)
			log_stale(watch, &record.job);
		status = record_append(&record,
				       (struct event){ .type = stale ? EVENT_STALE : EVENT_FRESH });
	}
	record_close(&record, NULL);
	return status;
}

/* Tells the record what has been learnt, so that it is known even if this keeper dies. */
static msec take_notes(struct watch *watch, msec now)
{
	const struct monitor *monitor = &watch->monitor;
	const struct stream_state *state = monitor->stream ? stream_state(monitor->stream) : NULL;
	const char *session = state ? state->session : NULL;
	int64_t taken = feed_confirm(&watch->feed, monitor->inputs_taken);

	if (monitor->fault == FAULT_SESSION ||
	    (text_equal(session, watch->session) && taken == watch->taken &&
	     monitor->stale == watch->stale))
		return NEVER;
	if (now < watch->note_at)
		return watch->note_at;
	if (write_notes(watch, session, state ? state->model : NULL, taken) < 0)
		return watch->note_at = now + RETRY_DELAY;
	free(watch->session);
	watch->session = xstrdup(session);
	watch->taken = taken;
	watch->stale = monitor->stale;
	return NEVER;
}

static msec publish(struct watch *watch, msec now)
{
	struct monitor *monitor = &watch->monitor;

	if (!monitor->changed)
		return NEVER;
	if (!watch->publish_at)
		watch->publish_at = now + PUBLISH_DELAY;
	if (now < watch->publish_at)
		return watch->publish_at;

	struct progress progress = monitor_progress(monitor);

	progress_publish(watch->spool, watch->job.id, this_attempt(watch), &progress,
			 monitor->reports_read);
	monitor->changed = false;
	watch->publish_at = 0;
	return NEVER;
}

/* Returns whether any child is left. */
static bool reap(struct watch *watch)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == watch->leader) {
			watch->leader = watch->sweep.group = 0;
			watch->status = status;
		}
		if (!watch->leader)
			watch->sweep_at = watch->monitor.now;
	}
	return pid == 0;
}

/* Only if the CLI itself leads the group: a launcher needs its chance to pass the stop on. */
static bool is_abrupt(const struct watch *watch)
{
	const struct job_spec *spec = &watch->job.spec;

	return spec->agent && !spec->launcher.count && driver_traits(watch->launch.driver)->abrupt;
}

/* Returns when to take the next step in stopping it, or NEVER; or 0 once nothing is left. */
static msec stop(struct watch *watch, msec now)
{
	if (!watch->sweep_at && (watch->told_to_stop || watch->monitor.verdict != REASON_NONE)) {
		bool asked = slurm_is_launcher(&watch->job.spec) && !watch->slurm.queued &&
			     slurm_cancel(watch->launch.token, &watch->launch.environment);

		if (watch->leader && is_abrupt(watch))
			kill(-watch->leader, SIGKILL);
		watch->sweep_at = asked ? now + watch->sweep.grace : now;
	}
	if (!watch->sweep_at)
		return NEVER;
	if (now >= watch->sweep_at)
		watch->sweep_at = sweep_step(&watch->sweep, now);
	return watch->sweep_at;
}

static msec tend(struct watch *watch, msec now)
{
	bool paused = watch->waiter.held || watch->slurm.queued || lacks_room(watch);
	msec deadline = watch->sweep_at ? NEVER : monitor_check(&watch->monitor, paused);

	deadline = clock_earlier(deadline, take_notes(watch, now));
	deadline = clock_earlier(deadline, publish(watch, now));
	if (watch->monitor.answered)
		feed_answered(&watch->feed);
	deadline = clock_earlier(deadline, vigil_deadline(&watch->waiter));
	return clock_earlier(deadline, watch->runner.fd < 0 ? now + SECOND : NEVER);
}

static void sleep_and_read(struct watch *watch, msec deadline)
{
	enum {
		SIGNALS,
		OUT,
		ERR,
		FEED,
		RUNNER,
		WAITER
	};
	struct pollfd fds[] = {
		[SIGNALS] = { watch->signals, POLLIN, 0 },
		[OUT] = { watch->out.backlog.length ? -1 : watch->out.pipe, POLLIN, 0 },
		[ERR] = { watch->err.backlog.length ? -1 : watch->err.pipe, POLLIN, 0 },
		[FEED] = { feed_write(&watch->feed), POLLOUT, 0 },
		[RUNNER] = { watch->runner.fd, POLLIN, 0 },
		[WAITER] = { watch->waiter.fd, POLLIN, 0 },
	};

	clock_poll(fds, COUNT_OF(fds), deadline);
	watch->monitor.now = clock_steady();
	if (fds[OUT].revents)
		read_stdout(watch);
	if (fds[ERR].revents)
		read_stderr(watch);
	if (fds[SIGNALS].revents)
		signals_drain();
	if (fds[WAITER].revents || vigil_deadline(&watch->waiter) != NEVER)
		vigil_keep(&watch->waiter, watch->spool, LOCK_LEND, watch->job.id);

	/* With no runner to poke it, or a spool that is gone, it must look for itself. */
	bool alone =
		fds[RUNNER].revents || (watch->runner.fd < 0 && watch->monitor.now >= deadline);

	if (alone && summon_watch(watch->spool, &watch->runner) < 0)
		log_error();
	if (signals_take(KEEPER_POKE) || alone)
		reread(watch);
}

static void run_until_dead(struct watch *watch)
{
	for (;;) {
		msec now = watch->monitor.now;

		if (signals_take(SIGCHLD) && !reap(watch))
			return;

		msec deadline = store_backlog(watch, now);

		deadline = clock_earlier(deadline, tend(watch, now));

		msec step_at = stop(watch, now);

		if (step_at == 0)
			return;
		sleep_and_read(watch, clock_earlier(deadline, step_at));
	}
}

static void read_the_rest(struct watch *watch)
{
	for (int reads = 0; reads < LAST_READS; reads++) {
		while (lacks_room(watch) && !watch->told_to_stop) {
			clock_poll(NULL, 0,
				   store_backlog(watch, clock_steady()) == NEVER ? 0
										 : watch->store_at);
			reread(watch);
		}

		bool any = read_stdout(watch);

		if (!read_stderr(watch) && !any)
			break;
	}
	if (watch->monitor.stream)
		monitor_stdout(&watch->monitor, "", 0);
	monitor_reports(&watch->monitor, watch->spool, watch->job.id, this_attempt(watch));

	bool stored = sink_close(&watch->out) == 0;

	if (sink_close(&watch->err) < 0 || !stored)
		monitor_condemn(&watch->monitor, REASON_OUTPUT, "%s", error_message());
}

/* An srun that was killed may have left its job in the queue, or on a node. */
static void finish_slurm(struct watch *watch)
{
	if (!slurm_is_launcher(&watch->job.spec))
		return;
	if (watch->slurm.queued || WIFSIGNALED(watch->status))
		slurm_cancel(watch->launch.token, &watch->launch.environment);
	watch->status = slurm_status(&watch->slurm, watch->status);
}

/* srun's own failures are not the job's. */
static void judge_slurm(const struct watch *watch, struct verdict *verdict)
{
	struct outcome *outcome = &verdict->ending.outcome;

	if (!watch->slurm.queued || watch->monitor.verdict != REASON_NONE ||
	    !WIFEXITED(watch->status))
		return;

	char *ending = spawn_describe(watch->status, &watch->stderr_tail);

	outcome->reason = REASON_LAUNCH;
	outcome->fault = FAULT_NONE;
	outcome->error = arena_printf(&verdict->arena, "before the job started, srun %s", ending);
	free(ending);
}

void watch_attempt(struct watch *watch, struct verdict *verdict)
{
	struct monitor *monitor = &watch->monitor;

	watch->sweep = (struct sweep){ .reaper = getpid(),
				       .group = watch->leader,
				       .grace = watch->spool->settings->watchdog.grace };
	watch->slurm.queued = slurm_is_launcher(&watch->job.spec);
	watch->status = SIGKILL; /* stands only for a leader that even that could not end */
	monitor_begin(monitor, &watch->job, watch->launch.driver, clock_steady());
	if (summon_watch(watch->spool, &watch->runner) < 0)
		log_error();

	run_until_dead(watch);
	if (watch->sweep.survivors)
		log_say("%zu of its processes outlived KILL", watch->sweep.survivors);
	read_the_rest(watch);
	finish_slurm(watch);

	verdict_judge(verdict, monitor, watch->status, &watch->stderr_tail);
	judge_slurm(watch, verdict);
	verdict->ending.stdout_size = watch->out.size;
	verdict->ending.stderr_size = watch->err.size;
	verdict->wrote_files = watch->out.size || watch->err.size;

	/* To have answered, it must have taken its first input, whether or not it said so. */
	if (monitor->fault != FAULT_SESSION)
		verdict->taken = feed_confirm(
			&watch->feed, monitor->inputs_taken
					      ? monitor->inputs_taken
					      : verdict->ending.outcome.reason == REASON_NONE);
	verdict_check_schema(verdict, watch->spool, &watch->job,
			     monitor->stream ? stream_state(monitor->stream)->structured : NULL);
}
