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

	/* If set, says whether this job's undelivered notices may be discarded. */
	bool (*may_discard)(void *context, const struct job *job);

	/* If set, is called for each worktree that is kept because it holds work. */
	void (*kept)(void *context, const struct job *job);
	void *context;

	struct ids needed;
	struct index owners; /* the owners that have a job left, by lock_key() of their slug */
	size_t removed;
};

/* Call these before and after any number of gc_job() and gc_all(). */
int gc_begin(struct gc *gc, struct spool *spool);
void gc_end(struct gc *gc);

/*
 * Removes the job if it may go. If it stays and is old, erases its saved environment. Returns an
 * enum gc_result, or a spool_status.
 */
int gc_job(struct gc *gc, struct spool *spool, job_id id);

/* Collects every job and all debris. A job that gives an error is reported and skipped. */
int gc_all(struct gc *gc, struct spool *spool);

/* Removes a job whose record cannot be read. */
int gc_damaged(struct spool *spool, job_id id);

/*
 * On some file systems a directory never shrinks, and stays slow to list after a long queue. This
 * replaces live/ and unread/ with new directories if they are large and empty. Nobody may submit
 * meanwhile. It fails only if a new directory could not be synced.
 */
int gc_renew_directories(const struct spool *spool);

/* Whether the runner should collect now; if so, it is not due again for up to an hour. */
bool gc_is_due(const struct spool *spool);

#endif
