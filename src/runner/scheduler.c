#include "runner/scheduler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "keeper/loop.h"
#include "os/process.h"
#include "runner/team.h"

enum {
	START_DELAY = 500
};

static bool are_alike(const struct tenant *a, const struct tenant *b)
{
	if (a->limits.count != b->limits.count || a->lineage.count != b->lineage.count)
		return false;
	for (size_t i = 0; i < a->limits.count; i++)
		if (strcmp(a->limits.items[i], b->limits.items[i]) != 0)
			return false;
	return !a->lineage.count || ids_has(&a->lineage, b->lineage.items[b->lineage.count - 1]);
}

void scheduler_enqueue(struct scheduler *scheduler, struct entry *entry, const struct job *job)
{
	struct tenant tenant = tenant_of(job);

	for (size_t i = 0; i < scheduler->lane_count && !entry->lane; i++)
		if (are_alike(&scheduler->lanes[i]->tenant, &tenant))
			entry->lane = scheduler->lanes[i];
	if (entry->lane) {
		tenant_free(&tenant);
	} else {
		entry->lane = xcalloc(1, sizeof(*entry->lane));
		entry->lane->tenant = tenant;
		*APPEND(scheduler->lanes, scheduler->lane_count) = entry->lane;
	}
	index_put(&entry->lane->jobs, entry->id, 0, entry);
}

void scheduler_dequeue(struct scheduler *scheduler, struct entry *entry)
{
	struct lane *lane = entry->lane;
	size_t at = 0;

	if (!lane)
		return;
	entry->lane = NULL;
	index_remove(&lane->jobs, entry->id, 0);
	if (index_from(&lane->jobs, 0))
		return;
	while (scheduler->lanes[at] != lane)
		at++;
	scheduler->lanes[at] = scheduler->lanes[--scheduler->lane_count];
	tenant_free(&lane->tenant);
	free(lane);
}

static void add_keeper(struct scheduler *scheduler, struct tenant tenant,
		       struct keeper_process keeper)
{
	size_t count = scheduler->count;

	*APPEND(scheduler->running, count) = tenant;
	*APPEND(scheduler->keepers, scheduler->count) = keeper;
}

static void remove_keeper(struct scheduler *scheduler, size_t at, msec review_at)
{
	board_review_by(scheduler->board, scheduler->running[at].id, review_at);
	board_stir(scheduler->board, scheduler->running[at].id);
	tenant_free(&scheduler->running[at]);
	vigil_end(&scheduler->keepers[at].adopted);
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
	struct vigil vigil = VIGIL_NONE;

	if (find_keeper(scheduler, job->id))
		return true;
	if (job_settled(job) || !vigil_keep(&vigil, scheduler->board->spool, LOCK_KEEPER, job->id))
		return false;
	add_keeper(scheduler, tenant_of(job), (struct keeper_process){ .adopted = vigil });
	return scheduler_poke(scheduler, job->id, true);
}

/* Takes the tenant. */
static void start_keeper(struct scheduler *scheduler, struct tenant tenant)
{
	pid_t child = crew_assign(&scheduler->crew, scheduler->board->spool, tenant.id);

	if (child > 0) {
		add_keeper(scheduler, tenant, (struct keeper_process){ child, VIGIL_NONE, false });
		return;
	}
	scheduler->start_at = clock_steady() + START_DELAY;
	board_review_by(scheduler->board, tenant.id, scheduler->start_at);
	tenant_free(&tenant);
}

void scheduler_bury(struct scheduler *scheduler, const struct job *job)
{
	start_keeper(scheduler, tenant_of(job));
}

bool scheduler_finished(struct scheduler *scheduler, pid_t pid, int status)
{
	for (size_t i = 0; i < scheduler->count; i++) {
		if (scheduler->keepers[i].child != pid)
			continue;

		struct entry *entry = board_entry(scheduler->board, scheduler->running[i].id);
		msec later = clock_steady() + START_DELAY;

		if (WIFSIGNALED(status))
			log_say("the keeper of job " JOB_ID " was killed by signal %d", entry->id,
				WTERMSIG(status));

		/* What kept one job from starting, such as a full disk, would stop the next. */
		if (WIFEXITED(status) && status != 0)
			scheduler->start_at = later;
		entry->strikes = status ? entry->strikes + 1 : 0;
		remove_keeper(scheduler, i, entry->strikes > 2 ? later : BOARD_AT_ONCE);
		return true;
	}
	return false;
}

void scheduler_check_adopted(struct scheduler *scheduler)
{
	for (size_t i = scheduler->count; i-- > 0;)
		if (!scheduler->keepers[i].child &&
		    !vigil_keep(&scheduler->keepers[i].adopted, scheduler->board->spool,
				LOCK_KEEPER, scheduler->running[i].id))
			remove_keeper(scheduler, i, BOARD_AT_ONCE);
}

static struct entry *oldest_with_room(struct scheduler *scheduler)
{
	struct entry *oldest = NULL;

	for (size_t i = 0; i < scheduler->lane_count; i++) {
		struct lane *lane = scheduler->lanes[i];
		struct entry *first = index_from(&lane->jobs, 0)->value;

		if ((!oldest || first->id < oldest->id) &&
		    !slots_blocker(&scheduler->limits, scheduler->running, scheduler->count,
				   &lane->tenant))
			oldest = first;
	}
	return oldest;
}

static void find_lenders(struct scheduler *scheduler)
{
	for (size_t i = 0; i < scheduler->count; i++) {
		struct tenant *tenant = &scheduler->running[i];

		tenant->lending = scheduler->keepers[i].may_lend &&
				  lock_held(scheduler->board->spool, LOCK_LEND, tenant->id, NULL);
		tenant->stuck = false;
		for (size_t j = 0; j < scheduler->lane_count && tenant->lending; j++)
			tenant->stuck = tenant->stuck ||
					ids_has(&scheduler->lanes[j]->tenant.lineage, tenant->id);
	}
}

msec scheduler_start(struct scheduler *scheduler, msec now)
{
	struct entry *entry;

	if (scheduler->limits.paused || scheduler->lane_count == 0)
		return NEVER;
	find_lenders(scheduler);

	while (now >= scheduler->start_at && (entry = oldest_with_room(scheduler))) {
		if (team_note_work(scheduler->board, entry->party) < 0) {
			scheduler->start_at = now + START_DELAY;
			break;
		}

		struct tenant tenant = tenant_copy(&entry->lane->tenant, entry->id);

		scheduler_dequeue(scheduler, entry);
		start_keeper(scheduler, tenant);
	}
	return now < scheduler->start_at ? scheduler->start_at : NEVER;
}
