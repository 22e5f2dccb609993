/* Finding a job that is to be acted on, by the id or name that the caller gave. */
#ifndef OPS_LOOKUP_H
#define OPS_LOOKUP_H

#include "ops/cancel.h"

/* Like scope_find(), but refuses JOB.TURN if a later turn has begun. */
enum spool_status lookup_present(struct caller *caller, const char *text, struct job *job);

/* Adds that job to the cancellation, unless it is there. */
enum spool_status lookup_for_cancel(struct cancellation *cancellation, struct caller *caller,
				    const char *text);

#endif
