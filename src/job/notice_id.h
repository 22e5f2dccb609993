/*
 * A notice is what an owner must be told, once: a turn's result, an agent's question, or that a
 * team has gone quiet. Each has an id and a struct delivery, and all are delivered in the same way.
 */
#ifndef JOB_NOTICE_ID_H
#define JOB_NOTICE_ID_H

#include "base/text.h"
#include "job/job.h"

/* Written 3.2 for turn 2 of job 3, 3.q1 for its first question, and q7 for a team's notice. */
struct notice_id {
	job_id record;
	size_t turn;	 /* 0 for a question */
	size_t question; /* 0 for any other notice */
};

enum notice_kind notice_id_kind(const struct job *job, struct notice_id id);
struct short_text notice_id_text(const struct job *job, struct notice_id id);

/* The id's record is 0 if the text is not the id of a notice. */
struct notice_id notice_id_parse(const char *text);

/* The id of the job's open question; it must have one. */
struct notice_id notice_id_of_question(const struct job *job);

/* A number that tells the notices of one record apart, and the way back from it. */
int64_t notice_id_key(struct notice_id id);
struct notice_id notice_id_from_key(job_id record, int64_t key);

/*
 * Steps through the job's undelivered notices, oldest first. Start with a zeroed id. Returns false
 * after the last.
 */
bool notice_id_next_due(const struct job *job, struct notice_id *id);

/* NULL if the job has no such turn or question. */
struct delivery *notice_id_delivery(const struct job *job, struct notice_id id);

/* When the notice came to be. */
msec notice_id_time(const struct job *job, struct notice_id id);

#endif
