/* What every view needs to know of a job as of one of its turns, which need not be its last. */
#ifndef VIEW_FACTS_H
#define VIEW_FACTS_H

#include "job/notice.h"

/* That of the turn's last attempt, else the one planned; or NULL. */
const char *facts_model(const struct job *job, size_t turn);
const char *facts_session(const struct job *job, size_t turn);

/* The attempt whose process runs now, or NULL. */
const struct attempt *facts_live_attempt(const struct job *job, size_t turn);

/* How long the turn ran or has run, or has been queued; UNKNOWN if it settled without starting. */
msec facts_duration(const struct turn *turn, msec now);

/* The oldest undelivered turn, which holds up the pushes of the rest; else the last. */
size_t facts_turn_to_deliver(const struct job *job);

/* The job's line of --each, cut if it is long. It must have one. */
struct short_text facts_item(const struct job *job);

bool facts_truncated(const struct notice *notice);

#endif
