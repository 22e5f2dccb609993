/* A settled turn together with its texts, as it is handed to an owner. */
#ifndef JOB_NOTICE_H
#define JOB_NOTICE_H

#include "base/buffer.h"
#include "job/job.h"

enum {
	NOTICE_RESULT_LIMIT = 64 * 1024
};

struct notice {
	const struct job *job;
	size_t turn;

	struct buffer result; /* cut between characters at NOTICE_RESULT_LIMIT */
	int64_t result_size;
	char *result_path;  /* where all of it is; NULL if it is empty */
	char *structured;   /* JSON text, or NULL */
	struct list unread; /* the messages that the job never took */

	int64_t remaining;	     /* the owner's unsettled jobs */
	enum handover_kind handover; /* HANDOVER_NONE in a push */
};

/* One line of an owner's history. It outlives the job's record. */
struct summary {
	job_id id;
	enum job_state state;
	enum job_reason reason;
	enum delivery_state delivery;
	int64_t turn;
	msec created_at, ended_at;
	const char *name, *key, *title, *intent, *category, *agent, *session;
	bool collected; /* the record is gone */
};

/* The job's label, or the start of its prompt or command; then " (@AGENT subagent)". Allocated. */
char *job_title(const struct job *job);

/* The strings are copied into `arena`. */
struct summary job_summarize(const struct job *job, struct arena *arena);

void notice_free(struct notice *notice);

#endif
