/* The runner's children are forks of it, which go on in this program. */
#ifndef RUNNER_CHILD_H
#define RUNNER_CHILD_H

#include <sys/types.h>

#include "spool/spool.h"

/*
 * fork(). The child has the spool, its log, `keep` unless that is -1, and no other descriptor. It
 * has yet to catch signals.
 */
pid_t child_fork(struct spool *spool, int keep);

/* Ends the child, first logging the last error if `status` is negative. */
_Noreturn void child_exit(int status);

/* Forks the sentinel, whose one task is to start another runner if this one dies. */
pid_t child_start_sentinel(struct spool *spool);

/* Forks one that collects old jobs and debris, if that is due. Returns 0 if it is not. */
pid_t child_start_collector(struct spool *spool);

#endif
