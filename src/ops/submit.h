/* Queuing jobs. A refusal or a failure leaves nothing behind. */
#ifndef OPS_SUBMIT_H
#define OPS_SUBMIT_H

#include "ops/request.h"

struct submission {
	const struct request *request;
	const struct list *lines; /* for one job each; NULL for just one */
	bool hold;		  /* a wait follows, and no push is to get in before it */

	struct ids ids; /* set; the caller frees it */
	bool known;	/* a key gave an earlier job again */
};

int submit_run(struct submission *submission, struct caller *caller);

#endif
