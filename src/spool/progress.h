/* A running attempt's progress, which changes too often for the record. It is not synced. */
#ifndef SPOOL_PROGRESS_H
#define SPOOL_PROGRESS_H

#include "job/job.h"
#include "spool/spool.h"

/* What `errand progress` said. */
struct progress_report {
	const char *stage, *tool; /* or NULL */
	int64_t percent;	  /* or UNKNOWN */
};

int progress_append_report(struct spool *spool, job_id id, const struct attempt *attempt,
			   const struct progress_report *report);

/*
 * Folds the reports from *offset on into `progress`, and moves the offset. `each`, unless NULL,
 * sees them too. Their text lives in the arena.
 */
void progress_read_reports(const struct spool *spool, job_id id, const struct attempt *attempt,
			   int64_t *offset, struct progress *progress, struct arena *arena,
			   void (*each)(void *context, const struct progress_report *report),
			   void *context);

/* Saves the keeper's view of the progress. `offset` is how far it has read the reports. */
void progress_publish(const struct spool *spool, job_id id, const struct attempt *attempt,
		      const struct progress *progress, int64_t offset);

/* Loads the latest progress into the job's running attempt, if it has one. */
void progress_load(const struct spool *spool, struct job *job);

#endif
