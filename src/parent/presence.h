/* What is on record about a parent session itself: at work, idle, stalled or over. */
#ifndef PARENT_PRESENCE_H
#define PARENT_PRESENCE_H

#include "ops/cancel.h"

/* None of this is synced to disk, and a call that would change nothing writes nothing. */

/* The caller is now under `errand watch`. */
int presence_begin_watch(struct caller *caller);
int presence_mark_stalled(struct caller *caller, bool stalled);

/* Records that the CLI whose owner is `process` now holds that conversation. */
int presence_link(struct caller *caller, const char *process, const char *conversation);

/* A conversation begins or is continued: forgets what an earlier process recorded of its turn. */
int presence_reset(struct caller *caller);

/*
 * Records whether the caller is in a turn. That matters, and is written, only if the caller is
 * watched, leads a team or will be woken.
 */
int presence_mark_busy(struct caller *caller, bool busy);
bool presence_is_busy(struct caller *caller);

/* A sign of life from something that may outlast the caller's turn, such as a subagent. */
int presence_note_progress(struct caller *caller);

enum subagents_change {
	SUBAGENTS_SAME,
	SUBAGENTS_MORE,
	SUBAGENTS_FEWER,
	SUBAGENTS_NONE
};

/* Counts the CLI's own subagents. Returns whether any is still running, or -1. */
int presence_count_subagents(struct caller *caller, enum subagents_change change);

/* Whether something will wake the caller for a result, so that it need not wait. */
int presence_mark_woken(struct caller *caller, bool woken);

/* Whether the caller can only read or plan. Its jobs then get no more than read access. */
int presence_mark_read_only(struct caller *caller, bool read_only);

/* Whether the caller's context was compacted, and it is still owed its history. */
int presence_mark_compacted(struct caller *caller, bool compacted);
bool presence_is_compacted(struct caller *caller);

/*
 * The newest of the jobs that would be cancelled if the caller ended now; or 0 if there is none, or
 * the caller has been warned about that job.
 */
job_id presence_needs_warning(struct caller *caller);
int presence_mark_warned(struct caller *caller, job_id newest);

/* Whether a notice is pending for the caller. Returns 1, 0 or -1. */
int presence_has_notice(struct caller *caller);

/* Whether a notice is pending, or may yet come. Returns 1, 0 or -1. */
int presence_expects(struct caller *caller);

/* Closes the caller as [owner] keep_jobs says, and names on stderr the jobs that this cancels. */
int presence_end(struct caller *caller, msec deadline);

#endif
