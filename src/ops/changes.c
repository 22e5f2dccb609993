#include "ops/changes.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "base/index.h"
#include "base/log.h"
#include "caller/scope.h"
#include "ops/spool_watch.h"
#include "spool/counter.h"
#include "spool/create.h"
#include "spool/line.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/replay.h"

/* What the journal says of a job further on. It is all that is left of one that was removed. */
struct fate {
	int64_t last_event; /* its cursor */
	bool removed, foreign;
};

struct reading {
	const struct changes *changes;
	struct session *session;
	struct ids damaged; /* and reported */

	/* Of the lines up to the cursor `scouted`. Filled only once a record is found missing. */
	struct index fates;
	int64_t scouted;
	struct arena arena;
};

/* The journal's cursor; within a batch, also the ids that are yet to come: 10000042.7-9 */
static struct place cursor_text(const struct news *news, job_id id)
{
	if (news->kind == NEWS_BATCH && id < news->last)
		return place_printf("%" PRId64 "." JOB_ID "-" JOB_ID, news->cursor, id + 1,
				    news->last);
	return place_printf("%" PRId64, news->cursor);
}

/* Gives it as the rest of a batch, whose id is 0 if there is none. */
static int parse_cursor(const char *text, const struct spool *spool, struct news *rest)
{
	*rest = (struct news){ .kind = NEWS_BATCH, .cursor = text ? JOURNAL_END : JOURNAL_START };
	if (!text || strcmp(text, CHANGES_NOW) == 0)
		return 0;

	char *copy = xstrdup(text), *ids = copy;
	const char *problem;

	rest->cursor = strtonum(strsep(&ids, "."), 0, INT64_MAX, &problem);

	bool valid = !problem;

	if (ids) {
		rest->id = id_parse(strsep(&ids, "-"));
		rest->last = ids ? id_parse(ids) : 0;
		valid = valid && rest->id && rest->id <= rest->last &&
			rest->last < counter_peek(spool).next;
	}
	free(copy);
	return valid ? 0 : error_set("'%s' is not a cursor; give one that events printed", text);
}

static bool is_foreign(const struct session *session, const struct news *removal)
{
	return !session->all && removal->slug &&
	       strcmp(removal->slug, owner_slug(session->owner).text) != 0;
}

/* A job's birth is left out, since one that failed leaves just the same news and no record. */
static void note_fate(struct reading *reading, const struct news *news)
{
	reading->scouted = news->cursor;
	if (news->kind != NEWS_REMOVED && (news->kind != NEWS_EVENT || news->event == EVENT_QUEUED))
		return;

	struct fate *fate = index_get(&reading->fates, news->id, 0);

	if (!fate) {
		fate = arena_alloc(&reading->arena, sizeof(*fate));
		index_put(&reading->fates, news->id, 0, fate);
	}
	if (news->kind == NEWS_EVENT) {
		fate->last_event = news->cursor;
	} else {
		fate->removed = true;
		fate->foreign = is_foreign(reading->session, news);
	}
}

static const struct fate *find_fate(struct reading *reading, const struct news *news)
{
	const struct spool *spool = &reading->session->spool;
	const struct fate *fate = index_get(&reading->fates, news->id, 0);
	struct journal_reader scout;
	struct news later;

	if (fate && fate->removed)
		return fate;
	if (reading->scouted < news->cursor)
		note_fate(reading, news);
	if (journal_open(&scout, spool, reading->scouted) == 0)
		while (journal_next(&scout, spool, &later) && later.kind != NEWS_LOST)
			note_fate(reading, &later);
	journal_close(&scout);
	return index_get(&reading->fates, news->id, 0);
}

static void forget_fates(struct reading *reading)
{
	index_clear(&reading->fates);
	arena_free(&reading->arena);
	reading->scouted = 0;
}

