/*
 * --tmux: a pane that follows one turn's output. It closes by itself when that turn settles, so no
 * errand process has to stay to close it.
 */
#ifndef KEEPER_PANE_H
#define KEEPER_PANE_H

#include "job/job.h"
#include "spool/spool.h"

/* The pane that the caller is in. Fails outside tmux. */
const char *pane_of_caller(void);

/*
 * Opens the pane, if the job asked for one and this is its turn's first attempt. It does not wait
 * for tmux: the caller must reap that child, which writes its errors to the caller's stderr.
 */
void pane_open(const struct spool *spool, const struct job *job, const struct list *environment);

#endif
