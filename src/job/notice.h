/* A notice together with its texts, as it is handed to an owner. */
#ifndef JOB_NOTICE_H
#define JOB_NOTICE_H

#include "base/buffer.h"
#include "job/notice_id.h"

enum {
	NOTICE_RESULT_LIMIT = 64 * 1024,
	NOTICE_STDERR_LIMIT = 2 * 1024
};

/* When not every notice fits in a report, they are taken in this order. */
enum urgency {
	URGENCY_FAILED, /* a question is as urgent */
	URGENCY_CANCELLED,
	URGENCY_COMPLETED,
	URGENCY_COUNT
};

struct notice {
	const struct job *job;
	size_t turn;
	size_t question; /* its number, if the notice is a question that was asked in that turn */

	struct buffer result; /* from `result_offset` on, cut between characters at a limit */
	int64_t result_offset, result_size;
	char *result_path;	   /* where all of it is; NULL if it is empty */
	char *structured;	   /* JSON text, or NULL */
	char *structured_path;	   /* where that is, even if it was too long to load; or NULL */
	struct list unread;	   /* the messages that the job never took */
	struct buffer stderr_tail; /* of a command or a worktree's setup that failed */

	int64_t remaining;	     /* the owner's unsettled jobs */
	enum handover_kind handover; /* HANDOVER_NONE in a push */
	bool on_its_way; /* another process is putting it into the owner's conversation */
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

/* A notice with none of its texts loaded. */
struct notice notice_new(const struct job *job, struct notice_id id);
struct notice_id notice_id(const struct notice *notice);
enum notice_kind notice_kind(const struct notice *notice);

/* NULL unless the notice is a question. */
const struct question *notice_question(const struct notice *notice);

/* The job's label, or the start of its prompt or command; then " (@AGENT subagent)". Allocated. */
char *job_title(const struct job *job);

/* The strings are copied into `arena`. */
struct summary job_summarize(const struct job *job, struct arena *arena);

/* The urgency of a turn's notice, and the greatest of a job's question and undelivered turns. */
enum urgency turn_urgency(const struct turn *turn);
enum urgency job_urgency(const struct job *job);

/* The end of the check's output, if a failed check ended the turn; else NULL. */
const char *notice_failed_check(const struct notice *notice);

void notice_free(struct notice *notice);

#endif
