/* Reading a job's output, attempt by attempt, and going on as it grows. It consumes nothing. */
#ifndef OPS_FOLLOW_H
#define OPS_FOLLOW_H

#include "caller/scope.h"
#include "spool/files.h"

struct follow {
	job_id id;
	size_t first_turn, last_turn;
	bool files[FILE_STDERR + 1]; /* which to read */
	bool to_the_end;	     /* until the last turn settles; otherwise only what is there */
	int interrupt;		     /* see struct spool_watch */

	/* Gets each piece; and then, for each attempt and file, one of length 0. */
	int (*take)(void *context, const struct job *job, const struct attempt *attempt,
		    enum attempt_file file, const char *bytes, size_t length);
	void *context;
};

int follow_run(const struct follow *follow, struct caller *caller);

#endif
