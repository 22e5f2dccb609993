/* The process that runs an attempt of a job, watches it, and records how it ended. */
#ifndef KEEPER_KEEPER_H
#define KEEPER_KEEPER_H

#include <sys/types.h>

#include "job/ids.h"
#include "spool/spool.h"

/*
 * The life of a child of `runner`. It starts the job if that is queued, and buries it if it is on
 * record as running, for then its last keeper has died. Returns -1 if it left a job as it was.
 *
 * Once nothing of the job is left it writes a byte to `line`, and reads from there the id of its
 * next. It returns when there is none, as when `line` is -1 or the runner has closed it.
 */
int keeper_serve(struct spool *spool, job_id id, pid_t runner, int line);

#endif
