#include "job/dependency.h"

bool dependency_applies(const struct job *job)
{
	return job_state(job) == STATE_QUEUED && job_last_turn(job)->attempt_count == 0;
}

enum dependency dependency_judge(const struct job *job, size_t position, const struct job *other,
				 enum job_state *state)
{
	size_t turn = job_after_turn(&job->spec, position);

	*state = turn && turn <= other->turn_count ? job_turn(other, turn)->outcome.state
						   : job_state(other);
	if (*state == STATE_QUEUED || *state == STATE_RUNNING)
		return DEPENDENCY_PENDING;
	if (*state == STATE_COMPLETED || job->spec.always)
		return DEPENDENCY_MET;

	/* A job that has run once may be resumed even if its dependency has since been removed. */
	return *state == STATE_NONE && job->attempt_count ? DEPENDENCY_MET : DEPENDENCY_FAILED;
}
