/* What `limit` and `pause` have set. */
#ifndef SPOOL_LIMITS_H
#define SPOOL_LIMITS_H

#include "job/slots.h"
#include "spool/spool.h"

/* Even after a failure, `limits` can be used and must be freed. */
int limits_load(struct limits *limits, const struct spool *spool);
void limits_free(struct limits *limits);

/* With UNKNOWN for `slots`, the limit goes back to that of the settings. */
int limits_set(struct spool *spool, const char *name, int64_t slots);
int limits_pause(struct spool *spool, bool paused);

#endif
