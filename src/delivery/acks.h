/* Notices that have been written, and whose ids have yet to come back. They stay claimed. */
#ifndef DELIVERY_ACKS_H
#define DELIVERY_ACKS_H

#include "delivery/handover.h"

/* Set `caller` and `fd`, and zero the rest. */
struct acks {
	struct caller *caller;
	int fd;
	bool ended; /* no more ids will come */

	struct index awaited; /* by job id and notice_id_key() */
	size_t count;
	struct buffer input; /* the start of an id */
};

/* Awaits the notices of a handover that has been written, and takes over their claims. */
void acks_expect(struct acks *acks, struct handover *handover);

/* Whether a notice of that job's is awaited. */
bool acks_holds(struct acks *acks, job_id id);

/* Reads what is there, without blocking, and records as delivered each notice that it names. */
int acks_read(struct acks *acks);

/* The notices that are still awaited stay pending. */
void acks_free(struct acks *acks);

#endif
