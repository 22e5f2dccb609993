#include "runner/scheduler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "keeper/loop.h"
#include "keeper/recover.h"
#include "os/process.h"
#include "runner/child.h"
#include "runner/team.h"
#include "spool/role.h"
#include "spool/shortage.h"

enum {
	/* After this many keepers have failed in a row, a job's next keeper is delayed. */
	QUICK_FAILURES = 2,
	KEEPER_DELAY = 500,

	/* After this many, one that crashes shows that the job itself makes its keepers crash. */
	MOST_FAILURES = 5
};

static bool are_alike(const struct slot_user *a, const struct slot_user *b)
{
	if (a->limits.count != b->limits.count || a->lineage.count != b->lineage.count ||
	    a->group_slots != b->group_slots || a->priority != b->priority ||
	    a->account != b->account)
		return false;
	for (size_t i = 0; i < a->limits.count; i++)
		if (strcmp(a->limits.items[i], b->limits.items[i]) != 0)
			return false;
	return !a->lineage.count || ids_has(&a->lineage, b->lineage.items[b->lineage.count - 1]);
}

void scheduler_enqueue(struct scheduler *scheduler, struct job_entry *entry, const struct job *job)
{
	struct slot_user user = slot_user_of(job);

	for (size_t i = 0; i < scheduler->queue_count && !entry->queue; i++)
		if (are_alike(&scheduler->queues[i]->user, &user))
			entry->queue = scheduler->queues[i];
	if (entry->queue) {
		slot_user_free(&user);
	} else {
		entry->queue = xcalloc(1, sizeof(*entry->queue));
		entry->queue->user = user;
		entry->queue->jobs.pool = &scheduler->table->item_pool;
		*APPEND(scheduler->queues, scheduler->queue_count) = entry->queue;
	}
	index_put(&entry->queue->jobs, entry->id, 0, entry);
}

void scheduler_dequeue(struct scheduler *scheduler, struct job_entry *entry)
{
	struct ready_queue *queue = entry->queue;
	size_t at = 0;

	if (!queue)
		return;
	entry->queue = NULL;
	index_remove(&queue->jobs, entry->id, 0);
	if (index_from(&queue->jobs, 0))
		return;
	while (scheduler->queues[at] != queue)
		at++;
	scheduler->queues[at] = scheduler->queues[--scheduler->queue_count];
	slot_user_free(&queue->user);
	free(queue);
}

static void add_keeper(struct scheduler *scheduler, struct slot_user user,
		       struct keeper_process keeper)
{
	size_t count = scheduler->count;

	*APPEND(scheduler->running, count) = user;
	*APPEND(scheduler->keepers, scheduler->count) = keeper;
}

static void remove_keeper(struct scheduler *scheduler, size_t at, msec review_at)
{
	job_table_review_by(scheduler->table, scheduler->running[at].id, review_at);
	job_table_review_dependants(scheduler->table, scheduler->running[at].id);
	slot_user_free(&scheduler->running[at]);
	lock_watch_end(&scheduler->keepers[at].adopted);
	scheduler->count--;
	scheduler->running[at] = scheduler->running[scheduler->count];
	scheduler->keepers[at] = scheduler->keepers[scheduler->count];
}

static struct keeper_process *find_keeper(struct scheduler *scheduler, job_id id)
{
	for (size_t i = 0; i < scheduler->count; i++)
		if (scheduler->running[i].id == id)
			return &scheduler->keepers[i];
	return NULL;
}

bool scheduler_poke(struct scheduler *scheduler, job_id id, bool may_lend)
{
	struct keeper_process *keeper = find_keeper(scheduler, id);

	if (!keeper)
		return false;
	keeper->may_lend = keeper->may_lend || may_lend;

	/* A keeper that someone has stopped must not make its job impossible to cancel. */
	if (keeper->child) {
		kill(keeper->child, LOOP_POKE);
		kill(keeper->child, SIGCONT);
	} else {
		process_signal_open(keeper->adopted.fd, LOOP_POKE);
		process_signal_open(keeper->adopted.fd, SIGCONT);
	}
	return true;
}

bool scheduler_is_kept(struct scheduler *scheduler, const struct job *job)
{
	struct lock_watch watch = LOCK_WATCH_NONE;

	if (find_keeper(scheduler, job->id))
		return true;
	if (job_settled(job) || !role_watch_keeper(&watch, scheduler->table->spool, job->id))
		return false;
	add_keeper(scheduler, slot_user_of(job), (struct keeper_process){ .adopted = watch });
	return scheduler_poke(scheduler, job->id, true);
}

/* A job that waits for its children does not count, or they might never start. */
static size_t count_active(const struct scheduler *scheduler)
{
	size_t active = 0;

	for (size_t i = 0; i < scheduler->count; i++)
		active += !scheduler->running[i].lending;
	return active;
}

static void note_failure(struct scheduler *scheduler, int cause)
{
	throttle_fail(&scheduler->throttle, cause, count_active(scheduler), clock_steady());
}

/* Why another keeper for the job would die as its last one did; or NULL if it might not. */
static const char *fatal_cause(const struct job_entry *entry)
{
	int status = entry->keeper_status;

	if (WIFEXITED(status) && WEXITSTATUS(status) == MEMORY_EXIT_STATUS)
		return "its keeper ran out of memory; raise ulimit -v where the runner starts";
	if (WIFSIGNALED(status) && entry->keeper_failures >= MOST_FAILURES)
		return "its keepers kept being killed, perhaps for want of memory; see the spool's log";
	return NULL;
}

