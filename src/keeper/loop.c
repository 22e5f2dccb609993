#include "keeper/loop.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "keeper/check.h"
#include "keeper/inquiries.h"
#include "os/signals.h"
#include "os/spawn.h"
#include "spool/role.h"
#include "spool/runner_start.h"

enum {
	PUBLISH_DELAY = 200, /* so a short job never writes its progress, and a loud one seldom */
	RETRY_DELAY = 500,
	CANCEL_WAIT = 2 * SECOND, /* for an agent to end its turn when asked to */
	EXIT_WAIT = 3 * SECOND,	  /* for it to exit once its stdin is closed */
	STDERR_TAIL = 8192,
	LAST_READS = 64 /* enough to empty a pipe, and a limit if a survivor goes on writing */
};

static const struct attempt *this_attempt(const struct loop *loop)
{
	return job_last_attempt(&loop->job, job_last_turn(&loop->job));
}

static void store(struct loop *loop, struct output *output, const char *bytes, size_t length)
{
	int64_t limit = loop->job.spec.max_output;
	int64_t room = limit - loop->out.size - loop->err.size;
	bool over = limit && (int64_t)length > room;

	if (loop->output_failed)
		return;
	if (over)
		length = room > 0 ? (size_t)room : 0;
	if (output_store(output, bytes, length) < 0) {
		loop->output_failed = true;
		monitor_request_stop(&loop->monitor, REASON_OUTPUT, "%s", error_message());
	} else if (over) {
		loop->output_failed = true;
		monitor_request_stop(&loop->monitor, REASON_OUTPUT,
				     "its output went past --max-output %s",
				     units_size(limit).text);
	}
	if (loop->output_failed) {
		buffer_free(&loop->out.backlog);
		buffer_free(&loop->err.backlog);
	}
}

static bool take_output(void *context, const char *bytes, size_t length)
{
	struct loop *loop = context;
	size_t texts = loop->monitor.texts;

	store(loop, &loop->out, bytes, length);
	monitor_stdout(&loop->monitor, bytes, length);
	return loop->monitor.texts > texts;
}

void loop_choose_protocol(struct loop *loop, const struct job *job)
{
	const struct launch *launch = &loop->launch;

	loop->input.protocol = protocol_new(&(struct protocol_setup){
		.driver = launch->driver,
		.access = job->spec.access,
		.ask = job->spec.ask,
		.directory = job->spec.directory,
		.session = job->conversing ? job->session : NULL,
		.model = launch->passed_model ? NULL : job_planned_model(job),
		.effort = launch->passed_effort ? NULL : job->spec.effort,
		.to_agent = &loop->input.pending,
		.on_output = take_output,
		.context = loop,
	});
}

/* read_stdout() and read_stderr() return whether the pipe held anything. */
static bool read_stdout(struct loop *loop)
{
	const char *bytes;
	size_t got = output_read(&loop->out, &bytes), length = got;

	launcher_read_stdout(&loop->launcher, &bytes, &length);
	if (length && loop->input.protocol)
		protocol_receive(loop->input.protocol, bytes, length);
	else if (length)
		take_output(loop, bytes, length);
	return got > 0;
}

static bool read_stderr(struct loop *loop)
{
	const char *bytes;
	size_t length = output_read(&loop->err, &bytes);

	if (length == 0)
		return false;
	store(loop, &loop->err, bytes, length);
	monitor_stderr(&loop->monitor);
	buffer_add(&loop->stderr_tail, bytes, length);
	launcher_read_stderr(&loop->launcher, &loop->stderr_tail);
	if (loop->stderr_tail.length > STDERR_TAIL)
		buffer_consume(&loop->stderr_tail, loop->stderr_tail.length - STDERR_TAIL);
	return true;
}

static bool lacks_room(const struct loop *loop)
{
	return loop->out.backlog.length || loop->err.backlog.length;
}

static msec store_backlog(struct loop *loop, msec now)
{
	if (lacks_room(loop) && now >= loop->store_at) {
		store(loop, &loop->out, "", 0);
		store(loop, &loop->err, "", 0);
		loop->store_at = now + RETRY_DELAY;
	}
	return lacks_room(loop) ? loop->store_at : NEVER;
}

