/*
 * Reads a job's output, attempt by attempt, and can follow it as it grows. It delivers no notice.
 */
#ifndef OPS_FOLLOW_H
#define OPS_FOLLOW_H

#include "caller/scope.h"
#include "spool/files.h"

struct follow {
	job_id id;
	size_t first_turn, last_turn;
	bool files[FILE_STDERR + 1]; /* which to read */
	bool checks;		     /* also read what checks and setups print, as stderr */
	bool to_the_end; /* follow until `last_turn` settles, instead of stopping at the end */
	int interrupt;	 /* see struct spool_watch */

	/* Called with each piece read, and with length 0 at the end of each file of an attempt. */
	int (*take)(void *context, const struct job *job, const struct attempt *attempt,
		    enum attempt_file file, const char *bytes, size_t length);
	void *context;

	/*
	 * Unless NULL, called when the job, or one that it comes after, has an open question. It
	 * is given the id of the job that asks, and may sleep on the spool.
	 * Following goes on if it returns 0; any other value is what follow_run() returns.
	 */
	int (*asked)(void *context, job_id id);
	void *asked_context;
};

int follow_run(const struct follow *follow, struct caller *caller);

#endif
