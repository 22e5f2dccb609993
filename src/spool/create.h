/* Making new jobs: all of them or none, and on disk before their ids are known to anyone. */
#ifndef SPOOL_CREATE_H
#define SPOOL_CREATE_H

#include "base/text.h"
#include "job/job.h"
#include "spool/spool.h"

/* A job that has no id yet. Absent text is NULL. */
struct draft {
	struct job_spec spec;
	const struct list *environment;
	const struct buffer *prompt;
	const char *system, *schema, *driver;
};

struct creation {
	size_t count;

	/* Called once for each draft, in order. The result must stay valid until the next call. */
	const struct draft *(*draft)(void *context, size_t index);
	void *context;

	bool hold;	/* hold back each job's push, from before it can settle */
	bool own_group; /* the jobs make a group, which is named by the first of their ids */

	struct ids ids; /* the result, in the drafts' order */
	size_t known;	/* how many of those are earlier jobs with the same owner and key */

	/* For create_jobs() itself. */
	struct draft current;
	struct short_text group_name;
};

int create_jobs(struct creation *creation, struct spool *spool);
int create_job(struct spool *spool, const struct draft *draft, job_id *id);

/* Waits for a batch in progress, and undoes one whose writer died. */
enum spool_status create_await_batch(struct spool *spool);

/* Call this before removing a record, or a power cut could let its id be given again. */
int create_sync_counter(struct spool *spool);

/* Removes the record if it is an empty one that a dead submitter left. */
void create_clear_empty(struct spool *spool, job_id id);

#endif
