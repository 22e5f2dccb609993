/* Sends a team's lead one notice when all the team's jobs have settled and been delivered. */
#ifndef RUNNER_TEAM_H
#define RUNNER_TEAM_H

#include "runner/job_table.h"

/*
 * Call before any of the owner's jobs starts. A notice is sent only if work began since the last.
 */
int team_note_work(struct job_table *table, struct owner_state *owner_state);

/* Reloads the owner with that slug, and marks it for team_review_all() if it leads a team. */
int team_reload(struct job_table *table, const char *slug);

/* Sends the notices that are due. Returns when to try again after an error, or NEVER. */
msec team_review_all(struct job_table *table, msec now);

#endif
