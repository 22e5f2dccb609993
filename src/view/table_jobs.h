/* Jobs as a table for a terminal, where width is scarce. view/plain.h has the form for a pipe. */
#ifndef VIEW_TABLE_JOBS_H
#define VIEW_TABLE_JOBS_H

#include "job/job.h"
#include "view/table.h"

/* A row keeps nothing of its job, so each job can be freed as it is added. */
struct table *table_jobs_new(void);
void table_jobs_add(struct table *table, const struct job *job, const struct style *style,
		    bool with_owner);

/* Appends the job's agent, if it has one; after a fallback, as "AGENT>CLI". */
void table_jobs_agent(struct buffer *cell, const struct job *job);

/* Appends "NAME: TITLE". Unlike job_title() it does not name the agent, which has a column. */
void table_jobs_title(struct buffer *cell, const struct job *job);

/* As table_jobs_title(), but a job of --each whose title is too long shows only its own line. */
void table_jobs_fitted_title(struct buffer *cell, const struct job *job, const struct style *style);

/* Fills two cells. The time of a job that has not settled is in whole seconds. */
void table_jobs_time_and_cost(struct table *table, const struct job *job, msec now);

/* Appends what the job is doing now, what it waits for, or why it failed. Returns the colour. */
enum colour table_jobs_detail(struct buffer *cell, const struct job *job);

#endif