static pid_t fork_to_give_up(struct spool *spool, job_id id, const char *why)
{
	pid_t runner = getpid(), pid = child_fork(spool, -1);

	if (pid == 0) {
		log_role("keeper " JOB_ID, id);
		spool->runners_child = spool->skips_newer_lines = true;
		child_exit(recover_give_up(spool, id, runner, why));
	}
	return pid;
}

/* Takes ownership of `user`. */
static void start_keeper(struct scheduler *scheduler, struct slot_user user)
{
	struct spool *spool = scheduler->table->spool;
	const char *why = fatal_cause(job_table_entry(scheduler->table, user.id));
	pid_t child = why ? fork_to_give_up(spool, user.id, why)
			  : keeper_pool_assign(&scheduler->pool, spool, user.id);

	if (child > 0) {
		add_keeper(scheduler, user,
			   (struct keeper_process){ child, LOCK_WATCH_NONE, false });
		return;
	}
	note_failure(scheduler, errno);
	job_table_review_by(scheduler->table, user.id, scheduler->throttle.start_at);
	slot_user_free(&user);
}

void scheduler_recover(struct scheduler *scheduler, const struct job *job)
{
	start_keeper(scheduler, slot_user_of(job));
}

bool scheduler_finished(struct scheduler *scheduler, pid_t pid, int status)
{
	for (size_t i = 0; i < scheduler->count; i++) {
		if (scheduler->keepers[i].child != pid)
			continue;

		struct job_entry *entry =
			job_table_entry(scheduler->table, scheduler->running[i].id);
		msec later = clock_steady() + KEEPER_DELAY;

		if (WIFSIGNALED(status))
			log_say("the keeper of job " JOB_ID " was killed by signal %d", entry->id,
				WTERMSIG(status));

		/* What kept one job from starting, such as a full disk, would stop the next. */
		if (WIFEXITED(status) && status != 0 && WEXITSTATUS(status) != MEMORY_EXIT_STATUS)
			note_failure(scheduler, WEXITSTATUS(status));
		entry->keeper_status = status;
		entry->keeper_failures = status ? entry->keeper_failures + 1 : 0;
		remove_keeper(scheduler, i,
			      entry->keeper_failures > QUICK_FAILURES ? later : REVIEW_AT_ONCE);
		return true;
	}
	return false;
}

void scheduler_check_adopted(struct scheduler *scheduler)
{
	for (size_t i = scheduler->count; i-- > 0;)
		if (!scheduler->keepers[i].child &&
		    !role_watch_keeper(&scheduler->keepers[i].adopted, scheduler->table->spool,
				       scheduler->running[i].id))
			remove_keeper(scheduler, i, REVIEW_AT_ONCE);
}

static bool has_room(struct scheduler *scheduler, const struct slot_user *user)
{
	return !slots_blocker(&scheduler->limits, scheduler->running, scheduler->count, user) &&
	       !usage_limits_blocker(&scheduler->usage_limits, scheduler->running, scheduler->count,
				     user, clock_wall());
}

static bool goes_before(const struct job_entry *a, const struct job_entry *b)
{
	int64_t lead = a->queue->user.priority - b->queue->user.priority;

	return lead ? lead > 0 : a->id < b->id;
}

static struct job_entry *first_with_room(struct scheduler *scheduler)
{
	struct job_entry *best = NULL;

	for (size_t i = 0; i < scheduler->queue_count; i++) {
		struct ready_queue *queue = scheduler->queues[i];
		struct job_entry *first = index_from(&queue->jobs, 0)->value;

		if ((!best || goes_before(first, best)) && has_room(scheduler, &queue->user))
			best = first;
	}
	return best;
}

static void find_lenders(struct scheduler *scheduler)
{
	for (size_t i = 0; i < scheduler->count; i++) {
		struct slot_user *user = &scheduler->running[i];

		user->lending = scheduler->keepers[i].may_lend &&
				role_is_lending(scheduler->table->spool, user->id);
		user->stuck = false;
		for (size_t j = 0; j < scheduler->queue_count && user->lending; j++)
			user->stuck = user->stuck ||
				      ids_has(&scheduler->queues[j]->user.lineage, user->id);
	}
}

/* Returns the cause for which the throttle holds a ready job back, or 0. */
static int start_ready_jobs(struct scheduler *scheduler, msec now)
{
	find_lenders(scheduler);
	for (struct job_entry *entry; (entry = first_with_room(scheduler));) {
		int cause = throttle_check(&scheduler->throttle, count_active(scheduler), now);

		if (cause)
			return cause;
		if (team_note_work(scheduler->table, entry->owner_state) < 0) {
			/* EAGAIN here is a busy lock, and no sign that processes are short. */
			note_failure(scheduler, errno && errno != EAGAIN ? errno : EBUSY);
			continue;
		}

		struct slot_user user = slot_user_copy(&entry->queue->user, entry->id);

		scheduler_dequeue(scheduler, entry);
		start_keeper(scheduler, user);
	}
	return 0;
}

msec scheduler_start(struct scheduler *scheduler, msec now)
{
	bool may_start = !scheduler->limits.paused && scheduler->queue_count;
	int cause = may_start ? start_ready_jobs(scheduler, now) : 0;

	if (!cause)
		cause = throttle_recent_cause(&scheduler->throttle, now);
	shortage_publish(scheduler->table->spool, scheduler->shortage, cause);
	scheduler->shortage = cause;
	return cause ? throttle_deadline(&scheduler->throttle, now) : NEVER;
}
