/*
 * How a job depends on its ancestors and its owner. Nothing here is stored: it is worked out when
 * asked for, so a crash cannot leave it half changed.
 */
#ifndef SPOOL_LINEAGE_H
#define SPOOL_LINEAGE_H

#include <sys/types.h>

#include "spool/record.h"

/*
 * Who gets the job's notices now. That is its owner, unless the owner is a job that has settled;
 * then it is the nearest unsettled ancestor, or else the first owner. The name lives as long as the
 * job.
 */
const char *lineage_recipient(struct spool *spool, struct job *job);

/* Whether the job must stop along with an ancestor or its owner. If so, fills *stop. */
bool lineage_must_cancel(struct spool *spool, struct job *job, struct stop *stop);

/* Carries out a request to stop. *acted, unless NULL, says whether there was anything to do. */
enum spool_status lineage_stop(struct spool *spool, job_id id, struct stop stop, bool *acted);

/* Whether the job has ever started another. */
bool lineage_has_children(const struct spool *spool, job_id id);

/* The command through which notices are pushed. */
struct channel {
	char *command, *directory;
	struct list environment;
	mode_t umask;
};

/*
 * Finds the job's channel: its own --notify, or else its recipient's default. A job whose parent
 * has settled may also use that ancestor's --notify. Returns 1 if there is a channel, and 0 if
 * there is none or the recipient is closed.
 */
int lineage_channel(struct record *record, struct channel *channel);
void channel_free(struct channel *channel);

#endif
