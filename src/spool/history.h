/*
 * The list of an owner's latest jobs. A line holds only an id while the job has a record, and a
 * summary once the record is removed. Nothing depends on this file, so it is not synced.
 */
#ifndef SPOOL_HISTORY_H
#define SPOOL_HISTORY_H

#include "job/notice.h"
#include "spool/spool.h"

enum {
	HISTORY_LENGTH = 100
};

struct history {
	struct summary *items; /* oldest first; only the id is set, unless it is `collected` */
	size_t count;
	struct arena arena;
};

void history_note_created(const struct spool *spool, const char *owner, job_id first, job_id last);

/* Saves the summary of a job whose record is about to be removed. */
void history_note_collected(const struct spool *spool, const char *owner, const struct job *job);

void history_load(struct history *history, const struct spool *spool, const char *owner);
void history_free(struct history *history);

#endif
