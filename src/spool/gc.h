/* Removing jobs that nobody needs any more, and debris. */
#ifndef SPOOL_GC_H
#define SPOOL_GC_H

#include "base/index.h"
#include "job/job.h"
#include "spool/spool.h"

enum collect_verdict {
	COLLECT_REMOVED,
	COLLECT_TOO_YOUNG,
	COLLECT_UNSETTLED,
	COLLECT_UNDELIVERED,
	COLLECT_NEEDED,	 /* an unsettled job descends from it, or is to run after it */
	COLLECT_HAS_WORK /* in its worktree */
};

struct collection {
	msec older_than;
	bool undelivered; /* may go too */
	bool abandon; /* a job whose worktree holds work may go; the worktree stays regardless */

	/* Unless NULL: whether this job's undelivered notices are the collector's to discard. */
	bool (*may_discard)(void *context, const struct job *job);

	/* Unless NULL: told of each worktree that is kept for the work in it. */
	void (*kept)(void *context, const struct job *job);
	void *context;

	struct ids needed;
	struct index owners; /* by lock_key() of their slug: those that have a job left */
	size_t removed;
};

/* These go around any number of the next two. */
int collect_begin(struct collection *collection, struct spool *spool);
void collect_end(struct collection *collection);

/* Returns an enum collect_verdict, or -1. It erases the environment of an old job that it keeps. */
int collect_job(struct collection *collection, struct spool *spool, job_id id);

/* Every job, and all debris. A job that cannot be dealt with is reported and passed over. */
int collect_all(struct collection *collection, struct spool *spool);

/* For a record that cannot be read. */
int collect_damaged(struct spool *spool, job_id id);

/*
 * On some file systems a directory never shrinks, and is slow to list for ever after a long queue.
 * This puts a new one in place of each such shelf that is empty. Nobody may be making work.
 * It fails only if the new one's name is left unsynced.
 */
int collect_shelves(const struct spool *spool);

/* Whether the runner should collect now; if so, it is not due again for up to an hour. */
bool collect_is_due(const struct spool *spool);

#endif
