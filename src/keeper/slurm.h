/*
 * Jobs that are launched by srun. A herald goes before the job on its node and prints one line,
 * which says that the wait in Slurm's queue is over and what to give scancel.
 */
#ifndef KEEPER_SLURM_H
#define KEEPER_SLURM_H

#include "job/job.h"

/* The built-in launcher. Without -u, srun holds back a line until it is whole. */
#define SLURM_NAME "slurm"
#define SLURM_COMMAND "srun -u --quiet --ntasks=1"

struct slurm {
	bool queued; /* the herald has yet to be heard */
	struct buffer line;
	char *job, *step;
};

bool slurm_is_launcher(const struct job_spec *spec);
void slurm_add_herald(struct list *argv);

/* Takes the herald's line off the front of stdout, and leaves what is the job's own. */
void slurm_hear(struct slurm *slurm, const char **bytes, size_t *length);

/*
 * Has Slurm send the job TERM, which srun would turn into KILL. Returns false if that could not be
 * asked, or the job has not started.
 */
bool slurm_cancel(const struct slurm *slurm, const struct list *environment);
void slurm_free(struct slurm *slurm);

#endif
