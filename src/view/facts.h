/* What every view needs to know of a job as of one of its turns, which need not be its last. */
#ifndef VIEW_FACTS_H
#define VIEW_FACTS_H

#include "job/notice.h"

/* The model of the turn's last attempt, else the planned one; or NULL. */
const char *facts_model(const struct job *job, size_t turn);
const char *facts_session(const struct job *job, size_t turn);

/* The attempt whose process runs now, or NULL. */
const struct attempt *facts_live_attempt(const struct job *job, size_t turn);

/* How long the turn ran or has run, or has been queued; UNKNOWN if it settled without starting. */
msec facts_duration(const struct turn *turn, msec now);

/* The oldest undelivered turn, since pushes go in order; or the last turn if all are delivered. */
size_t facts_turn_to_deliver(const struct job *job);

/* The job's line of --each, cut if it is long. It must have one. */
struct short_text facts_item(const struct job *job);

bool facts_truncated(const struct notice *notice);

#endif
