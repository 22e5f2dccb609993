/* A keeper's side of a question: putting it on record, and learning what became of it. */
#ifndef KEEPER_QUESTION_H
#define KEEPER_QUESTION_H

#include "spool/record.h"

enum {
	/* For each text of a question. A longer one is cut, and says so. */
	QUESTION_TEXT_LIMIT = 64 * 1024,

	/* For one job, since every reader of its record reads them all. */
	QUESTION_LIMIT = 1000
};

/* The question that a keeper waits on. Zero it. */
struct asking {
	size_t number; /* 0 if there is none */
	msec deadline; /* on the steady clock, or NEVER */
};

/*
 * Records the question, which makes it a notice. Of `question`, set what comes before `turn`. Fails
 * if the job is being stopped, has asked too often, or cannot be written; deny the request then.
 */
int question_ask(struct asking *asking, struct spool *spool, job_id id, struct question question,
		 msec now);

/*
 * Call with the job each time that it has been read. Once the question is closed, returns it, for
 * its `state` and `answer`, and stops waiting on it. Until then returns NULL.
 */
const struct question *question_take_closed(struct asking *asking, const struct job *job);

/*
 * Closes the question as QUESTION_EXPIRED or QUESTION_WITHDRAWN, unless an answer came first. Read
 * the job again afterwards. On failure, the deadline is put off so that the caller tries again.
 */
int question_close(struct asking *asking, struct spool *spool, job_id id, enum question_state state,
		   msec now);

#endif