/* A job whose record is gone or damaged can be neither cancelled nor reported, so it is stopped. */
static void reread(struct loop *loop)
{
	struct job job;
	enum spool_status loaded = record_load(&job, loop->spool, loop->job.id, RECORD_READ);

	if (loaded < 0) {
		loop->told_to_stop = loop->told_to_stop || spool_is_lost(loaded);
		log_error();
		return;
	}
	loop->told_to_stop = job.stop.reason != REASON_NONE;
	if (!loop->told_to_stop && !loop->sweep_at && input_more(&loop->input, &job) < 0)
		log_error();
	inquiries_take_answer(loop, &job);
	job_free(&job);
	monitor_reports(&loop->monitor, loop->spool, loop->job.id, this_attempt(loop));
	role_watch_lender(&loop->waiter, loop->spool, loop->job.id);
}

static void log_stale(const struct loop *loop, const struct job *job)
{
	struct progress progress = monitor_progress(&loop->monitor);
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	const char *facts[] = { job->session, job->spec.agent, attempt->model, progress.activity };

	for (size_t i = 0; i < COUNT_OF(facts); i++)
		facts[i] = facts[i] ? facts[i] : "none";
	log_say("job " JOB_ID " is stale: session %s, agent %s, model %s, %" PRId64
		" tool calls, last activity %s, %s ago",
		job->id, facts[0], facts[1], facts[2],
		progress.usage.tool_calls > 0 ? progress.usage.tool_calls : 0, facts[3],
		units_duration(loop->monitor.now - loop->monitor.watchdog.since).text);
}

static int write_state(struct loop *loop, const char *session, const char *model, int64_t taken)
{
	bool stale = loop->monitor.stale;
	struct record record;

	if (record_open(&record, loop->spool, loop->job.id, RECORD_WRITE) < 0)
		return -1;

	int status = verdict_record_heard(&record, session, model, taken);

	if (status == 0 && stale != record.job.stale) {
		if (stale)
			log_stale(loop, &record.job);
		status = record_append(&record,
				       (struct event){ .type = stale ? EVENT_STALE : EVENT_FRESH });
	}
	record_close(&record, NULL);
	return status;
}

/* Records the session, the messages taken and staleness, in case this keeper dies. */
static msec save_state(struct loop *loop, msec now)
{
	const struct monitor *monitor = &loop->monitor;
	const struct stream_state *state = monitor->stream ? stream_state(monitor->stream) : NULL;
	const char *session = state ? state->session : NULL;
	int64_t taken = input_confirm(&loop->input, monitor->inputs_taken);

	if (monitor->fault == FAULT_SESSION ||
	    (text_equal(session, loop->session) && taken == loop->taken &&
	     monitor->stale == loop->stale))
		return NEVER;
	if (now < loop->save_at)
		return loop->save_at;
	if (write_state(loop, session, state ? state->model : NULL, taken) < 0)
		return loop->save_at = now + RETRY_DELAY;
	free(loop->session);
	loop->session = xstrdup(session);
	loop->taken = taken;
	loop->stale = monitor->stale;
	return NEVER;
}

static msec publish_progress(struct loop *loop, msec now)
{
	struct monitor *monitor = &loop->monitor;

	if (!monitor->changed)
		return NEVER;
	if (!loop->publish_at)
		loop->publish_at = now + PUBLISH_DELAY;
	if (now < loop->publish_at)
		return loop->publish_at;

	struct progress progress = monitor_progress(monitor);

	progress_publish(loop->spool, loop->job.id, this_attempt(loop), &progress,
			 monitor->reports_read);
	monitor->changed = false;
	loop->publish_at = 0;
	return NEVER;
}

/* Returns whether any child is left. */
static bool reap(struct loop *loop)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == loop->leader) {
			loop->leader = loop->sweep.group = 0;
			loop->status = status;
		}
		if (!loop->leader)
			loop->sweep_at = loop->monitor.now;
	}
	return pid == 0;
}

/* Whether to kill the CLI with no TERM. Never through a launcher, which must pass the stop on. */
static bool is_abrupt(const struct loop *loop)
{
	const struct job_spec *spec = &loop->job.spec;

	return spec->agent && loop->launch.driver && !spec->launcher.count &&
	       driver_traits(loop->launch.driver)->abrupt;
}

/* Returns when to start signalling it. An agent that is asked first can save its session. */
static msec begin_stop(struct loop *loop, msec now)
{
	struct protocol *protocol = loop->input.protocol;

	if (protocol && protocol_cancel(protocol) && loop->leader && !loop->launcher.type)
		return now + clock_earlier(CANCEL_WAIT, loop->sweep.grace);

	bool asked = !loop->launcher.queued && launcher_cancel(&loop->launcher);

	return asked ? now + loop->sweep.grace : now;
}

