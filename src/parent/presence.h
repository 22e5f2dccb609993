/* What is on record about a parent session itself: at work, idle, stalled or over. */
#ifndef PARENT_PRESENCE_H
#define PARENT_PRESENCE_H

#include "ops/cancel.h"

/* The caller is now under `errand watch`. */
int presence_begin_watch(struct session *session);
int presence_mark_stalled(struct session *session, bool stalled);

/* A sign of life. It is written down only for a watched owner or a lead, and never synced. */
int presence_report(struct session *session, bool busy);

/* Whether the caller's context was compacted, and it is still owed its history. */
int presence_mark_compacted(struct session *session, bool compacted);
bool presence_is_compacted(struct session *session);

/* 1 if a notice is pending for the caller or may yet come, 0 if not, or -1. */
int presence_expects(struct session *session);

/* Closes the caller as [owner] keep_jobs says, and names on stderr the jobs that this cancels. */
int presence_end(struct session *session, msec deadline);

#endif
