/*
 * Jobs that are launched by srun. On its node, a small script runs before the job and prints one
 * line, which says that the wait in Slurm's queue is over. Slurm knows an attempt by a name made of
 * its token, so that it can be cancelled while it is pending, and by a process other than its
 * keeper.
 */
#ifndef KEEPER_SLURM_H
#define KEEPER_SLURM_H

#include "keeper/launcher.h"

/* The built-in launcher. With -u the job's stdout would be a terminal, and `git log` would page. */
#define SLURM_NAME "slurm"
#define SLURM_COMMAND "srun --quiet --ntasks=1 --export=ALL"

extern const struct launcher_type slurm_launcher;

#endif
