/* A job's own changes, as git diff prints them. */
#ifndef OPS_DIFF_H
#define OPS_DIFF_H

#include "caller/scope.h"

enum {
	DIFF_LIMIT = 64 * 1024 * 1024 /* the most bytes that diff_read() gathers */
};

enum diff_form {
	DIFF_PATCH,
	DIFF_BINARY, /* a patch with the contents of binary files, for git apply */
	DIFF_STAT,
	DIFF_NAMES
};

struct diff {
	enum diff_form form;
	struct list_view paths; /* git's patterns; none means every file */

	/* Set by diff_read(). */
	struct buffer text;
	char *base, *commit; /* both NULL if the job has changed nothing */
};

/* Gathers the diff, without colours. The job may be running. */
int diff_read(struct diff *diff, struct caller *caller, const struct job *job,
	      struct target target);

/*
 * Becomes git diff, with its pager and colours on a terminal. It returns only on failure, or 0 if
 * the job has changed nothing.
 */
int diff_show(struct diff *diff, struct caller *caller, const struct job *job,
	      struct target target);

void diff_free(struct diff *diff);

#endif
