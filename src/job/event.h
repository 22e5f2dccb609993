/* The events that change a job. Each names the member of struct event that it uses. */
#ifndef JOB_EVENT_H
#define JOB_EVENT_H

#include "job/notice_id.h"

/* job_apply() relies on the order: events about the job, then its question, then a notice. */
enum event_type {
	EVENT_JOB,	 /* spec */
	EVENT_QUEUED,	 /* mail: a turn begins */
	EVENT_MESSAGE,	 /* mail */
	EVENT_STARTED,	 /* start: an attempt begins */
	EVENT_HEARD,	 /* heard: the keeper has learnt its session or model */
	EVENT_STALE,	 /* the watchdog warns that it makes no progress */
	EVENT_FRESH,	 /* it makes progress again */
	EVENT_STOP,	 /* stop */
	EVENT_REQUEUED,	 /* ending: the attempt is over, and the turn goes on */
	EVENT_SETTLED,	 /* ending: the turn is over, and has its notice */
	EVENT_ERASED,	 /* the environment is gone */
	EVENT_ASKED,	 /* question */
	EVENT_ANSWERED,	 /* answer: the open question is closed */
	EVENT_PUSH,	 /* delivery: a push begins */
	EVENT_MISSED,	 /* delivery: it failed, and will be tried again */
	EVENT_DEAD,	 /* delivery: it failed for the last time */
	EVENT_DELIVERED, /* delivery */
	EVENT_REDELIVER, /* delivery: pushes start over */
	EVENT_COUNT
};

extern const char *const event_names[EVENT_COUNT];

struct ending {
	struct outcome outcome;

	/* Figures of the attempt, if one was running. */
	struct progress progress;
	int64_t stdout_size, stderr_size;
	struct usage baseline;

	/* These two are for policy_conclude(), and are not recorded. */
	msec at;
	const char *fingerprint; /* of the job's files now, or NULL */

	struct plan plan; /* EVENT_REQUEUED */
	bool again;	  /* send its messages again, and drop any session that it began */

	bool suppress_notice; /* EVENT_SETTLED: `by` caused the ending, and needs no notice */
	const char *by;
};

struct event {
	enum event_type type;
	msec at;
	union {
		struct job_spec spec;
		struct {
			bool message;		  /* it adds a message; EVENT_MESSAGE always does */
			struct revision revision; /* EVENT_QUEUED */
		} mail;
		struct {
			enum attempt_kind kind;
			int64_t pid, keeper_pid;
			const char *stamp, *token;

			/* messages taken so far; a command takes its own by starting */
			int64_t taken;
		} start;
		struct {
			const char *session, *model;
			int64_t taken;
		} heard;
		struct stop stop;
		struct ending ending;
		struct question question;
		struct {
			enum question_state state;
			const char *text, *by;
		} answer;
		struct {
			int64_t turn, question; /* as in struct notice_id */
			const char *error, *to;
			msec next_try;
			enum route route;
		} delivery;
	};
};

/* Whether, with this ending of the running attempt, errand itself sends the job a message. */
bool ending_adds_message(const struct job *job, const struct event *event);

/* Makes a delivery event, EVENT_PUSH or one after it, about that notice. */
struct event event_about(enum event_type type, struct notice_id notice);

/* Makes an ending that has only a reason. */
struct ending ending_for(enum job_reason reason);

/*
 * Moves the job on, or fails and leaves it as it was if the event cannot happen in its state. The
 * job keeps the event's strings and lists, which must live as long as it does.
 */
int job_apply(struct job *job, const struct event *event);

#endif
