#include "ops/cancel.h"

#include <stdlib.h>

#include "base/index.h"
#include "job/policy.h"
#include "keeper/loop.h"
#include "keeper/recover.h"
#include "ops/spool_watch.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/role.h"
#include "spool/runner_start.h"

enum {
	/* How long a shutdown waits for the runner, which stays if new work arrives. */
	LEAVING_TIME = 10 * SECOND,

	/* How long a stop may take before the command stops relying on the runner. */
	HELP_DELAY = 2 * SECOND
};

const char *const cancel_outcome_names[CANCEL_OUTCOME_COUNT] = {
	[CANCEL_CANCELLED] = "cancelled",
	[CANCEL_ALREADY_COMPLETED] = "already_completed",
	[CANCEL_NOT_FOUND] = "not_found",
};

struct cascade {
	struct cancellation *cancellation;
	struct caller *caller;
	struct index positions; /* by id and position */
};

static void add(struct cancellation *cancellation, const struct job *job, bool suppress_notice)
{
	*APPEND(cancellation->items, cancellation->count) =
		(struct cancelled){ job->id, job->turn_count,
				    job_settled(job) ? CANCEL_ALREADY_COMPLETED : CANCEL_CANCELLED,
				    suppress_notice };
}

void cancel_add(struct cancellation *cancellation, const struct caller *caller,
		const struct job *job)
{
	add(cancellation, job, !cancellation->tell && scope_owns(caller, job));
}

static int add_if_reached(void *context, struct job *job)
{
	struct cascade *cascade = context;

	if (!job_settled(job) && scope_reaches(cascade->caller, job))
		cancel_add(cascade->cancellation, cascade->caller, job);
	return 0;
}

int cancel_add_all(struct cancellation *cancellation, struct caller *caller)
{
	return load_each(&caller->spool, DIR_LIVE, DIR_LIVE, add_if_reached,
			 &(struct cascade){ .cancellation = cancellation, .caller = caller });
}

static const struct cancelled *find(struct cascade *cascade, job_id id)
{
	const struct index_item *item = index_from(&cascade->positions, id);

	return item && item->major == id ? &cascade->cancellation->items[item->minor] : NULL;
}

/* The outermost ancestor decides whether the caller is the one who would have been told. */
static int add_if_descendant(void *context, struct job *job)
{
	struct cascade *cascade = context;
	const struct cancelled *ancestor = NULL;

	for (size_t i = 0; i < job->spec.lineage.count && !ancestor; i++)
		ancestor = find(cascade, job->spec.lineage.items[i]);
	if (ancestor && !job_settled(job) && !find(cascade, job->id)) {
		index_put(&cascade->positions, job->id, (int64_t)cascade->cancellation->count,
			  NULL);
		add(cascade->cancellation, job, ancestor->suppress_notice);
	}
	return 0;
}

static int add_descendants(struct cascade *cascade, size_t from)
{
	struct spool *spool = &cascade->caller->spool;
	bool any = false;

	for (size_t i = from; i < cascade->cancellation->count && !any; i++)
		any = lineage_has_children(spool, cascade->cancellation->items[i].id);
	return any ? load_each(spool, DIR_LIVE, DIR_LIVE, add_if_descendant, cascade) : 0;
}

/* Wakes the job's keeper, even if a signal has stopped it. Returns whether the job has one. */
static bool continue_keeper(const struct spool *spool, job_id id)
{
	struct lock_watch keeper = LOCK_WATCH_NONE;
	bool present = role_watch_keeper(&keeper, spool, id);

	process_signal_open(keeper.fd, LOOP_POKE);
	process_signal_open(keeper.fd, SIGCONT);
	lock_watch_end(&keeper);
	return present;
}

/* record_open(). The runner or the job's keeper may have been stopped while it held the lock. */
static enum spool_status open_record(struct record *record, struct spool *spool, job_id id,
				     enum record_mode mode)
{
	msec lock_timeout = spool->lock_timeout;

	spool->lock_timeout = lock_timeout ? lock_timeout : HELP_DELAY;

	enum spool_status status = record_open(record, spool, id, mode);

	spool->lock_timeout = lock_timeout;
	if (status != SPOOL_BUSY || lock_timeout)
		return status;
	runner_continue(spool);
	continue_keeper(spool, id);
	return record_open(record, spool, id, mode);
}

