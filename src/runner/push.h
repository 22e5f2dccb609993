/* Running a notify command. */
#ifndef RUNNER_PUSH_H
#define RUNNER_PUSH_H

#include "spool/family.h"

/*
 * Gives it `lines` on stdin. Returns NULL if it exits 0 in time, and else what went wrong,
 * allocated. With `after_crash`, whatever is left of the owner's last push is ended first.
 */
char *push_make(const struct spool *spool, const char *owner, struct channel *channel,
		const struct buffer *lines, bool after_crash);

/* Whether the courier has been told to give up. */
bool push_recalled(void);

#endif
