/* Stopping jobs. Each of these returns only when what it stopped is dead. */
#ifndef OPS_CANCEL_H
#define OPS_CANCEL_H

#include "caller/scope.h"

enum cancel_outcome {
	CANCEL_CANCELLED,
	CANCEL_ALREADY_COMPLETED,
	CANCEL_NOT_FOUND,
	CANCEL_OUTCOME_COUNT
};

extern const char *const cancel_outcome_names[CANCEL_OUTCOME_COUNT];

struct cancelled {
	job_id id;
	size_t turn;
	enum cancel_outcome outcome;
	bool suppress_notice;
};

/* Set the members above `items`, and zero the rest. */
struct cancellation {
	enum job_reason reason;
	bool tell;     /* send notices even to the caller, which will not see what was cancelled */
	msec deadline; /* when to stop waiting for the jobs to end; 0 is never */

	struct cancelled *items; /* those asked for, in order, and then their descendants */
	size_t count;
};

/* The job must have been through load_live_state(). */
void cancel_add(struct cancellation *cancellation, const struct caller *caller,
		const struct job *job);

/* Adds every unsettled job that the caller reaches. */
int cancel_add_all(struct cancellation *cancellation, struct caller *caller);

int cancel_run(struct cancellation *cancellation, struct caller *caller);
void cancel_free(struct cancellation *cancellation);

/* Stops the present attempt. Sets *goes_on to whether the turn does, with a waiting message. */
int cancel_interrupt(struct caller *caller, job_id id, bool resume, bool *goes_on);

/* Cancels every job of every owner, and waits for the runner to leave. */
int cancel_shutdown(struct cancellation *cancellation, struct caller *caller);

#endif
