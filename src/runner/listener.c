#include "runner/listener.h"

#include "base/log.h"
#include "runner/team.h"
#include "spool/create.h"
#include "spool/limits.h"
#include "spool/owner.h"
#include "spool/record.h"

enum {
	READ_DELAY = 200
};

int listener_open(struct listener *listener)
{
	const struct spool *spool = listener->scheduler->table->spool;

	listener->limits = true;
	if (wakeup_open_for_runner(&listener->wakeup, spool) < 0)
		return -1;
	return journal_open(&listener->journal, spool, JOURNAL_END);
}

static void handle_event(struct listener *listener, const struct journal_entry *entry)
{
	struct job_table *table = listener->scheduler->table;

	switch (entry->event) {
	case EVENT_ANSWERED:
		job_table_review_by(table, entry->id, REVIEW_AT_ONCE);
		/* fall through */
	case EVENT_MESSAGE:
		scheduler_poke(listener->scheduler, entry->id, false);
		break;
	case EVENT_STOP:
		scheduler_poke(listener->scheduler, entry->id, false);
		job_table_review_dependants(table, entry->id);
		break;
	case EVENT_QUEUED:
		listener->shutdown = false;
		/* fall through */
	case EVENT_SETTLED:
		job_table_review_dependants(table, entry->id);
		/* fall through */
	case EVENT_ASKED:
	case EVENT_MISSED:
	case EVENT_DEAD:
	case EVENT_DELIVERED:
	case EVENT_REDELIVER:
		job_table_review_by(table, entry->id, REVIEW_AT_ONCE);
		break;
	default:
		break;
	}
}

static void handle_entry(struct listener *listener, const struct journal_entry *entry)
{
	switch (entry->kind) {
	case JOURNAL_EVENT:
		handle_event(listener, entry);
		break;
	case JOURNAL_BATCH:
		listener->shutdown = false;
		ids_add(&listener->batches, entry->id);
		ids_add(&listener->batches, entry->last);
		break;
	case JOURNAL_REMOVED:
		job_table_review_by(listener->scheduler->table, entry->id, REVIEW_AT_ONCE);
		break;
	case JOURNAL_REPORT:
	case JOURNAL_LEND:
		scheduler_poke(listener->scheduler, entry->id, entry->kind == JOURNAL_LEND);
		break;
	case JOURNAL_HOLD:
		push_queue_renew_hold(listener->pushes, entry->id);
		break;
	case JOURNAL_OWNER:
	case JOURNAL_REROUTE:
		list_add(&listener->owners, entry->slug ? entry->slug : "");
		listener->all = listener->all || entry->kind == JOURNAL_REROUTE;
		break;
	case JOURNAL_LIMITS:
		listener->limits = true;
		break;
	case JOURNAL_SHUTDOWN:
		listener->shutdown = true;
		break;
	case JOURNAL_GAP:
		listener->all = listener->limits = true;
		break;
	default:
		break;
	}
}

static int read_limits(struct listener *listener, struct spool *spool)
{
	struct limits fresh;
	enum spool_status status = limits_load(&fresh, spool);

	if (status < 0) {
		limits_free(&fresh);
		return status;
	}
	limits_free(&listener->scheduler->limits);
	listener->scheduler->limits = fresh;
	listener->limits = false;
	return 0;
}

static int read_batches(struct listener *listener, struct job_table *table)
{
	const struct ids *batches = &listener->batches;
	enum spool_status status = create_await_batch(table->spool);

	if (status < 0)
		return status;
	for (size_t i = 0; i < batches->count; i += 2)
		for (job_id id = batches->items[i]; id <= batches->items[i + 1]; id++)
			job_table_review_by(table, id, REVIEW_AT_ONCE);
	ids_free(&listener->batches);
	return 0;
}

static int reload_all(struct listener *listener, struct job_table *table)
{
	struct ids ids = { 0 };

	/* A batch that was announced before this runner listened is seen only once committed. */
	int status = create_await_batch(table->spool);

	if (status == 0)
		status = record_list(table->spool, DIR_LIVE, DIR_UNREAD, &ids);
	if (status == 0)
		status = owner_list(table->spool, &listener->owners);
	/* Changes may have been missed. Each review below notes again what its job waits for. */
	if (status == 0)
		index_clear(&table->interests);
	for (size_t i = 0; i < ids.count; i++) {
		job_table_review_by(table, ids.items[i], REVIEW_AT_ONCE);
		scheduler_poke(listener->scheduler, ids.items[i], true);
	}
	ids_free(&ids);
	listener->all = status < 0;
	return status;
}

static int read_owners(struct listener *listener, struct job_table *table)
{
	for (size_t i = 0; i < listener->owners.count; i++) {
		int status = team_reload(table, listener->owners.items[i]);

		if (status < 0)
			return status;
	}
	list_free(&listener->owners);
	return 0;
}

msec listener_read(struct listener *listener, msec now)
{
	struct job_table *table = listener->scheduler->table;
	struct journal_entry entry;

	while (journal_next(&listener->journal, table->spool, &entry))
		handle_entry(listener, &entry);

	int status = listener->limits ? read_limits(listener, table->spool) : 0;

	if (status == 0 && listener->batches.count)
		status = read_batches(listener, table);
	if (status == 0 && listener->all)
		status = reload_all(listener, table);
	if (status == 0)
		status = read_owners(listener, table);
	if (status == 0)
		return NEVER;
	if (status != SPOOL_BUSY)
		log_error();
	return spool_check(table->spool) < 0 ? NEVER : now + READ_DELAY;
}
