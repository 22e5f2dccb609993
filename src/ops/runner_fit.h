/* Whether the present runner can give a job what its submitter has. */
#ifndef OPS_RUNNER_FIT_H
#define OPS_RUNNER_FIT_H

#include "job/job.h"
#include "os/resources.h"
#include "os/surroundings.h"
#include "spool/spool.h"

struct runner_fit {
	struct list notes; /* a sentence for each thing that jobs will not get, with the remedy */
	bool other_mounts;
};

/* Compares the runner, which must be present, with the caller. `resources` may be NULL. */
void runner_fit_read(struct runner_fit *fit, const struct spool *spool,
		     const struct surroundings *own, const struct resources *resources);
void runner_fit_free(struct runner_fit *fit);

/*
 * runner_hold() and runner_fit_read(). A runner that does not fit and has no job is about to leave,
 * so this waits for that and starts one that does fit.
 */
int runner_fit_hold(struct runner_fit *fit, struct spool *spool, const struct surroundings *own,
		    const struct resources *resources);

/* runner_fit_hold() for a further turn of a job. Adds the notes that `notes` lacks. */
int runner_fit_hold_for_turn(struct spool *spool, struct list *notes);

/* Fails if the runner is seen to have other files at a path that the job names. */
int runner_fit_check_paths(const struct runner_fit *fit, const struct spool *spool,
			   const struct job_spec *spec);

#endif
