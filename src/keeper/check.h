/* Attempts that run something other than the job itself: its --check, or its worktree's setup. */
#ifndef KEEPER_CHECK_H
#define KEEPER_CHECK_H

#include "keeper/verdict.h"

/* Adds the words that run the job's check, confined as the job's own shell is. */
int check_command(struct list *argv, const struct spool *spool, const struct job *job,
		  const struct list *environment);

/* Turns the verdict on such an attempt's process into one on the check or the setup. */
void check_judge(struct verdict *verdict, const struct job *job, int status,
		 const struct buffer *output_tail);

/* What an agent is told after a check that failed. Allocated. */
char *check_message(const struct job *job, const struct outcome *outcome);

#endif
