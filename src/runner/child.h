/* The runner's helper processes. Each is a fork of the runner, with no exec. */
#ifndef RUNNER_CHILD_H
#define RUNNER_CHILD_H

#include <sys/types.h>

#include "spool/spool.h"

/*
 * Like fork(). The child keeps only the spool's descriptors, the log, and `keep` unless that is -1.
 * It catches no signals.
 */
pid_t child_fork(struct spool *spool, int keep);

/* Ends the child. If `status` is negative, it logs the last error and exits with errno. */
_Noreturn void child_exit(int status);

/* Forks the sentinel, whose one task is to start another runner if this one dies. */
pid_t child_start_sentinel(struct spool *spool);

/* Forks the collector, which removes old jobs and leftover files. Returns 0 if none is due. */
pid_t child_start_collector(struct spool *spool);

#endif
