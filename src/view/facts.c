#include "view/facts.h"

#include <string.h>

enum {
	ITEM_LIMIT = 120
};

const char *facts_model(const struct job *job, size_t turn)
{
	const struct attempt *attempt = job_last_work(job, job_turn(job, turn));

	return attempt && attempt->model ? attempt->model : job_planned_model(job);
}

const char *facts_session(const struct job *job, size_t turn)
{
	if (turn == job->turn_count && job->session)
		return job->session;
	for (size_t i = job->attempt_count; i-- > 0;)
		if ((size_t)job->attempts[i].turn <= turn && job->attempts[i].session)
			return job->attempts[i].session;
	return NULL;
}

const struct attempt *facts_live_attempt(const struct job *job, size_t turn)
{
	const struct turn *record = job_turn(job, turn);
	const struct attempt *attempt = job_last_attempt(job, record);

	return record->outcome.state == STATE_RUNNING && attempt && !attempt->ended_at ? attempt
										       : NULL;
}

msec facts_duration(const struct turn *turn, msec now)
{
	msec start = turn->started_at ? turn->started_at : turn->queued_at;
	msec end = turn_settled(turn) ? turn->ended_at : now;

	if (turn_settled(turn) && !turn->started_at)
		return UNKNOWN;

	/* The wall clock may have been set back. */
	return end > start ? end - start : 0;
}

size_t facts_turn_to_deliver(const struct job *job)
{
	size_t turn = 1;

	while (turn < job->turn_count && !turn_undelivered(job_turn(job, turn)))
		turn++;
	return turn;
}

struct short_text facts_item(const struct job *job)
{
	const char *item = job->spec.item;
	size_t length = strlen(item), kept = text_cut(item, length, ITEM_LIMIT);

	return text_printf("%.*s%s", (int)kept, item, kept < length ? "..." : "");
}

bool facts_truncated(const struct notice *notice)
{
	return notice->result_size > (int64_t)notice->result.length;
}
