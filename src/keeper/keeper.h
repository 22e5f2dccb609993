/* The process that runs an attempt of a job, watches it, and records how it ended. */
#ifndef KEEPER_KEEPER_H
#define KEEPER_KEEPER_H

#include <sys/types.h>

#include "job/ids.h"
#include "spool/spool.h"

/*
 * The main function of a keeper, which `runner` has forked. It starts the job if that is queued. If
 * the job is on record as running, its last keeper has died, and this one recovers it. Returns -1
 * if it could do neither.
 *
 * Once the job's processes are gone, it writes a byte to `runner_socket` and reads from there the
 * id of its next job. It returns if the socket is -1, or when the runner closes it.
 */
int keeper_serve(struct spool *spool, job_id id, pid_t runner, int runner_socket);

#endif
