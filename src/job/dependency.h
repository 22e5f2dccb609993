/* Whether the jobs that a job comes after let its turn start. */
#ifndef JOB_DEPENDENCY_H
#define JOB_DEPENDENCY_H

#include "job/job.h"

enum dependency {
	DEPENDENCY_MET,
	DEPENDENCY_PENDING,
	DEPENDENCY_FAILED
};

/* Whether the job is queued for the start of a turn. Later attempts wait for no other job. */
bool dependency_applies(const struct job *job);

/*
 * How the job at `position` in spec.after stands. `other` is that job, which is zeroed if its
 * record is gone. *state becomes that of the turn which counts.
 */
enum dependency dependency_judge(const struct job *job, size_t position, const struct job *other,
				 enum job_state *state);

#endif
