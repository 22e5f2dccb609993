/*
 * Loading many records in order. Most of that is the kernel's work, a file at a time, so a second
 * thread shares in it and keeps one batch ahead. No other part of errand has a thread.
 */
#ifndef SPOOL_READAHEAD_H
#define SPOOL_READAHEAD_H

#include "spool/record.h"

/* The spool and the ids must outlive it. */
struct readahead *readahead_new(struct spool *spool, const struct ids *ids);

/* record_load() of the next id, at a glance. */
int readahead_next(struct readahead *readahead, struct job *job);

void readahead_free(struct readahead *readahead);

#endif
