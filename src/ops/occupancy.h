/* What takes up the slots, and so what each queued job waits for. */
#ifndef OPS_OCCUPANCY_H
#define OPS_OCCUPANCY_H

#include "job/slots.h"
#include "job/usage_limit.h"
#include "spool/spool.h"

/* The limits, and the jobs that take up their slots. Zeroed, it is read when first needed. */
struct occupancy {
	bool read;
	struct limits limits;
	int shortage; /* see spool/shortage.h */
	struct slot_user *running;
	size_t count;

	bool usage_limits_read;
	struct usage_limits usage_limits;
};

void occupancy_read(struct occupancy *occupancy, struct spool *spool);
void occupancy_free(struct occupancy *occupancy);

/* Sets `waits_for`, if the job is queued. */
void occupancy_explain(struct occupancy *occupancy, struct spool *spool, struct job *job);

#endif
