#include "job/notice_id.h"

#include <stdlib.h>
#include <string.h>

enum notice_kind notice_id_kind(const struct job *job, struct notice_id id)
{
	if (job->spec.quiescent)
		return NOTICE_QUIESCENT;
	return id.question ? NOTICE_QUESTION : NOTICE_RESULT;
}

struct short_text notice_id_text(const struct job *job, struct notice_id id)
{
	switch (notice_id_kind(job, id)) {
	case NOTICE_QUIESCENT:
		return text_printf("q" JOB_ID, job->id);
	case NOTICE_QUESTION:
		return text_printf(JOB_ID ".q%zu", job->id, id.question);
	default:
		return text_printf(JOB_ID ".%zu", job->id, id.turn);
	}
}

struct notice_id notice_id_parse(const char *text)
{
	const char *dot = strchr(text, '.');

	if (!dot)
		return (struct notice_id){ .record = text[0] == 'q' ? id_parse(text + 1) : 0,
					   .turn = 1 };

	char *head = xstrndup(text, (size_t)(dot - text));
	struct notice_id id = { .record = id_parse(head) };

	free(head);
	if (dot[1] == 'q')
		id.question = (size_t)id_parse(dot + 2);
	else
		id.turn = (size_t)id_parse(dot + 1);
	return id.turn || id.question ? id : (struct notice_id){ 0 };
}

struct notice_id notice_id_of_question(const struct job *job)
{
	return (struct notice_id){ .record = job->id, .question = job->question_count };
}

/* A question's key is above every turn's, since it is newer than any settled turn of its job. */
int64_t notice_id_key(struct notice_id id)
{
	return id.question ? JOB_ID_MAX + (int64_t)id.question : (int64_t)id.turn;
}

struct notice_id notice_id_from_key(job_id record, int64_t key)
{
	if (key > JOB_ID_MAX)
		return (struct notice_id){ .record = record,
					   .question = (size_t)(key - JOB_ID_MAX) };
	return (struct notice_id){ .record = record, .turn = (size_t)key };
}

bool notice_id_next_due(const struct job *job, struct notice_id *id)
{
	const struct question *question = job_open_question(job);

	if (id->question)
		return false;
	id->record = job->id;
	while (id->turn < job->turn_count)
		if (turn_undelivered(job_turn(job, ++id->turn)))
			return true;
	if (!question || !delivery_is_due(&question->delivery))
		return false;
	*id = notice_id_of_question(job);
	return true;
}

struct delivery *notice_id_delivery(const struct job *job, struct notice_id id)
{
	if (id.question)
		return id.question <= job->question_count
			       ? &job->questions[id.question - 1].delivery
			       : NULL;
	return id.turn >= 1 && id.turn <= job->turn_count ? &job_turn(job, id.turn)->delivery
							  : NULL;
}

msec notice_id_time(const struct job *job, struct notice_id id)
{
	return id.question ? job->questions[id.question - 1].asked_at
			   : job_turn(job, id.turn)->ended_at;
}
