/* What a job's confinement takes from the jobs that started it. */
#ifndef KEEPER_CONFINE_LINEAGE_H
#define KEEPER_CONFINE_LINEAGE_H

#include "job/job.h"
#include "spool/spool.h"

struct confined_lineage {
	/* Where the job and its confined ancestors work, and the same places in their checkouts. */
	struct list directories;

	/*
	 * The job's directory and its parents, innermost first, as far as a confined ancestor could
	 * write a CLI's settings into them. Settings are protected only at the top of a job's own
	 * directories, so this is empty unless the job runs in a subdirectory of an ancestor's.
	 */
	struct list untrusted;
};

/* An ancestor whose record is gone is left out. */
void confine_lineage_load(struct confined_lineage *lineage, const struct spool *spool,
			  const struct job_spec *spec);
void confine_lineage_free(struct confined_lineage *lineage);

#endif
