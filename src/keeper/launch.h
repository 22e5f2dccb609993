/* What a job's next attempt is to execute, and in what environment. */
#ifndef KEEPER_LAUNCH_H
#define KEEPER_LAUNCH_H

#include "agent/driver/driver.h"
#include "job/job.h"
#include "spool/spool.h"

struct launch {
	struct list argv, environment;
	struct buffer preamble; /* to go before an agent's first message */
	struct driver *driver;	/* or NULL */
	char *token;
};

/* `launch->environment` must hold the submitter's. */
int launch_prepare(struct launch *launch, const struct spool *spool, const struct job *job,
		   enum attempt_kind kind);
void launch_free(struct launch *launch);

/* What the spec asks of a driver in every attempt. */
struct driver_request launch_request(const struct job_spec *spec);

/* The job's driver as it was at submit. */
struct driver *launch_driver(const struct spool *spool, const struct job *job);

#endif
