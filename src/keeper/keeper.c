#include "keeper/keeper.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "job/dependency.h"
#include "job/policy.h"
#include "keeper/inherit.h"
#include "keeper/loop.h"
#include "keeper/pane.h"
#include "keeper/recover.h"
#include "keeper/worktree.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/spawn.h"
#include "spool/files.h"
#include "spool/group.h"
#include "spool/role.h"

/* The job's ends of its three pipes, and how to start it. */
struct start {
	int in, out, err;
	struct resources resources;
	struct spawn spawn;
	struct child child;
};

static int open_pipe(int *own, int own_end, int *theirs)
{
	int ends[2];

	if (spawn_pipe(ends, own_end) < 0)
		return -1;
	*own = ends[own_end];
	*theirs = ends[!own_end];
	return 0;
}

/* Starts the job's process, which waits at its gate. */
static int spawn_job(struct loop *loop, const struct job_spec *spec, struct start *start)
{
	bool has_input = input_has_any(&loop->input);

	int status = -1;

	if ((!has_input || open_pipe(&loop->input.pipe, 1, &start->in) == 0) &&
	    open_pipe(&loop->out.pipe, 0, &start->out) == 0 &&
	    open_pipe(&loop->err.pipe, 0, &start->err) == 0) {
		start->spawn =
			(struct spawn){ .argv = loop->launch.argv.items,
					.environment = loop->launch.environment.items,
					.directory =
						loop->kind == ATTEMPT_SETUP ? "/" : spec->directory,
					.in = has_input ? start->in : 0,
					.out = start->out,
					.err = start->err,
					.resources = inherit_resources(spec, &start->resources),
					.set_umask = true,
					.umask = (mode_t)spec->umask };
		status = spawn_prepare(&start->spawn, &start->child);
	}
	file_close(&start->in);
	file_close(&start->out);
	file_close(&start->err);
	return status;
}

static int prepare(struct loop *loop, struct record *record)
{
	struct launch *launch = &loop->launch;

	if (inherit_check_directory(&record->job.spec) < 0 ||
	    record_environment(record, &launch->environment) < 0 ||
	    launch_prepare(launch, loop->spool, &record->job, loop->kind) < 0)
		return -1;
	if (loop->kind != ATTEMPT_SETUP) {
		launcher_begin(&loop->launcher, &record->job.spec, launch->token,
			       &launch->environment);
		launcher_wrap(&loop->launcher, &launch->argv);
	}
	if (loop->kind != ATTEMPT_WORK)
		return 0;
	if (record->job.spec.agent)
		loop_choose_protocol(loop, &record->job);
	return input_begin(&loop->input, &record->job, &launch->preamble);
}

/* What can never start is settled. What has met a passing shortage stays queued. */
static int refuse(struct record *record)
{
	struct event event = { .type = EVENT_SETTLED, .ending = ending_for(REASON_LAUNCH) };

	if (errno == ENOSPC || errno == EDQUOT || errno == EMFILE || errno == ENFILE)
		return -1;
	event.ending.outcome.error = arena_strdup(&record->job.arena, error_message());
	return record_append(record, event);
}

static int record_start(struct loop *loop, struct record *record, struct start *start)
{
	if (spawn_job(loop, &record->job.spec, start) < 0)
		return -1;

	struct stamp stamp = process_stamp(start->child.pid);
	struct event event = { .type = EVENT_STARTED,
			       .start = { .kind = loop->kind,
					  .pid = start->child.pid,
					  .keeper_pid = getpid(),
					  .stamp = stamp.text,
					  .token = loop->launch.token,
					  .taken = loop->input.protocol ? 0
									: loop->input.offered } };

	if (record_append(record, event) == 0)
		return 0;
	spawn_abandon(&start->child);
	return -1;
}

static int run_attempt(struct loop *loop, struct start *start)
{
	const struct job *job = &loop->job;
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	struct verdict verdict = { .ending = ending_for(REASON_LAUNCH), .final = true };
	int failure = spawn_release(&start->child);

	if (failure) {
		verdict.ending.outcome.exit_code = failure;
		verdict.ending.outcome.error = arena_strdup(&verdict.arena, error_message());
		verdict.ending.baseline = job->baseline;
	} else {
		verdict.final = false;
		loop->leader = start->child.pid;
		loop->out.path = files_of_attempt(job->id, attempt, FILE_STDOUT);
		loop->err.path = files_of_attempt(job->id, attempt, FILE_STDERR);
		if (loop->kind == ATTEMPT_WORK)
			pane_open(loop->spool, job, &loop->launch.environment);
		loop_run(loop, &verdict);
	}

	int status = verdict_record(&verdict, loop->spool, job);

	verdict_free(&verdict);
	return status;
}

