#include "delivery/handover.h"

#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "spool/files.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/runner_start.h"

bool bundle_claim(struct bundle *bundle, job_id id)
{
	if (bundle->receiver->peek)
		return true;
	if (!lock_take(&bundle->session->spool, LOCK_CLAIM, id))
		return false;
	ids_add(&bundle->claims, id);
	return true;
}

static bool consumes(const struct bundle *bundle, const struct job *job)
{
	return !bundle->receiver->peek && scope_owns(bundle->session, job);
}

static enum handover handover_of(const struct bundle *bundle, struct record *record, size_t turn,
				 size_t settled_before)
{
	enum delivery_state state = job_turn(&record->job, turn)->delivery.state;
	struct channel channel;

	if (state == DELIVERY_DELIVERED)
		return HANDOVER_ALREADY;
	if (turn > settled_before)
		return HANDOVER_WAITED;
	if (state == DELIVERY_SUPPRESSED)
		return HANDOVER_ALREADY;
	if (state == DELIVERY_DEAD || family_channel(record, &channel) <= 0)
		return HANDOVER_RECOVERED;
	channel_free(&channel);

	/* Only looked at, it is still on its way. */
	return consumes(bundle, &record->job) ? HANDOVER_SUPERSEDED : HANDOVER_NONE;
}

int bundle_add(struct bundle *bundle, struct target target, size_t settled_before)
{
	struct spool *spool = &bundle->session->spool;
	struct record record;
	size_t first = bundle->count;
	int status = 0;

	if (record_open(&record, spool, target.id, RECORD_READ) < 0)
		return -1;
	sight_fill(spool, &record.job);
	for (size_t number = 1; number <= record.job.turn_count && status == 0; number++) {
		struct notice notice;

		if (number != target.turn &&
		    (target.pinned || !turn_undelivered(job_turn(&record.job, number))))
			continue;
		status = files_load_notice(spool, &record.job, number, &notice);
		notice.handover = handover_of(bundle, &record, number, settled_before);
		if (status == 0)
			*APPEND(bundle->notices, bundle->count) = notice;
	}

	struct job *job = xcalloc(1, sizeof(*job));

	record_close(&record, job);
	*APPEND(bundle->jobs, bundle->job_count) = job;
	for (size_t i = first; i < bundle->count; i++)
		bundle->notices[i].job = job;
	return status;
}

static int confirm(struct bundle *bundle, const struct notice *notice)
{
	struct event event = { .type = EVENT_DELIVERED,
			       .post = { .turn = (int64_t)notice->turn,
					 .to = bundle->session->owner,
					 .route = ROUTE_PULL } };
	struct record record;
	int status = 0;

	if (!consumes(bundle, notice->job) ||
	    !turn_undelivered(job_turn(notice->job, notice->turn)))
		return 0;
	if (record_open(&record, &bundle->session->spool, notice->job->id, RECORD_WRITE) < 0)
		return errno == ENOENT ? 0 : -1;
	if (turn_undelivered(job_turn(&record.job, notice->turn)))
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

/* For a team's lead, reading the last result may be what makes the team quiet. */
static bool needs_runner(struct bundle *bundle)
{
	struct owner owner;
	bool needed = owner_load(&owner, &bundle->session->spool, bundle->session->owner) == 0 &&
		      owner.team && owner.worked;

	owner_free(&owner);
	return needed;
}

static void confirm_all(struct bundle *bundle)
{
	struct spool *spool = &bundle->session->spool;
	msec patience = spool->patience;
	bool summoned = needs_runner(bundle) && summon_begin(spool) == 0;

	/* The owner has them. All that can go wrong now is that it is told again. */
	spool->patience = 0;
	for (size_t i = 0; i < bundle->count; i++)
		if (confirm(bundle, &bundle->notices[i]) < 0)
			log_say("%s; the result of job " JOB_ID " may come again", error_message(),
				bundle->notices[i].job->id);
	spool->patience = patience;
	if (summoned)
		summon_end(spool);
}

int bundle_hand_over(struct bundle *bundle)
{
	const struct receiver *receiver = bundle->receiver;
	int status = 0;

	bundle->census.session = bundle->session;
	if (receiver->counts && bundle->count) {
		int64_t remaining = census_count(&bundle->census);

		for (size_t i = 0; i < bundle->count; i++)
			bundle->notices[i].remaining = remaining;
	}
	if (bundle->count || receiver->together)
		status = receiver->take(receiver->context, bundle->notices, bundle->count);
	if (status == 0 && bundle->count && !receiver->peek)
		confirm_all(bundle);
	bundle_clear(bundle);
	return status;
}

void bundle_clear(struct bundle *bundle)
{
	int saved = errno;

	while (bundle->count)
		notice_free(&bundle->notices[--bundle->count]);
	while (bundle->job_count) {
		job_free(bundle->jobs[--bundle->job_count]);
		free(bundle->jobs[bundle->job_count]);
	}
	for (size_t i = 0; i < bundle->claims.count; i++)
		lock_drop(&bundle->session->spool, LOCK_CLAIM, bundle->claims.items[i]);
	ids_free(&bundle->claims);
	errno = saved;
}

void bundle_free(struct bundle *bundle)
{
	bundle_clear(bundle);
	free(bundle->notices);
	free(bundle->jobs);
	census_free(&bundle->census);
}
