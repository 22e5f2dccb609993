/* The Markdown report for a model: some notices, and how everything else stands. */
#ifndef DELIVERY_REPORT_H
#define DELIVERY_REPORT_H

#include "ops/listing.h"
#include "view/markdown.h"

/* Appends `report` with its time, its others and the caller's jobs of that extent filled in. */
int report_write(struct buffer *out, struct caller *caller, struct report report,
		 enum extent extent);

#endif
