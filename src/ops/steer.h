/* Giving a job a message: within its turn, or as the start of a new one. */
#ifndef OPS_STEER_H
#define OPS_STEER_H

#include "base/text.h"
#include "caller/scope.h"

struct steering {
	job_id id;
	const struct buffer *text; /* only `resume` may leave it NULL */
	bool resume;		   /* it must start a new turn, and may on any settled job */
	bool hold;		   /* hold back its push, since a wait follows */

	/* These apply only if a new turn starts. */
	struct revision revision;
	bool new_environment; /* the caller's variables override the saved ones */

	/* steer_send() sets these. */
	size_t turn;
	bool new_turn;
};

/* Adds to `notes` a sentence for each thing that was asked for and will not be had. */
int steer_send(struct steering *steering, struct caller *caller, struct list *notes);

#endif
