/* The options that widen a job's access. A job can pass on only those that it has itself. */
#ifndef OPS_WIDENING_H
#define OPS_WIDENING_H

#include "caller/caller.h"
#include "ops/request.h"

/* Makes each --add-dir a real path, which `add_dirs` then owns. */
int widening_admit(struct job_spec *spec, const struct request *request,
		   const struct caller *caller, struct list *add_dirs);

#endif