/* Returns when to take the next step in stopping it, or NEVER; or 0 once nothing is left. */
static msec advance_stop(struct loop *loop, msec now)
{
	if (!loop->exit_by && loop->input.protocol && loop->input.protocol->finished)
		loop->exit_by = now + EXIT_WAIT;
	if (!loop->sweep_at) {
		loop->overstayed = loop->exit_by && now >= loop->exit_by;
		if (loop->overstayed || loop->told_to_stop ||
		    loop->monitor.stop_reason != REASON_NONE)
			loop->sweep_at = begin_stop(loop, now);
	}
	if (!loop->sweep_at)
		return loop->exit_by ? loop->exit_by : NEVER;
	if (now < loop->sweep_at)
		return loop->sweep_at;
	if (loop->leader && is_abrupt(loop))
		kill(-loop->leader, SIGKILL);
	return loop->sweep_at = sweep_step(&loop->sweep, now);
}

/* Returns when the open question must be looked at again, or NEVER. */
static msec tend_protocol(struct loop *loop, msec now)
{
	if (!loop->input.protocol)
		return NEVER;
	if (inquiries_close_overdue(loop, now))
		reread(loop);
	inquiries_answer(loop, now);
	loop->monitor.announced_tools = loop->input.protocol->announced_tools;
	return loop->asking.number ? loop->asking.deadline : NEVER;
}

/* Does whatever is due, short of stopping the job. Returns when to do so again. */
static msec tend(struct loop *loop, msec now)
{
	msec answer_by = tend_protocol(loop, now);
	bool paused = loop->waiter.held || loop->launcher.queued || lacks_room(loop) ||
		      loop->asking.number;
	msec deadline =
		loop->sweep_at || loop->exit_by ? NEVER : monitor_check(&loop->monitor, paused);

	deadline = clock_earlier(deadline, answer_by);
	deadline = clock_earlier(deadline, save_state(loop, now));
	deadline = clock_earlier(deadline, publish_progress(loop, now));
	if (loop->monitor.answered)
		input_answered(&loop->input);
	deadline = clock_earlier(deadline, lock_watch_deadline(&loop->waiter));
	return clock_earlier(deadline, loop->runner.fd < 0 ? now + SECOND : NEVER);
}

static void sleep_and_read(struct loop *loop, msec deadline)
{
	enum {
		SIGNALS,
		OUT,
		ERR,
		INPUT,
		RUNNER,
		WAITER
	};
	struct pollfd fds[] = {
		[SIGNALS] = { loop->signals, POLLIN, 0 },
		[OUT] = { loop->out.backlog.length ? -1 : loop->out.pipe, POLLIN, 0 },
		[ERR] = { loop->err.backlog.length ? -1 : loop->err.pipe, POLLIN, 0 },
		[INPUT] = { input_write(&loop->input), POLLOUT, 0 },
		[RUNNER] = { loop->runner.fd, POLLIN, 0 },
		[WAITER] = { loop->waiter.fd, POLLIN, 0 },
	};

	clock_poll(fds, COUNT_OF(fds), deadline);
	loop->monitor.now = clock_steady();
	if (fds[OUT].revents)
		read_stdout(loop);
	if (fds[ERR].revents)
		read_stderr(loop);
	if (fds[SIGNALS].revents)
		signals_drain();
	if (fds[WAITER].revents || lock_watch_deadline(&loop->waiter) != NEVER)
		role_watch_lender(&loop->waiter, loop->spool, loop->job.id);

	/* With no runner to signal it, the keeper must read the record unprompted. */
	bool alone = fds[RUNNER].revents || (loop->runner.fd < 0 && loop->monitor.now >= deadline);

	if (alone && runner_watch(loop->spool, &loop->runner) < 0)
		log_error();
	if (signals_take(LOOP_POKE) || alone)
		reread(loop);
}

static void run_until_dead(struct loop *loop)
{
	for (;;) {
		msec now = loop->monitor.now;

		if (signals_take(SIGCHLD) && !reap(loop))
			return;
		budget_charge(&loop->budget, loop->spool, &loop->job, &loop->monitor);

		msec deadline = store_backlog(loop, now);

		deadline = clock_earlier(deadline, tend(loop, now));

		msec step_at = advance_stop(loop, now);

		if (step_at == 0)
			return;
		sleep_and_read(loop, clock_earlier(deadline, step_at));
	}
}

