/*
 * The journal tells other processes what to look at again. A process that is about to change
 * something appends an entry while it holds that thing's lock. A reader then takes the same lock to
 * see the result; the change may never have been made.
 */
#ifndef SPOOL_JOURNAL_H
#define SPOOL_JOURNAL_H

#include "job/event.h"
#include "spool/wakeup.h"

enum journal_kind {
	JOURNAL_EVENT,	  /* `event` is about to be written at `offset` in the job's record */
	JOURNAL_BATCH,	  /* jobs `id` to `last` are about to be committed */
	JOURNAL_REMOVED,  /* the job is being removed; `slug` names its owner, if any */
	JOURNAL_DAMAGED,  /* the runner has found the job's record damaged */
	JOURNAL_REPORT,	  /* the job has run `errand progress` */
	JOURNAL_LEND,	  /* the job has entered `errand wait` */
	JOURNAL_HOLD,	  /* a waiter is alive, and still holds back the job's push */
	JOURNAL_OWNER,	  /* the state of the owner with that `slug` is changing */
	JOURNAL_REROUTE,  /* like JOURNAL_OWNER, and it affects that owner's jobs or notices */
	JOURNAL_LIMITS,	  /* a limit is changing, or the queue is paused or unpaused */
	JOURNAL_SHUTDOWN, /* the runner is to exit as soon as nothing runs */
	JOURNAL_GAP,	  /* never written: the reader missed entries, so must reload all */
	JOURNAL_KIND_COUNT
};

struct journal_entry {
	enum journal_kind kind;
	msec at;
	job_id id, last;
	enum event_type event;
	int64_t offset;
	const char *slug;
	int64_t cursor; /* set by journal_next(): the position after this entry */
};

/* Appends the entry, dated now unless `at` is set, and wakes the processes that watch for it. */
int journal_announce(struct spool *spool, struct journal_entry entry);

struct journal_reader {
	int fd;
	int64_t segment, offset; /* of the first byte of `text` */
	struct buffer text;
	size_t read;
	struct arena arena;
};

#define JOURNAL_END ((int64_t)-1)
#define JOURNAL_START ((int64_t)0) /* the oldest entry that is still kept */

/* Fails if what followed `cursor` was collected, or if it is no cursor of this spool's. */
int journal_open(struct journal_reader *reader, const struct spool *spool, int64_t cursor);

/* Returns false when there is no more for now. *entry is valid until the next call. */
bool journal_next(struct journal_reader *reader, const struct spool *spool,
		  struct journal_entry *entry);
void journal_close(struct journal_reader *reader);

#endif
