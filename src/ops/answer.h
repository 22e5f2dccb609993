/* Answering an agent's question. */
#ifndef OPS_ANSWER_H
#define OPS_ANSWER_H

#include "caller/scope.h"
#include "job/notice_id.h"

enum {
	ANSWER_LIMIT = 64 * 1024
};

struct answering {
	/* The question's id. A job's id or name will do if the job has asked only once. */
	const char *question;

	/*
	 * For a permission: "allow", or "deny" and perhaps a reason; other text is taken as the
	 * reason for a denial. For any other question: the answer, or the number of an option.
	 */
	const char *text;

	/* A limit on what may be allowed, beside the caller's own; or ACCESS_UNSET. */
	enum access ceiling;

	/* answer_send() sets these. */
	struct notice_id id;
	enum question_state state;
	bool implied; /* the text was taken for a denial without saying so */
};

/* Fails, and changes nothing, if that question is not open or the caller may not allow it. */
int answer_send(struct answering *answering, struct caller *caller);

#endif
