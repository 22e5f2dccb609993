/*
 * Why the runner cannot start jobs that are ready, as an errno value. The runner tells it by
 * holding a lock, which needs no room on a full disk and cannot outlast the runner.
 */
#ifndef SPOOL_SHORTAGE_H
#define SPOOL_SHORTAGE_H

#include "spool/spool.h"

/* For the runner: replaces the cause that it last gave. 0 is none. */
void shortage_publish(const struct spool *spool, int was, int cause);

/* Returns the cause, or 0. */
int shortage_read(const struct spool *spool);

/* What the jobs wait for, such as "room on the spool's disk". */
const char *shortage_name(int cause);

#endif
