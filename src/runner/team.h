/* Tells a team's lead, once, when its team has gone quiet. */
#ifndef RUNNER_TEAM_H
#define RUNNER_TEAM_H

#include "runner/job_table.h"

/* Call it before one of the party's jobs starts: that is what arms the next notice. */
int team_note_work(struct job_table *table, struct owner_state *owner_state);

/* Reads the owner with that slug again, and asks for a review if it leads a team. */
int team_reload(struct job_table *table, const char *slug);

/* Reviews the teams that may have gone quiet. Returns when to do so again, or NEVER. */
msec team_review_all(struct job_table *table, msec now);

#endif