static void release(struct loop *loop)
{
	output_close(&loop->out);
	output_close(&loop->err);
	lock_watch_end(&loop->runner);
	lock_watch_end(&loop->waiter);
	monitor_free(&loop->monitor);
	input_free(&loop->input);
	launcher_free(&loop->launcher);
	launch_free(&loop->launch);
	sweep_free(&loop->sweep);
	buffer_free(&loop->stderr_tail);
	free(loop->session);
	job_free(&loop->job);
}

/* A setup is never followed by another, so that one which does not help cannot run for ever. */
static enum attempt_kind next_kind(const struct record *record)
{
	const struct job *job = &record->job;
	const struct attempt *last = job_last_attempt(job, job_last_turn(job));
	bool just_set_up =
		last && last->kind == ATTEMPT_SETUP && last->outcome.reason == REASON_NONE;

	return !just_set_up && worktree_needs_setup(record->spool, job) ? ATTEMPT_SETUP
									: job->plan.kind;
}

/* Takes the record, which is locked, and queued. */
static int start_attempt(struct record *record, int signals)
{
	const struct output output = {
		.spool = record->spool, .id = record->job.id, .pipe = -1, .file = -1
	};
	struct loop loop = { .spool = record->spool,
			     .kind = next_kind(record),
			     .signals = signals,
			     .input = { .spool = record->spool, .pipe = -1, .file = -1 },
			     .out = output,
			     .err = output,
			     .runner = LOCK_WATCH_NONE,
			     .waiter = LOCK_WATCH_NONE };
	struct start start = { .in = -1, .out = -1, .err = -1 };

	errno = 0;

	bool ready = prepare(&loop, record) == 0;
	int status = ready ? record_start(&loop, record, &start) : refuse(record);

	record_close(record, &loop.job);
	loop.launcher.spec = &loop.job.spec; /* the job has moved out of its record */
	if (ready && status == 0)
		status = run_attempt(&loop, &start);

	int cause = errno; /* the runner learns it from the exit status */

	release(&loop);
	errno = cause;
	return status;
}

/* If the job's group has halted or spent its budget, this settles the job and closes its record. */
static bool group_allows(struct record *record, int *status)
{
	const struct job *job = &record->job;
	bool halted = dependency_applies(job) && group_has_halted(record->spool, job);

	if (!halted && (job->plan.kind != ATTEMPT_WORK || !budget_is_spent(record->spool, job)))
		return true;

	struct event event = { .type = EVENT_SETTLED,
			       .ending = ending_for(halted ? REASON_HALT : REASON_BUDGET) };

	event.ending.outcome.error = halted ? GROUP_HALTED : POLICY_BUDGET_SPENT;
	*status = record_append(record, event);
	record_close(record, NULL);
	return false;
}

static int handle_job(struct spool *spool, job_id id, pid_t runner, int signals)
{
	struct record record;
	struct job job;
	int status = 0;

	/*
	 * If the runner still lives once the lock is held, its successor will find the lock and
	 * count this slot. If not, it may already have given the slot to another job.
	 */
	if (!role_take_keeper(spool, id) || getppid() != runner)
		return 0;

	enum spool_status opened = record_open(&record, spool, id, RECORD_WRITE);

	if (opened < 0)
		return opened == SPOOL_MISSING ? 0 : -1;
	if (job_state(&record.job) == STATE_QUEUED)
		return group_allows(&record, &status) ? start_attempt(&record, signals) : status;
	record_close(&record, &job);

	if (job_state(&job) == STATE_RUNNING)
		status = recover_job(spool, &job, runner);

	job_free(&job);
	return status;
}

/* Tells the runner that this keeper is free, and returns its next job, or 0. */
static job_id await_next_job(pid_t runner, int runner_socket)
{
	job_id id;

	/* Exit if the runner has died, or a child is left that would pass for the next job's. */
	if (waitpid(-1, NULL, WNOHANG) >= 0 || getppid() != runner ||
	    write(runner_socket, "", 1) != 1)
		return 0;
	log_role("spare");
	return read(runner_socket, &id, sizeof(id)) == sizeof(id) ? id : 0;
}

int keeper_serve(struct spool *spool, job_id id, pid_t runner, int runner_socket)
{
	int signals = signals_catch((int[]){ SIGCHLD, LOOP_POKE, 0 });

	process_adopt_orphans();
	spool->runners_child = spool->skips_newer_lines = true;
	for (; id; id = await_next_job(runner, runner_socket)) {
		log_role("keeper " JOB_ID, id);
		if (signals < 0 || handle_job(spool, id, runner, signals) < 0)
			return -1;
		role_drop_keeper(spool, id);
	}
	return 0;
}
