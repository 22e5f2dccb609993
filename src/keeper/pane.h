/*
 * --tmux: a pane that follows one turn's output. It closes by itself when that turn settles, so
 * nobody has to outlive it.
 */
#ifndef KEEPER_PANE_H
#define KEEPER_PANE_H

#include "job/job.h"
#include "spool/spool.h"

/* The pane that the caller is in. Fails outside tmux. */
const char *pane_of_caller(void);

/*
 * Asks for one, if the job wants it and has just begun its turn's first attempt. It does not wait:
 * the tmux client is a child for the caller to reap, and complains to the caller's stderr.
 */
void pane_open(const struct spool *spool, const struct job *job, const struct list *environment);

#endif