static int tell_of_missing(struct reading *reading, const struct news *news)
{
	struct place cursor = cursor_text(news, news->id);
	struct change change = { cursor.text, "removed", news->at, .id = news->id };
	bool wanted = news->kind == NEWS_REMOVED && !is_foreign(reading->session, news);

	if (news->kind == NEWS_EVENT) {
		const struct fate *fate = find_fate(reading, news);

		wanted = fate && fate->last_event == news->cursor && !fate->foreign;
		change.event = "collected";
	}
	return wanted ? reading->changes->take(reading->changes->context, &change) : 0;
}

static int tell(struct reading *reading, const struct news *news, const struct record *record)
{
	struct place cursor = cursor_text(news, record->job.id);
	struct change change = { cursor.text, event_names[news->event], news->at,
				 .id = record->job.id };
	size_t offset = (size_t)news->offset, length;
	struct job then;

	if (news->kind == NEWS_BATCH) {
		change.event = event_names[EVENT_QUEUED];
		change.at = record->job.created_at;
	} else if (record->job.spec.quiescent && news->event == EVENT_QUEUED) {
		/* A team's notice is settled by the line after, in the same write. */
		line_next(&record->text, &offset, &length);
		change.event = event_names[EVENT_SETTLED];
	}
	change.turn = replay_until(record, (int64_t)offset, &then);
	then.owner = record->job.owner;
	change.job = &then;

	int status = reading->changes->take(reading->changes->context, &change);

	job_free(&then);
	return status;
}

/* One damaged record is no reason to hide the changes of the rest. */
static int pass_over(struct reading *reading, job_id id)
{
	if (errno != EBADMSG)
		return -1;
	if (!ids_has(&reading->damaged, id)) {
		ids_add(&reading->damaged, id);
		log_error();
	}
	return 0;
}

/* The news comes before the change, so only the record can say whether that was made. */
static int confirm(struct reading *reading, const struct news *news, job_id id)
{
	struct session *session = reading->session;
	struct record record;
	int status = 0;

	if (record_open(&record, &session->spool, id, RECORD_READ) < 0)
		return errno == ENOENT ? tell_of_missing(reading, news) : pass_over(reading, id);

	/* A reader that is slow to take the line must not keep the job locked. */
	file_close(&record.fd);
	sight_fill(&session->spool, &record.job);

	bool made = news->kind == NEWS_EVENT
			    ? record_holds(&record, news->offset, news->at, news->event)
			    : news->kind == NEWS_BATCH;

	if (made && (session->all || scope_owns(session, &record.job)))
		status = tell(reading, news, &record);
	record_close(&record, NULL);
	return status;
}

static int hear(struct reading *reading, const struct news *news)
{
	struct spool *spool = &reading->session->spool;
	int status = 0;

	switch (news->kind) {
	case NEWS_EVENT:
	case NEWS_REMOVED:
		return confirm(reading, news, news->id);
	case NEWS_BATCH:
		status = spool->unwritable ? 0 : birth_await(spool);
		for (job_id id = news->id; id <= news->last && status == 0; id++)
			status = confirm(reading, news, id);
		return status;
	case NEWS_LOST:
		return error_set("the next events were collected before they could be read; "
				 "start again without a cursor");
	default:
		return 0;
	}
}

int changes_run(const struct changes *changes, struct session *session)
{
	struct reading reading = { .changes = changes, .session = session };
	struct sleeper sleeper;
	struct news news;

	if (parse_cursor(changes->since, &session->spool, &news) < 0)
		return -1;

	int status = sleeper_open(&sleeper, session, news.cursor);

	if (status == 0 && news.id)
		status = hear(&reading, &news);
	while (status == 0) {
		if (sleeper_news(&sleeper, &news)) {
			status = hear(&reading, &news);
			continue;
		}
		if (!changes->follow)
			break;
		forget_fates(&reading);
		status = sleeper_sleep(&sleeper, NEVER);
	}
	forget_fates(&reading);
	ids_free(&reading.damaged);
	sleeper_close(&sleeper);
	return status;
}
