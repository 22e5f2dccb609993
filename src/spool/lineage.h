/*
 * What follows for a job from the jobs above it and from its owner. All of it is worked out when it
 * is asked for, so there is no moment at which a crash could leave it half changed.
 */
#ifndef SPOOL_LINEAGE_H
#define SPOOL_LINEAGE_H

#include <sys/types.h>

#include "spool/record.h"

/*
 * Who gets its notices now: its owner; or, if that is a job that has settled, the nearest live
 * ancestor, else the first owner. The name lives as long as the job.
 */
const char *lineage_recipient(struct spool *spool, struct job *job);

/* Whether it ought to have been stopped along with an ancestor or with its owner, and how. */
bool lineage_must_cancel(struct spool *spool, struct job *job, struct stop *stop);

/* Carries out a request to stop. *acted, unless NULL, says whether there was anything to do. */
enum spool_status lineage_stop(struct spool *spool, job_id id, struct stop stop, bool *acted);

/* Whether the job has ever started another. */
bool lineage_has_children(const struct spool *spool, job_id id);

/* Adds the unsettled jobs that descend from any of `elders`. */
int lineage_descendants(struct spool *spool, const struct ids *ancestors, struct ids *found);

/* The way by which notices are pushed. */
struct channel {
	char *command, *directory;
	struct list environment;
	mode_t umask;
};

/*
 * The job's own --notify; else its heir's default; else, for a job that has been passed up, that of
 * the ancestor whose place it takes. Returns 1 if there is one, and 0 if not or the heir is closed.
 */
int lineage_channel(struct record *record, struct channel *channel);
void channel_free(struct channel *channel);

#endif
