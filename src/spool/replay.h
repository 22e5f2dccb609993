/* A job as it was at an earlier line of its record. */
#ifndef SPOOL_REPLAY_H
#define SPOOL_REPLAY_H

#include "spool/record.h"

/*
 * Folds the record up to and including the line at `offset`, and never less far than the line that
 * first queued the job. Returns the turn that the last of those lines is about. The caller frees
 * the job.
 */
size_t replay_until(const struct record *record, int64_t offset, struct job *then);

#endif
