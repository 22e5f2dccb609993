/* Removing jobs that nobody needs any more, and debris. */
#ifndef SPOOL_GC_H
#define SPOOL_GC_H

#include "base/index.h"
#include "job/job.h"
#include "spool/spool.h"

enum gc_result {
	GC_REMOVED,
	GC_TOO_YOUNG,
	GC_UNSETTLED,
	GC_ATTACHED, /* errand attach has its session open */
	GC_UNDELIVERED,
	GC_NEEDED,  /* an unsettled job descends from it, comes after it or uses its worktree */
	GC_HAS_WORK /* in its worktree */
};

struct gc {
	msec older_than;
	bool undelivered; /* jobs with undelivered notices may go too */
	bool abandon;	  /* a job whose worktree holds work may go; the worktree stays */
	bool force;	  /* the worktree goes too, whatever it holds */

	/* Unless NULL: whether this job's undelivered notices are the collector's to discard. */
	bool (*may_discard)(void *context, const struct job *job);

	/* Unless NULL: told of each worktree that is kept for the work in it. */
	void (*kept)(void *context, const struct job *job);
	void *context;

	struct ids needed;
	struct index owners; /* by lock_key() of their slug: those that have a job left */
	size_t removed;
};

/* Call these before and after any number of gc_job() and gc_all(). */
int gc_begin(struct gc *gc, struct spool *spool);
void gc_end(struct gc *gc);

/* Returns an enum gc_result, or a spool_status. It erases the environment of an old job that it
 * keeps. */
int gc_job(struct gc *gc, struct spool *spool, job_id id);

/* Every job, and all debris. A job that cannot be dealt with is reported and passed over. */
int gc_all(struct gc *gc, struct spool *spool);

/* Removes a job whose record cannot be read. */
int gc_damaged(struct spool *spool, job_id id);

/*
 * On some file systems a directory never shrinks, and is slow to list for ever after a long queue.
 * This puts a new one in place of live/ and of unread/, if it is large and empty. Nobody may be
 * submitting meanwhile. It fails only if a new directory's name is left unsynced.
 */
int gc_renew_directories(const struct spool *spool);

/* Whether the runner should collect now; if so, it is not due again for up to an hour. */
bool gc_is_due(const struct spool *spool);

#endif
