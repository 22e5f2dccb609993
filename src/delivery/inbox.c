#include "delivery/inbox.h"

#include <errno.h>

#include "ops/spool_watch.h"
#include "spool/lineage.h"
#include "spool/load.h"

struct inbox {
	struct session *session;
	struct bundle bundle;
	bool following; /* what it finds from now on has settled during the call */
	struct index
		shown; /* by id and turn: what it has only looked at, and need not show again */
	struct ids claimed; /* by others, who may yet fail */
};

static int add_turn(struct inbox *inbox, const struct job *job, size_t turn)
{
	if (!turn_undelivered(job_turn(job, turn)) ||
	    index_get(&inbox->shown, job->id, (int64_t)turn))
		return 0;
	index_put(&inbox->shown, job->id, (int64_t)turn, inbox);
	return bundle_add(&inbox->bundle, (struct target){ job->id, turn, true },
			  inbox->following ? turn - 1 : turn);
}

static int offer(void *context, struct job *job)
{
	struct inbox *inbox = context;
	struct bundle *bundle = &inbox->bundle;
	bool owned = scope_owns(inbox->session, job);
	int status = 0;

	if (!job_undelivered(job) || (!owned && !inbox->session->all))
		return 0;
	if (!owned || bundle->receiver->peek) {
		for (size_t turn = 1; turn <= job->turn_count && status == 0; turn++)
			status = add_turn(inbox, job, turn);
	} else if (bundle_claim(bundle, job->id)) {
		status = bundle_add(bundle, (struct target){ .id = job->id },
				    job->turn_count - inbox->following);
	} else {
		ids_add(&inbox->claimed, job->id);
	}
	if (status < 0 && errno != ENOENT)
		return -1;
	return bundle->receiver->together ? 0 : bundle_hand_over(bundle);
}

static int offer_all(struct inbox *inbox)
{
	return sight_each(&inbox->session->spool, SHELF_LIVE, SHELF_UNREAD, offer, inbox);
}

static int begin(struct inbox *inbox, struct session *session, const struct receiver *receiver)
{
	*inbox = (struct inbox){ .session = session,
				 .bundle = { .session = session, .receiver = receiver } };
	if ((!receiver->peek && spool_check(&session->spool) < 0) || offer_all(inbox) < 0)
		return -1;
	return bundle_hand_over(&inbox->bundle);
}

static void end(struct inbox *inbox)
{
	index_clear(&inbox->shown);
	ids_free(&inbox->claimed);
	bundle_free(&inbox->bundle);
}

int inbox_collect(struct session *session, const struct receiver *receiver)
{
	struct inbox inbox;
	int status = begin(&inbox, session, receiver);

	end(&inbox);
	return status;
}

static int offer_one(struct inbox *inbox, job_id id)
{
	struct job job;

	if (sight_load(&job, &inbox->session->spool, id, RECORD_READ) < 0)
		return 0;

	int status = offer(inbox, &job);

	job_free(&job);
	return status;
}

static int catch_up(struct inbox *inbox, struct sleeper *sleeper)
{
	struct ids changed = inbox->claimed;
	struct news news;
	bool rescan = false;
	int status = 0;

	inbox->claimed = (struct ids){ 0 };
	while (sleeper_news(sleeper, &news)) {
		/* A team's notice is born settled. A parent's end passes notices up. */
		if (news.kind == NEWS_EVENT &&
		    (news.event == EVENT_SETTLED || news.event == EVENT_QUEUED)) {
			ids_add(&changed, news.id);
			rescan = rescan || family_has_children(&inbox->session->spool, news.id);
		}
		rescan = rescan || news.kind == NEWS_LOST;
	}
	ids_sort(&changed);
	for (size_t i = 0; i < changed.count && status == 0; i++)
		status = offer_one(inbox, changed.items[i]);
	ids_free(&changed);
	if (status == 0 && inbox->bundle.count)
		status = bundle_hand_over(&inbox->bundle);
	if (status == 0 && rescan)
		status = offer_all(inbox);
	if (status == 0 && inbox->bundle.count)
		status = bundle_hand_over(&inbox->bundle);
	bundle_clear(&inbox->bundle);
	return status;
}

int inbox_follow(struct session *session, const struct receiver *receiver)
{
	struct vigil claimant = VIGIL_NONE;
	struct sleeper sleeper;
	struct inbox inbox = { 0 };
	int status = sleeper_open(&sleeper, session, JOURNAL_END);

	if (status == 0)
		status = begin(&inbox, session, receiver);
	inbox.following = true;
	while (status == 0) {
		msec deadline = NEVER;

		vigil_end(&claimant);
		if (inbox.claimed.count)
			deadline = vigil_keep(&claimant, &session->spool, LOCK_CLAIM,
					      inbox.claimed.items[0])
					   ? vigil_deadline(&claimant)
					   : 0;
		sleeper.also = claimant.fd;
		status = sleeper_sleep(&sleeper, deadline) < 0 ? -1 : catch_up(&inbox, &sleeper);
	}
	vigil_end(&claimant);
	end(&inbox);
	sleeper_close(&sleeper);
	return status;
}
