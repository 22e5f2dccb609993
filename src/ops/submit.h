/* Queuing jobs. A refusal or a failure leaves no job and no worktree behind. */
#ifndef OPS_SUBMIT_H
#define OPS_SUBMIT_H

#include "caller/scope.h"
#include "ops/request.h"

struct submission {
	const struct request *request;
	const struct list *lines; /* of --each, or NULL */
	bool hold;		  /* a wait follows, and no push is to get in before it */

	/* Set by submit_run(). */
	struct ids ids;
	bool known;	   /* a key gave an earlier job again */
	struct list notes; /* what was asked for and will not be had, each a sentence to pass on */
};

/* Queues one job for each line and each agent, or none. */
int submit_run(struct submission *submission, struct caller *caller);

/* The turn to wait for of each job that was submitted, allocated; or NULL. */
struct target *submit_targets(const struct submission *submission, struct caller *caller);
void submit_free(struct submission *submission);

#endif
