/* --input: the results of earlier jobs, as this job's input. */
#ifndef KEEPER_RESULTS_H
#define KEEPER_RESULTS_H

#include "base/buffer.h"
#include "job/job.h"
#include "spool/spool.h"

enum {
	RESULTS_PROMPT_LIMIT = 256 * 1024 /* of each result that follows a prompt */
};

/* For an agent: appends the results that its session has not seen, fenced and named. */
int results_add_to_prompt(struct buffer *prompt, struct spool *spool, const struct job *job);

/* For a command: adds the spool's path of each result that is not empty. */
int results_list_files(struct list *paths, struct spool *spool, const struct job *job);

#endif
