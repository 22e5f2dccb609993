/*
 * What a job keeps of its submitter's process, as the text of spec.limits: the priority, CPUs and
 * resource limits, and which directory its path led to.
 */
#ifndef KEEPER_INHERIT_H
#define KEEPER_INHERIT_H

#include "job/job.h"
#include "os/resources.h"

/* The submitter, as read once for all the jobs of a command. */
struct inheritance {
	struct resources resources;
	struct buffer text;
	size_t shared_length; /* of the start of `text`, which is the same for every job */
};

void inherit_begin(struct inheritance *inheritance, int64_t mounts);
void inherit_end(struct inheritance *inheritance);

/* Sets spec->limits, which is valid until the next call. The spec's directory must be final. */
void inherit_fill(struct inheritance *inheritance, struct job_spec *spec);

/* For a keeper: fails if the job's path leads to other files here than it did for the submitter. */
int inherit_check_directory(const struct job_spec *spec);

/* For a keeper: fills `resources` and returns it; or returns NULL if the job has none on record. */
const struct resources *inherit_resources(const struct job_spec *spec, struct resources *resources);

/* Sets the error for a path that leads the runner to other files than it leads the submitter. */
int inherit_refuse_path(const char *path);

#endif
