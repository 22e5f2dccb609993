#include "delivery/wait_set.h"

#include <errno.h>
#include <stdlib.h>

#include "spool/lineage.h"
#include "spool/load.h"

enum {
	PATIENCE = 200 /* so that a stopped writer cannot make a wait outlast its timeout */
};

static void set_holds_push(struct roster *roster, struct awaited *item, bool holds)
{
	roster->pushes_held += (size_t)holds - (size_t)item->holds_push;
	item->holds_push = holds;
}

static void read_standing(struct roster *roster, struct awaited *item, struct record *record)
{
	const struct job *job = &record->job;
	const struct turn *turn = job_turn(job, item->target.turn);
	struct channel channel = { 0 };

	item->undelivered = item->target.pinned ? turn_undelivered(turn) : job_undelivered(job);

	/* Alone on the roster, a turn that has settled never has to wait for another. */
	set_holds_push(roster, item,
		       item->owned && item->undelivered &&
			       (roster->count > 1 || !turn_settled(turn)) &&
			       family_channel(record, &channel) > 0);
	channel_free(&channel);
	if (item->settled || !turn_settled(turn))
		return;
	roster->settled++;
	item->settled = true;
	item->suppressed = turn->delivery.state == DELIVERY_SUPPRESSED;
	item->ended_at = turn->ended_at;
	item->exit_status = job_exit_status(job, turn);
}

static int reread(struct roster *roster, job_id id)
{
	struct spool *spool = &roster->session->spool;
	struct record record = { .fd = -1 };
	int status = 0;

	for (struct index_item *at = index_from(&roster->positions, id); at && at->major == id;
	     at = index_next(at)) {
		struct awaited *item = &roster->items[at->minor];

		if (item->handed || item->settled)
			continue;
		spool->patience = PATIENCE;
		if (record.fd < 0)
			status = record_open(&record, spool, id, RECORD_READ);
		spool->patience = 0;
		if (status < 0)
			break;
		read_standing(roster, item, &record);
	}
	record_close(&record, NULL);
	if (status < 0 && errno == EAGAIN)
		ids_add(&roster->unread, id);
	return status < 0 && errno != EAGAIN ? -1 : 0;
}

static void enrol(struct roster *roster, const struct job *job, struct target target)
{
	for (struct index_item *at = index_from(&roster->positions, job->id);
	     at && at->major == job->id; at = index_next(at))
		if (roster->items[at->minor].target.turn == target.turn)
			return;

	bool owned = scope_owns(roster->session, job);

	if (owned)
		lock_share(&roster->session->spool, LOCK_HOLD, job->id);
	index_put(&roster->positions, job->id, (int64_t)roster->count, NULL);
	*APPEND(roster->items, roster->count) = (struct awaited){
		.target = target,
		.settled_before = job->turn_count - !job_settled(job),
		.owned = owned,
		.undelivered = job_undelivered(job),
	};

	/* It is read again under its lock, and with the hold in place. */
	ids_add(&roster->unread, job->id);
}

int roster_add(struct roster *roster, struct target target)
{
	struct job job;

	if (sight_load(&job, &roster->session->spool, target.id, RECORD_GLANCE) < 0)
		return -1;
	enrol(roster, &job, target);
	job_free(&job);
	return 0;
}

static int enrol_if_reached(void *context, struct job *job)
{
	struct roster *roster = context;

	if (scope_reaches(roster->session, job) && (!job_settled(job) || job_undelivered(job)))
		enrol(roster, job, (struct target){ job->id, job->turn_count, false });
	return 0;
}

int roster_add_all(struct roster *roster)
{
	return sight_each(&roster->session->spool, SHELF_LIVE, SHELF_UNREAD, enrol_if_reached,
			  roster);
}

static int enrol_if_heir(void *context, struct job *job)
{
	struct roster *roster = context;

	for (size_t i = 0; i < job->spec.lineage.count; i++) {
		const struct index_item *at =
			index_from(&roster->positions, job->spec.lineage.items[i]);

		if (at && at->major == job->spec.lineage.items[i])
			return enrol_if_reached(roster, job);
	}
	return 0;
}

int roster_add_heirs(struct roster *roster)
{
	struct spool *spool = &roster->session->spool;
	bool any = false;

	for (; roster->heirs_sought < roster->count; roster->heirs_sought++)
		any = any ||
		      family_has_children(spool, roster->items[roster->heirs_sought].target.id);
	return any ? sight_each(spool, SHELF_LIVE, SHELF_UNREAD, enrol_if_heir, roster) : 0;
}

static void mark_unsettled(struct roster *roster, struct ids *changed)
{
	for (size_t i = 0; i < roster->count; i++)
		if (!roster->items[i].settled)
			ids_add(changed, roster->items[i].target.id);
}

int roster_update(struct roster *roster, struct sleeper *sleeper)
{
	struct ids changed = roster->unread;
	struct news news;

	int status = 0;

	roster->unread = (struct ids){ 0 };
	while (sleeper_news(sleeper, &news)) {
		if (news.kind == NEWS_LOST)
			mark_unsettled(roster, &changed);
		else if (news.kind == NEWS_REMOVED || news.kind == NEWS_DAMAGED ||
			 (news.kind == NEWS_EVENT && news.event == EVENT_SETTLED))
			ids_add(&changed, news.id);
	}

	for (size_t i = 0; i < changed.count && status == 0; i++)
		status = reread(roster, changed.items[i]);
	ids_free(&changed);
	return status;
}

void roster_release(struct roster *roster, struct awaited *item)
{
	set_holds_push(roster, item, false);
	lock_drop(&roster->session->spool, LOCK_HOLD, item->target.id);
}

void roster_free(struct roster *roster)
{
	index_clear(&roster->positions);
	free(roster->items);
	ids_free(&roster->unread);
}
