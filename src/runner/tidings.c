#include "runner/tidings.h"

#include <errno.h>

#include "base/log.h"
#include "runner/team.h"
#include "spool/birth.h"
#include "spool/limits.h"
#include "spool/owner.h"
#include "spool/record.h"

enum {
	READ_DELAY = 200
};

int tidings_open(struct tidings *tidings)
{
	const struct spool *spool = tidings->scheduler->board->spool;

	tidings->limits = true;
	if (bell_open_runners(&tidings->bell, spool) < 0)
		return -1;
	return journal_open(&tidings->journal, spool, JOURNAL_END);
}

static void hear_event(struct tidings *tidings, const struct news *news)
{
	struct board *board = tidings->scheduler->board;

	switch (news->event) {
	case EVENT_MESSAGE:
		scheduler_poke(tidings->scheduler, news->id, false);
		break;
	case EVENT_STOP:
		scheduler_poke(tidings->scheduler, news->id, false);
		board_stir(board, news->id);
		break;
	case EVENT_QUEUED:
		tidings->shutdown = false;
		/* fall through */
	case EVENT_SETTLED:
		board_stir(board, news->id);
		/* fall through */
	case EVENT_MISSED:
	case EVENT_DEAD:
	case EVENT_DELIVERED:
	case EVENT_REDELIVER:
		board_review_by(board, news->id, BOARD_AT_ONCE);
		break;
	default:
		break;
	}
}

static void hear(struct tidings *tidings, const struct news *news)
{
	switch (news->kind) {
	case NEWS_EVENT:
		hear_event(tidings, news);
		break;
	case NEWS_BATCH:
		tidings->shutdown = false;
		ids_add(&tidings->batches, news->id);
		ids_add(&tidings->batches, news->last);
		break;
	case NEWS_REMOVED:
		board_review_by(tidings->scheduler->board, news->id, BOARD_AT_ONCE);
		break;
	case NEWS_REPORT:
	case NEWS_LEND:
		scheduler_poke(tidings->scheduler, news->id, news->kind == NEWS_LEND);
		break;
	case NEWS_HOLD:
		post_renew_hold(tidings->post, news->id);
		break;
	case NEWS_OWNER:
	case NEWS_REROUTE:
		list_add(&tidings->owners, news->slug ? news->slug : "");
		tidings->survey = tidings->survey || news->kind == NEWS_REROUTE;
		break;
	case NEWS_LIMITS:
		tidings->limits = true;
		break;
	case NEWS_SHUTDOWN:
		tidings->shutdown = true;
		break;
	case NEWS_LOST:
		tidings->survey = tidings->limits = true;
		break;
	default:
		break;
	}
}

static int read_limits(struct tidings *tidings, struct spool *spool)
{
	struct limits fresh;

	if (limits_load(&fresh, spool) < 0) {
		limits_free(&fresh);
		return -1;
	}
	limits_free(&tidings->scheduler->limits);
	tidings->scheduler->limits = fresh;
	tidings->limits = false;
	return 0;
}

static int read_batches(struct tidings *tidings, struct board *board)
{
	const struct ids *batches = &tidings->batches;

	if (birth_await(board->spool) < 0)
		return -1;
	for (size_t i = 0; i < batches->count; i += 2)
		for (job_id id = batches->items[i]; id <= batches->items[i + 1]; id++)
			board_review_by(board, id, BOARD_AT_ONCE);
	ids_free(&tidings->batches);
	return 0;
}

static int survey(struct tidings *tidings, struct board *board)
{
	struct ids ids = { 0 };
	int status = -1;

	/* A batch that was announced before this runner listened is seen only once it is committed.
	 */
	if (birth_await(board->spool) == 0 &&
	    record_list(board->spool, SHELF_LIVE, SHELF_UNREAD, &ids) == 0)
		status = owner_list(board->spool, &tidings->owners);
	for (size_t i = 0; i < ids.count; i++) {
		board_review_by(board, ids.items[i], BOARD_AT_ONCE);
		scheduler_poke(tidings->scheduler, ids.items[i], true);
	}
	ids_free(&ids);
	tidings->survey = status < 0;
	return status;
}

static int read_owners(struct tidings *tidings, struct board *board)
{
	for (size_t i = 0; i < tidings->owners.count; i++)
		if (team_reload(board, tidings->owners.items[i]) < 0)
			return -1;
	list_free(&tidings->owners);
	return 0;
}

msec tidings_read(struct tidings *tidings, msec now)
{
	struct board *board = tidings->scheduler->board;
	struct news news;

	while (journal_next(&tidings->journal, board->spool, &news))
		hear(tidings, &news);
	if ((!tidings->limits || read_limits(tidings, board->spool) == 0) &&
	    (!tidings->batches.count || read_batches(tidings, board) == 0) &&
	    (!tidings->survey || survey(tidings, board) == 0) && read_owners(tidings, board) == 0)
		return NEVER;
	if (errno != EAGAIN)
		log_error();
	return spool_check(board->spool) < 0 ? NEVER : now + READ_DELAY;
}
