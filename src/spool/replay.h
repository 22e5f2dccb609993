/* A job as it was at each line of its record. */
#ifndef SPOOL_REPLAY_H
#define SPOOL_REPLAY_H

#include "spool/record.h"

/* A zeroed replay is at the start of the record. */
struct replay {
	struct job job; /* as the lines before `next` left it */
	size_t next;	/* an offset in the record's text */
};

/*
 * Folds the record up to and including the line at `offset`, and never less far than the line that
 * first queued the job. Returns the turn that the last of those lines is about. Calls with rising
 * offsets fold each line only once.
 */
size_t replay_until(struct replay *replay, const struct record *record, size_t offset);

void replay_free(struct replay *replay);

#endif
