/*
 * Jobs that are launched by srun. A herald goes before the job on its node and prints one line,
 * which says that the wait in Slurm's queue is over. Slurm knows an attempt by a name made of its
 * token, so that it can be cancelled while it is pending, and by someone other than its keeper.
 */
#ifndef KEEPER_SLURM_H
#define KEEPER_SLURM_H

#include <signal.h>

#include "job/job.h"

/* The built-in launcher. With -u the job's stdout would be a terminal, and `git log` would page. */
#define SLURM_NAME "slurm"
#define SLURM_COMMAND "srun --quiet --ntasks=1 --export=ALL"

struct slurm {
	bool queued;	/* the herald has yet to be heard */
	size_t matched; /* how much of its line has been */

	/*
	 * srun exits with 128+N both for signal N and for that code. Only its remarks tell which.
	 */
	bool killed;
	bool feigned[NSIG]; /* by N: it has spoken of an exit with 128+N */
};

bool slurm_is_launcher(const struct job_spec *spec);

/* Turns the job's own arguments into srun's. */
void slurm_wrap(struct list *argv, const struct job_spec *spec, const char *token);

/* Takes the herald's line off the front of stdout, and leaves what is the job's own. */
void slurm_hear(struct slurm *slurm, const char **bytes, size_t *length);

/*
 * Notes how srun says the job ended, and cuts that out. Call it whenever stderr's tail has grown.
 */
void slurm_overhear(struct slurm *slurm, struct buffer *tail);

/*
 * Has Slurm send the attempt TERM, which srun would turn into KILL, or take it out of the queue.
 * `environment` is the job's. Returns false if that could not be asked.
 */
bool slurm_cancel(const char *token, const struct list *environment);

/* Returns the job's wait status, given srun's, once all of stderr has been overheard. */
int slurm_status(const struct slurm *slurm, int status);

#endif
