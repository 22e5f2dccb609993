/* Which jobs a caller may see and control, and which of them it means by an id or a name. */
#ifndef CALLER_SCOPE_H
#define CALLER_SCOPE_H

#include "caller/caller.h"

enum purpose {
	PURPOSE_LOOK,	/* a job may look at itself, its dependencies and its team */
	PURPOSE_STEER,	/* the jobs of a team may steer each other */
	PURPOSE_CONTROL /* wait for, cancel, remove */
};

/* One turn of a job. */
struct target {
	job_id id;
	size_t turn;
	bool pinned; /* that turn was asked for by number; otherwise it is the last */
};

/* Whether the job's notices go to the caller. Call load_live_state() on the job first. */
bool scope_owns(const struct caller *caller, const struct job *job);

/* Whether the job belongs in the caller's listings. */
bool scope_lists(const struct caller *caller, const struct job *job);

/* Whether `wait` with no id and `cancel --all` include the job. */
bool scope_reaches(struct caller *caller, const struct job *job);

/*
 * Loads the job that `text` stands for: ID, NAME, or either with .TURN. Returns SPOOL_MISSING if
 * there is none or it is another owner's. `job` may be NULL. The target's id is set even if the
 * job's record is damaged.
 */
enum spool_status scope_find(struct caller *caller, const char *text, enum purpose purpose,
			     struct target *target, struct job *job);

/* Each fails unless the name is valid for --name, or for --group. */
int scope_check_name(const char *name);
int scope_check_group(const char *name);

/* Replaces each @GROUP among these ids and names by the ids of its jobs. Fails if it has none. */
int scope_expand(struct caller *caller, struct list *jobs);

/* As scope_expand(), but a group's jobs that have not completed go into `left_out` instead. */
int scope_expand_completed(struct caller *caller, struct list *jobs, struct ids *left_out);

/* How many of the caller's unsettled jobs scope_reaches() leaves out as another terminal's. */
size_t scope_count_elsewhere(struct caller *caller);

#endif