static void read_the_rest(struct loop *loop)
{
	for (int reads = 0; reads < LAST_READS; reads++) {
		while (lacks_room(loop) && !loop->told_to_stop) {
			clock_poll(NULL, 0,
				   store_backlog(loop, clock_steady()) == NEVER ? 0
										: loop->store_at);
			reread(loop);
		}

		bool any = read_stdout(loop);

		if (!read_stderr(loop) && !any)
			break;
	}
	if (loop->input.protocol)
		protocol_receive(loop->input.protocol, "", 0);
	if (loop->monitor.stream)
		monitor_stdout(&loop->monitor, "", 0);
	monitor_reports(&loop->monitor, loop->spool, loop->job.id, this_attempt(loop));

	bool stored = output_close(&loop->out) == 0;

	if (output_close(&loop->err) < 0 || !stored)
		monitor_request_stop(&loop->monitor, REASON_OUTPUT, "%s", error_message());
}

/* A launcher that failed before the job started has told nothing about the job. */
static void judge_launcher(const struct loop *loop, struct verdict *verdict)
{
	struct outcome *outcome = &verdict->ending.outcome;

	if (!loop->launcher.queued || loop->monitor.stop_reason != REASON_NONE ||
	    !WIFEXITED(loop->status))
		return;

	char *ending = spawn_describe(loop->status, &loop->stderr_tail);

	outcome->reason = REASON_LAUNCH;
	outcome->fault = FAULT_NONE;
	outcome->error = arena_printf(&verdict->arena, "before the job started, %s %s",
				      loop->launcher.type->program, ending);
	free(ending);
}

/* The protocol may know more of a stall or an unclassified error. */
static void add_protocol_detail(const struct loop *loop, struct verdict *verdict)
{
	struct outcome *outcome = &verdict->ending.outcome;
	char *more = loop->input.protocol ? protocol_explain(loop->input.protocol) : NULL;

	if (more && outcome->error &&
	    (outcome->reason == REASON_STALLED || outcome->fault == FAULT_OTHER))
		outcome->error = arena_printf(&verdict->arena, "%s; %s", outcome->error, more);
	free(more);
}

static void judge(struct loop *loop, struct verdict *verdict)
{
	struct monitor *monitor = &loop->monitor;

	/* An agent that had ended its turn did not fail by being slow to exit. */
	if (loop->overstayed)
		loop->status = 0;
	verdict_judge(verdict, monitor, loop->status, &loop->stderr_tail);
	add_protocol_detail(loop, verdict);
	judge_launcher(loop, verdict);
	launch_list_withheld(&loop->launch, &loop->job.spec,
			     monitor->stream ? stream_state(monitor->stream) : NULL,
			     &verdict->withheld);
	verdict->ending.outcome.withheld = list_view(&verdict->withheld);
	verdict->ending.stdout_size = loop->out.size;
	verdict->ending.stderr_size = loop->err.size;
	verdict->wrote_files = loop->out.size || loop->err.size;

	/* To have answered, it must have taken its first input, whether or not it said so. */
	if (monitor->fault != FAULT_SESSION)
		verdict->taken = input_confirm(
			&loop->input, monitor->inputs_taken
					      ? monitor->inputs_taken
					      : verdict->ending.outcome.reason == REASON_NONE);
	if (this_attempt(loop)->kind != ATTEMPT_WORK)
		check_judge(verdict, &loop->job, loop->status, &loop->stderr_tail);
	else
		verdict_check_schema(verdict, loop->spool, &loop->job,
				     monitor->stream ? stream_state(monitor->stream)->structured
						     : NULL);
}

void loop_run(struct loop *loop, struct verdict *verdict)
{
	struct monitor *monitor = &loop->monitor;

	loop->sweep = (struct sweep){ .reaper = getpid(),
				      .group = loop->leader,
				      .grace = loop->spool->settings->watchdog.grace };

	/* reap() replaces this, unless even KILL cannot end the job's process. */
	loop->status = SIGKILL;
	monitor_begin(monitor, &loop->job, loop->launch.driver, clock_steady());
	monitor_set_environment(monitor, &loop->launch.environment);
	if (runner_watch(loop->spool, &loop->runner) < 0)
		log_error();

	run_until_dead(loop);
	if (loop->sweep.survivors)
		log_say("%zu of its processes outlived KILL", loop->sweep.survivors);
	read_the_rest(loop);
	budget_charge(&loop->budget, loop->spool, &loop->job, monitor);
	if (loop->input.failed)
		monitor_request_stop(monitor, REASON_DEPENDENCY,
				     "its --input could not be read to the end");
	loop->status = launcher_finish(&loop->launcher, loop->status);
	judge(loop, verdict);
}
