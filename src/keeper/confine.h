/* A job's confinement: which paths it may touch, and how to run a command within them. */
#ifndef KEEPER_CONFINE_H
#define KEEPER_CONFINE_H

#include "job/job.h"
#include "os/sandbox.h"
#include "spool/spool.h"

/*
 * Whether the job's launcher may lose its environment and the spool, as ssh and docker do. A CLI
 * learns of its confined shell through those, and would fall back on an ordinary one.
 */
bool confine_is_remote(const struct job_spec *spec);

/* Whether commands of this job can be confined here. If not, fails with the cause and remedy. */
int confine_check(const struct job_spec *spec, const struct list *environment);

/*
 * Puts before `argv` the words that confine it as the job's shell is confined. It must then run in
 * the job's directory. At full access nothing is added. Fails as confine_check() does.
 */
int confine_wrap(struct list *argv, const struct spool *spool, const struct job *job,
		 const struct list *environment);

/* Fills in the paths that the job may write and may not read. `environment` is the job's. */
void confine_describe(struct sandbox *sandbox, const struct spool *spool, const struct job *job,
		      const struct list *environment);

#endif
