/* The Markdown report for a model: some notices, and how everything else stands. */
#ifndef OPS_BRIEFING_H
#define OPS_BRIEFING_H

#include "ops/listing.h"
#include "view/markdown.h"

/*
 * Appends `report` with its jobs, its others and its time filled in. With EXTENT_OPEN the jobs are
 * the caller's unsettled ones and those with a notice that is not in the report.
 */
int briefing_write(struct buffer *out, struct session *session, struct report report,
		   enum extent extent);

#endif
