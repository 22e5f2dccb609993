/* Putting on record how an attempt ended. */
#ifndef KEEPER_VERDICT_H
#define KEEPER_VERDICT_H

#include "keeper/monitor.h"
#include "spool/record.h"

/* All that is known of an attempt once its tree is dead. */
struct verdict {
	struct ending ending;
	bool final; /* it is not to be tried again */

	/* Yet to be put on record, as in EVENT_HEARD. */
	const char *session, *model;
	int64_t taken;

	struct buffer answer; /* an agent's */
	struct buffer data;   /* the JSON in the answer */
	struct list withheld;
	bool wrote_files;
	bool settled; /* set once it is recorded: the turn is over */
	struct arena arena;
};

/* Fills the verdict in from the wait status of the job's process and what the monitor saw. */
void verdict_judge(struct verdict *verdict, struct monitor *monitor, int status,
		   const struct buffer *stderr_tail);

/* Checks the answer of the job's running attempt against its schema. */
void verdict_check_schema(struct verdict *verdict, const struct spool *spool, const struct job *job,
			  const char *structured);

/*
 * Writes the answer, and then settles or requeues the turn. It goes on trying for as long as the
 * disk refuses, since nobody else knows the truth; it fails only if the record is gone or damaged.
 */
int verdict_record(struct verdict *verdict, struct spool *spool, const struct job *job);

void verdict_free(struct verdict *verdict);

/* Appends EVENT_HEARD if the record lacks any of these values. */
int verdict_record_heard(struct record *record, const char *session, const char *model,
			 int64_t taken);

#endif
