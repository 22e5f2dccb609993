/*
 * Where to look. Whoever is about to change something, and already holds its lock, says so here.
 * A reader then takes that lock to see what came of it, which may be nothing.
 */
#ifndef SPOOL_JOURNAL_H
#define SPOOL_JOURNAL_H

#include "job/event.h"
#include "spool/wakeup.h"

enum journal_kind {
	JOURNAL_EVENT,	  /* `event` is about to be written at `offset` in the job's record */
	JOURNAL_BATCH,	  /* jobs `id` to `last` are about to be committed */
	JOURNAL_REMOVED,  /* the job, of the owner with that `slug` if there is one */
	JOURNAL_DAMAGED,  /* the runner has found its record so */
	JOURNAL_REPORT,	  /* the job has run `errand progress` */
	JOURNAL_LEND,	  /* the job has entered `errand wait` */
	JOURNAL_HOLD,	  /* a waiter is well, and still holds back the job's push */
	JOURNAL_OWNER,	  /* the state of the owner with that `slug` */
	JOURNAL_REROUTE,  /* the same, and with it where its notices go or whether its jobs may run
			   */
	JOURNAL_LIMITS,	  /* or the pause */
	JOURNAL_SHUTDOWN, /* the runner is to leave as soon as nothing runs */
	JOURNAL_GAP, /* never written: the reader fell so far behind that anything may have changed
		      */
	JOURNAL_KIND_COUNT
};

struct journal_entry {
	enum journal_kind kind;
	msec at;
	job_id id, last;
	enum event_type event;
	int64_t offset;
	const char *slug;
	int64_t cursor; /* set by reading: to go on after this line */
};

/* Appends it, at the present time unless it has one, and rings every bell. */
int journal_announce(struct spool *spool, struct journal_entry entry);

struct journal_reader {
	int fd;
	int64_t segment, offset; /* of the first byte of `text` */
	struct buffer text;
	size_t read;
	struct arena arena;
};

#define JOURNAL_END ((int64_t)-1)
#define JOURNAL_START ((int64_t)0) /* of what is still kept */

/* Fails if what followed `cursor` was collected, or if it is no cursor of this spool's. */
int journal_open(struct journal_reader *reader, const struct spool *spool, int64_t cursor);

/* False when there is no more for now. The news is valid until the next call. */
bool journal_next(struct journal_reader *reader, const struct spool *spool,
		  struct journal_entry *entry);
void journal_close(struct journal_reader *reader);

#endif
