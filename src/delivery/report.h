/* The Markdown report for a model: some notices, and how everything else stands. */
#ifndef DELIVERY_REPORT_H
#define DELIVERY_REPORT_H

#include "ops/listing.h"
#include "view/markdown.h"

/* Whether results will be brought to the caller, so that it need not be told to wait for them. */
bool report_is_woken(struct caller *caller);

/* Appends the report, with the caller's jobs of that extent. It sets `now`, and may set `woken`. */
int report_write(struct buffer *out, struct caller *caller, struct report report,
		 enum extent extent);

/* Like report_write(), with the jobs that the listing's extent and filter choose. */
int report_write_listing(struct buffer *out, struct caller *caller, struct report report,
			 struct listing listing);

/* Appends as much of the caller's latest history as fits; nothing if it has none. */
int report_history(struct buffer *out, struct caller *caller, struct room room);

#endif
