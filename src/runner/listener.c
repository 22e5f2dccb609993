#include "runner/listener.h"

#include <errno.h>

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
	const struct spool *spool = listener->scheduler->board->spool;

	listener->limits = true;
	if (bell_open_runners(&listener->bell, spool) < 0)
		return -1;
	return journal_open(&listener->journal, spool, JOURNAL_END);
}

static void hear_event(struct listener *listener, const struct news *news)
{
	struct board *board = listener->scheduler->board;

	switch (news->event) {
	case EVENT_MESSAGE:
		scheduler_poke(listener->scheduler, news->id, false);
		break;
	case EVENT_STOP:
		scheduler_poke(listener->scheduler, news->id, false);
		board_stir(board, news->id);
		break;
	case EVENT_QUEUED:
		listener->shutdown = false;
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

static void hear(struct listener *listener, const struct news *news)
{
	switch (news->kind) {
	case NEWS_EVENT:
		hear_event(listener, news);
		break;
	case NEWS_BATCH:
		listener->shutdown = false;
		ids_add(&listener->batches, news->id);
		ids_add(&listener->batches, news->last);
		break;
	case NEWS_REMOVED:
		board_review_by(listener->scheduler->board, news->id, BOARD_AT_ONCE);
		break;
	case NEWS_REPORT:
	case NEWS_LEND:
		scheduler_poke(listener->scheduler, news->id, news->kind == NEWS_LEND);
		break;
	case NEWS_HOLD:
		post_renew_hold(listener->post, news->id);
		break;
	case NEWS_OWNER:
	case NEWS_REROUTE:
		list_add(&listener->owners, news->slug ? news->slug : "");
		listener->survey = listener->survey || news->kind == NEWS_REROUTE;
		break;
	case NEWS_LIMITS:
		listener->limits = true;
		break;
	case NEWS_SHUTDOWN:
		listener->shutdown = true;
		break;
	case NEWS_LOST:
		listener->survey = listener->limits = true;
		break;
	default:
		break;
	}
}

static int read_limits(struct listener *listener, struct spool *spool)
{
	struct limits fresh;

	if (limits_load(&fresh, spool) < 0) {
		limits_free(&fresh);
		return -1;
	}
	limits_free(&listener->scheduler->limits);
	listener->scheduler->limits = fresh;
	listener->limits = false;
	return 0;
}

static int read_batches(struct listener *listener, struct board *board)
{
	const struct ids *batches = &listener->batches;

	if (birth_await(board->spool) < 0)
		return -1;
	for (size_t i = 0; i < batches->count; i += 2)
		for (job_id id = batches->items[i]; id <= batches->items[i + 1]; id++)
			board_review_by(board, id, BOARD_AT_ONCE);
	ids_free(&listener->batches);
	return 0;
}

static int survey(struct listener *listener, struct board *board)
{
	struct ids ids = { 0 };
	int status = -1;

	/* A batch that was announced before this runner listened is seen only once committed. */
	if (birth_await(board->spool) == 0 &&
	    record_list(board->spool, SHELF_LIVE, SHELF_UNREAD, &ids) == 0)
		status = owner_list(board->spool, &listener->owners);
	for (size_t i = 0; i < ids.count; i++) {
		board_review_by(board, ids.items[i], BOARD_AT_ONCE);
		scheduler_poke(listener->scheduler, ids.items[i], true);
	}
	ids_free(&ids);
	listener->survey = status < 0;
	return status;
}

static int read_owners(struct listener *listener, struct board *board)
{
	for (size_t i = 0; i < listener->owners.count; i++)
		if (team_reload(board, listener->owners.items[i]) < 0)
			return -1;
	list_free(&listener->owners);
	return 0;
}

msec listener_read(struct listener *listener, msec now)
{
	struct board *board = listener->scheduler->board;
	struct news news;

	while (journal_next(&listener->journal, board->spool, &news))
		hear(listener, &news);
	if ((!listener->limits || read_limits(listener, board->spool) == 0) &&
	    (!listener->batches.count || read_batches(listener, board) == 0) &&
	    (!listener->survey || survey(listener, board) == 0) &&
	    read_owners(listener, board) == 0)
		return NEVER;
	if (errno != EAGAIN)
		log_error();
	return spool_check(board->spool) < 0 ? NEVER : now + READ_DELAY;
}
