/* What is on record about a parent session itself: at work, idle, stalled or over. */
#ifndef PARENT_PRESENCE_H
#define PARENT_PRESENCE_H

#include "ops/cancel.h"

/* The caller is now under `errand watch`. */
int presence_begin_watch(struct caller *caller);
int presence_mark_stalled(struct caller *caller, bool stalled);

/* A sign of life. It is written down only for a watched owner or a lead, and never synced. */
int presence_report(struct caller *caller, bool busy);

/* Whether the caller's context was compacted, and it is still owed its history. */
int presence_mark_compacted(struct caller *caller, bool compacted);
bool presence_is_compacted(struct caller *caller);

/* 1 if a notice is pending for the caller or may yet come, 0 if not, or -1. */
int presence_expects(struct caller *caller);

/* Closes the caller as [owner] keep_jobs says, and names on stderr the jobs that this cancels. */
int presence_end(struct caller *caller, msec deadline);

#endif