/* Records that the job is to stop, and updates `item` with the state that it was found in. */
static int mark(struct cascade *cascade, struct cancelled *item, enum job_reason reason,
		bool only_queued)
{
	struct stop stop = { reason, false, item->suppress_notice,
			     item->suppress_notice ? cascade->caller->owner : NULL };
	struct record record;
	struct event event;
	int status = 0;

	if (item->outcome != CANCEL_CANCELLED)
		return 0;

	enum spool_status opened =
		open_record(&record, &cascade->caller->spool, item->id, RECORD_WRITE);

	if (opened < 0) {
		item->outcome = CANCEL_NOT_FOUND;
		return opened == SPOOL_MISSING ? 0 : -1;
	}
	item->turn = record.job.turn_count;
	if (job_settled(&record.job) && job_state(&record.job) != STATE_CANCELLED)
		item->outcome = CANCEL_ALREADY_COMPLETED;
	if ((!only_queued || job_state(&record.job) == STATE_QUEUED) &&
	    policy_stop(&record.job, stop, &event))
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

/*
 * Queued jobs are marked first, and the latest first. Otherwise they would start in the slots that
 * running jobs free, or fail because a dependency was cancelled. Parents are then marked before
 * their children, so that no parent acts on its child's end.
 */
static int mark_all(struct cascade *cascade, size_t from, size_t asked)
{
	struct cancellation *cancellation = cascade->cancellation;
	enum job_reason reason = cancellation->reason;
	enum job_reason inherited = reason == REASON_SHUTDOWN ? reason : REASON_OWNER;
	int status = 0;

	for (size_t i = asked; i-- > from && status == 0;)
		status = mark(cascade, &cancellation->items[i], reason, true);
	for (size_t i = from; i < cancellation->count && status == 0; i++)
		status = mark(cascade, &cancellation->items[i], i < asked ? reason : inherited,
			      false);
	return status;
}

/* A job that has been told to stop can start no new jobs, so this loop ends. */
static int mark_with_descendants(struct cascade *cascade)
{
	struct cancellation *cancellation = cascade->cancellation;
	size_t asked = cancellation->count, marked = 0;
	int status = add_descendants(cascade, 0);

	while (status == 0 && marked < cancellation->count) {
		size_t from = marked;

		marked = cancellation->count;
		status = mark_all(cascade, from, asked);
		if (status == 0)
			status = add_descendants(cascade, from);
	}
	return status;
}

/*
 * Does the runner's part in stopping a job, in case the runner has been stopped or cannot fork.
 * `*keeperless` says whether the job already had no keeper at the last call.
 */
static int help_to_stop(struct spool *spool, job_id id, bool *keeperless)
{
	bool was_keeperless = *keeperless;
	pid_t runner;

	runner_continue(spool);
	*keeperless = !continue_keeper(spool, id);

	/* On a full disk the keeper would try for ever to record the ending. */
	if (spool_check_room(spool) < 0)
		return error_wrap(
			"job " JOB_ID " has been told to stop, but its end cannot be recorded", id);

	/* From another PID namespace, the job's processes could not be found. */
	if (!*keeperless || !was_keeperless || !runner_is_present(spool, &runner) || !runner)
		return 0;

	int status = recover_give_up(spool, id, runner,
				     "its keeper died, and the runner started no other");

	wakeup_all(spool);
	return status;
}

/* Waits until the turn has settled or, unless `attempts` is 0, until that attempt has ended. */
static int await_end(struct spool_watch *watch, struct target target, size_t attempts,
		     msec deadline)
{
	msec help_at = clock_steady() + HELP_DELAY;

	for (bool keeperless = false;;) {
		struct journal_entry entry;
		struct record record;

		while (spool_watch_next(watch, &entry))
			;

		enum spool_status opened =
			open_record(&record, &watch->caller->spool, target.id, RECORD_READ);

		if (opened < 0)
			return opened == SPOOL_MISSING ? 0 : -1;

		bool over = turn_settled(job_turn(&record.job, target.turn)) ||
			    (attempts && record.job.attempts[attempts - 1].ended_at);

		record_close(&record, NULL);
		if (over || clock_steady() >= deadline)
			return 0;
		if (clock_steady() >= help_at) {
			if (help_to_stop(&watch->caller->spool, target.id, &keeperless) < 0)
				return -1;
			help_at = clock_steady() + HELP_DELAY;
		} else if (spool_watch_sleep(watch, clock_earlier(deadline, help_at)) < 0) {
			return -1;
		}
	}
}

static int await_all(struct cancellation *cancellation, struct caller *caller)
{
	struct spool_watch watch;
	int status = spool_watch_open(&watch, caller, JOURNAL_END);

	for (size_t i = 0; i < cancellation->count && status == 0; i++) {
		const struct cancelled *item = &cancellation->items[i];

		if (item->outcome == CANCEL_CANCELLED)
			status = await_end(&watch, (struct target){ item->id, item->turn, true }, 0,
					   cancellation->deadline ? cancellation->deadline : NEVER);
	}
	spool_watch_close(&watch);
	return status;
}

int cancel_run(struct cancellation *cancellation, struct caller *caller)
{
	struct cascade cascade = { .cancellation = cancellation, .caller = caller };

	if (cancellation->count == 0)
		return 0;
	if (runner_hold(&caller->spool) < 0)
		return -1;
	for (size_t i = 0; i < cancellation->count; i++)
		index_put(&cascade.positions, cancellation->items[i].id, (int64_t)i, NULL);

	int status = mark_with_descendants(&cascade);

	runner_release(&caller->spool);
	index_clear(&cascade.positions);
	return status < 0 ? -1 : await_all(cancellation, caller);
}

void cancel_free(struct cancellation *cancellation)
{
	free(cancellation->items);
}

static int request_interrupt(struct record *record, bool resume, bool *goes_on)
{
	struct event event;

	*goes_on = resume && !job_cancelled(&record->job);
	if (job_settled(&record->job))
		return error_set("job " JOB_ID " has already settled; collect it with errand wait",
				 record->job.id);
	if (!policy_stop(&record->job,
			 (struct stop){ .reason = REASON_INTERRUPT, .resume = resume }, &event))
		return 0;
	*goes_on = event.type == EVENT_STOP && event.stop.resume;
	return record_append(record, event);
}

int cancel_interrupt(struct caller *caller, job_id id, bool resume, bool *goes_on)
{
	struct spool *spool = &caller->spool;
	struct spool_watch watch;
	struct record record;
	struct job job = { 0 };
	int status = spool_watch_open(&watch, caller, JOURNAL_END) < 0 ? -1 : runner_hold(spool);

	if (status == 0 && (status = open_record(&record, spool, id, RECORD_WRITE)) == 0) {
		status = request_interrupt(&record, resume, goes_on);
		record_close(&record, &job);
	}
	runner_release(spool);
	if (status == 0 && job_state(&job) == STATE_RUNNING)
		status = await_end(&watch, (struct target){ id, job.turn_count, true },
				   job.attempt_count, NEVER);
	job_free(&job);
	spool_watch_close(&watch);
	return status;
}

int cancel_shutdown(struct cancellation *cancellation, struct caller *caller)
{
	struct spool *spool = &caller->spool;
	struct lock_watch runner = LOCK_WATCH_NONE;

	if (caller->inside.id)
		return error_set("job " JOB_ID
				 " cannot shut down the spool that it runs in; use cancel --all",
				 caller->inside.id);
	caller->all = cancellation->tell = true;
	cancellation->reason = REASON_SHUTDOWN;
	if (runner_check_reachable(spool) < 0 || cancel_add_all(cancellation, caller) < 0 ||
	    cancel_run(cancellation, caller) < 0)
		return -1;
	runner_continue(spool);

	/* A runner that has died in the meantime has a successor, who must be told too. */
	for (msec deadline = clock_steady() + LEAVING_TIME;
	     runner_watch(spool, &runner) == 0 && runner.held && clock_steady() < deadline;) {
		if (journal_announce(spool, (struct journal_entry){ .kind = JOURNAL_SHUTDOWN }) <
		    0) {
			lock_watch_end(&runner);
			return -1;
		}
		clock_poll(&(struct pollfd){ runner.fd, POLLIN, 0 }, 1,
			   clock_earlier(deadline, lock_watch_deadline(&runner)));
	}
	lock_watch_end(&runner);
	return 0;
}
