/* What widens a job's access. A caller that is confined can pass on only what it has itself. */
#ifndef OPS_WIDENING_H
#define OPS_WIDENING_H

#include "caller/caller.h"
#include "ops/request.h"

/*
 * Refuses a new job that would reach further than the caller. Makes each --add-dir a real path,
 * which `add_dirs` then owns.
 */
int widening_admit(struct job_spec *spec, const struct request *request,
		   const struct caller *caller, struct list *add_dirs);

/*
 * Refuses a message to a job that reaches further than the caller, since the job would act on it.
 * `access` is the job's new access, or ACCESS_UNSET if it keeps its own.
 */
int widening_check_steering(const struct caller *caller, const struct job *job, enum access access);

#endif
