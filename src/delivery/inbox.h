/* Collecting the notices that are there, without waiting for any particular job. */
#ifndef DELIVERY_INBOX_H
#define DELIVERY_INBOX_H

#include "delivery/handover.h"

struct inbox_options {
	bool follow;	 /* go on, handing over each new notice as it comes */
	bool until_done; /* but only until nothing is pending, and no job is unsettled */

	/*
	 * A notice is delivered only when its id comes back on stdin, and the end of stdin ends the
	 * call. The receiver gets no empty report, and none until the last one is acknowledged.
	 */
	bool ack;
};

/* Hands over the caller's undelivered notices, except those that another process has claimed. */
int inbox_run(struct caller *caller, const struct receiver *receiver, struct inbox_options options);

/* inbox_run() with no option. A receiver that makes a report gets one, with what fits in it. */
int inbox_take(struct caller *caller, const struct receiver *receiver);

#endif
