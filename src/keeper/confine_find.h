/* Reads the person's and the project's files that a driver names under `find`. */
#ifndef KEEPER_CONFINE_FIND_H
#define KEEPER_CONFINE_FIND_H

#include "base/json.h"
#include "base/yaml.h"
#include "job/job.h"

/* Returns the driver's variable `found`: errand-driver(5). `find` is the first member, or NULL. */
json_object *confine_find(const struct yaml *find, const struct job_spec *spec,
			  const struct list *environment);

/*
 * The same for a job that runs in the `untrusted` directories of keeper/confine_lineage.h. No file
 * in them is the person's own, and no repository in them is the job's.
 */
json_object *confine_find_untrusted(const struct yaml *find, const struct job_spec *spec,
				    const struct list *environment, const struct list *untrusted);

#endif
