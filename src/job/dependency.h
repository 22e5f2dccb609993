/* Whether a job's dependencies (--after, --input, --in) let its turn start. */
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
 * Judges the dependency at `position` in spec.after. `other` is that job, zeroed if its record is
 * gone. Sets *state to the state of the turn that was judged.
 */
enum dependency dependency_judge(const struct job *job, size_t position, const struct job *other,
				 enum job_state *state);

#endif
