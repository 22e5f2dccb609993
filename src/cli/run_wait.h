/* -w and -f: waiting for the jobs that were just started, as if they ran in the foreground. */
#ifndef CLI_RUN_WAIT_H
#define CLI_RUN_WAIT_H

#include "caller/scope.h"
#include "cli/call.h"

#define RUN_WAIT_FLAGS                                                                             \
	{ "wait", 'w', VALUE_NONE, NULL, "wait, and behave like the command itself" },             \
	{                                                                                          \
		"follow", 'f', VALUE_NONE, NULL, "wait, and print its output as it comes"          \
	}

bool run_wait_wanted(const struct call *call);

/*
 * Catches INT and TERM, and returns their descriptor. Call it before the jobs exist, so that a
 * signal cannot leave them running.
 */
int run_wait_begin(void);

/*
 * Returns the exit status. On INT or TERM it cancels the jobs and raises the signal again, and on
 * a closed pipe it cancels them too. See struct wait for `fresh`.
 */
int run_wait_finish(struct call *call, const struct target *targets, size_t count, bool fresh,
		    int signals);

#endif
