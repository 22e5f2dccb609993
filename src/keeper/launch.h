/* What a job's next attempt is to execute, and in what environment. */
#ifndef KEEPER_LAUNCH_H
#define KEEPER_LAUNCH_H

#include "agent/driver/stream.h"
#include "job/job.h"
#include "keeper/confine_agent.h"
#include "spool/spool.h"

struct launch {
	struct list argv, environment;
	struct buffer preamble;		  /* to go before an agent's first message */
	struct driver *driver;		  /* or NULL */
	bool passed_model, passed_effort; /* as in struct driver_command */
	struct agent_confinement confinement;
	char *token;
};

/* `launch->environment` must hold the submitter's. */
int launch_prepare(struct launch *launch, const struct spool *spool, const struct job *job,
		   enum attempt_kind kind);
void launch_free(struct launch *launch);

/* What the spec asks of a driver in every attempt. */
struct driver_request launch_request(const struct job_spec *spec);

/*
 * Once the attempt's processes are gone: sets aside any protected file that it made, and adds a
 * phrase for each thing that it wanted and its access withheld. `state` may be NULL.
 */
void launch_list_withheld(struct launch *launch, const struct job_spec *spec,
			  const struct stream_state *state, struct list *phrases);

/* The driver that the job has now, and the one that ran an attempt before any fallback. */
struct driver *launch_driver(const struct spool *spool, const struct job *job);
struct driver *launch_attempt_driver(const struct spool *spool, const struct job *job,
				     const struct attempt *attempt);

#endif
