/*
 * Every change to the caller's jobs and notices, in order. Reading them delivers no notice.
 *
 * The events are those of a job's record, and two more. "removed" says that the record was removed.
 * "collected" stands for all the earlier events of a removed record, which can no longer be read;
 * it comes where the last of them was.
 */
#ifndef OPS_EVENT_LIST_H
#define OPS_EVENT_LIST_H

#include "caller/caller.h"
#include "view/event_line.h"

#define CURSOR_NOW "now"

struct event_list {
	const char *since; /* a line's cursor, or CURSOR_NOW; NULL for all that is still kept */
	bool follow;	   /* wait for new events; event_list_run() then returns only on failure */
	int (*take)(void *context, const struct event_line *line);
	void *context;
};

/* Fails if the entries after `since` have been dropped from the journal. */
int event_list_run(const struct event_list *list, struct caller *caller);

#endif
