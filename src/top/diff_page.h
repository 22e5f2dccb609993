/* The diff that `top` shows. git is slow, so another errand writes it to a file meanwhile. */
#ifndef TOP_DIFF_PAGE_H
#define TOP_DIFF_PAGE_H

#include <stdio.h>
#include <sys/types.h>

#include "job/job.h"
#include "view/style.h"

/* Zeroed, it is empty. */
struct diff_page {
	struct {
		job_id id;
		size_t attempts;
		enum job_state state;
	} subject;

	pid_t pid; /* of the errand that is writing `file`, or 0 */
	FILE *file;
	struct buffer text; /* clean, and coloured */
	size_t version;	    /* changes whenever the text does */
};

/* Starts to fetch the job's diff, unless the page has it or is still fetching another. */
void diff_page_want(struct diff_page *page, const struct job *job, const struct style *style);

/* Makes the next diff_page_want() fetch again. */
void diff_page_expire(struct diff_page *page);

/* Call it with each child that has been reaped. */
void diff_page_reaped(struct diff_page *page, pid_t pid, const struct style *style);
void diff_page_free(struct diff_page *page);

#endif
