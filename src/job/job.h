/*
 * What a job is. Its state is a fold of job_apply() over its events (see job/event.h); nothing else
 * changes one. This directory does no I/O and reads no clock.
 */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/list.h"
#include "base/memory.h"
#include "config/access.h"
#include "config/settings.h"
#include "job/enums.h"
#include "job/ids.h"
#include "job/usage.h"

/* A job's own checkout. */
struct worktree {
	const char *path; /* NULL if it has none */
	const char *branch;
	const char *base;	/* the commit that it started from */
	const char *repository; /* the checkout that it was made from */
	const char *git_dir;	/* the repository's common directory; NULL in records of format 1 */
	const char *setup;	/* the command to run in it first, or NULL */
	struct list_view trusted; /* git's filters and hook at submit: KEY=VALUE */
	bool dirty;		  /* `base` is a commit of uncommitted work */

	/* With --in: the job and turn (0 is its last) to start from, in place of `base`. */
	job_id from;
	int64_t from_turn;
};

/* The jobs of one owner that share a name and its limits. */
struct group {
	const char *name; /* NULL if the job is in none */
	int64_t slots;
	bool halt; /* a failure cancels those that are queued */
	int64_t max_cost, max_tokens;
};

/*
 * What was asked for. Absent text is NULL, and a limit of 0 is none. Only a struct revision and a
 * fallback to another agent change it.
 */
struct job_spec {
	bool quiescent; /* the record holds only a team's notice; it is no job to list or run */

	const char *owner;	 /* who started it; NULL is nobody */
	struct ids lineage;	 /* the jobs above it, outermost first */
	const char *first_owner; /* who started the outermost of those */
	const char *terminal;	 /* the terminal session that the outermost was started from */

	struct list_view argv; /* empty for an agent */
	const char *directory;
	const char *submitted_in; /* NULL if that is `directory` */
	int64_t umask;
	const char *limits; /* the submitter's priority, CPUs and resource limits */
	struct worktree worktree;

	const char *name, *key, *label, *intent, *category;
	const char *summary;	  /* the start of its first prompt */
	const char *item;	  /* its line of --each */
	struct list_view context; /* KEY=VALUE */

	const char *agent;
	const char *driver; /* also set for a command whose output is that CLI's events */
	enum access access; /* for a command, only the most that it may give its children */
	bool narrowed;	    /* it may use only `tools` */
	struct list_view tools, denied_tools;
	const char *effort;
	struct list_view extra_args; /* for its CLI */
	bool network;		     /* for its confined shell */
	struct list_view add_dirs;   /* real paths */
	bool steerable;		     /* it takes messages */
	bool schema;
	bool ask; /* its questions go to its owner, and are not just denied */
	msec ask_timeout;

	struct list_view models;
	const char *check; /* a shell command that must pass */
	int64_t rounds;	   /* how often that may fail */
	int64_t retries;
	msec timeout, queue_timeout;
	struct stall stall;
	struct stall quiet_stall; /* while a tool is open, or its driver thinks in silence */
	int64_t max_cost, max_tool_calls, max_output, loop;

	const char *pool;
	struct group group;
	int64_t priority;

	struct list_view fallbacks; /* drivers to go on with, in order */
	msec wait_for_reset;
	const char *login; /* a hash that is equal for jobs which use the same account */

	/* Its dependencies, and the turn of each that counts: 0, or no item, means the last. */
	struct ids after, after_turns;
	int64_t input_count; /* how many of those, from the first, give it their results */
	bool always;	     /* it starts however its dependencies ended */
	const char *via;
	struct list_view launcher;

	const char *notify;
	const char *pane; /* the tmux pane beside which to show it */
};

/* What a new turn changes in the spec. A member that is zero changes nothing. */
struct revision {
	struct list_view models;
	enum access access;
	const char *check, *login;
	int64_t group_cost, group_tokens;
};

/* What a job has changed in its worktree. */
struct work {
	const char *base;   /* the commit that it is counted from; NULL if nothing was recorded */
	const char *commit; /* holds all of it; NULL if nothing changed */
	const char *branch; /* NULL if HEAD is detached */
	int64_t files, added, removed, commits;
};

/* The latest run of --check in a turn. */
struct check {
	enum check_status status;
	int64_t rounds;	    /* how often it has run to its end */
	const char *output; /* the end of it */
};

/* How an attempt or a turn ended. */
struct outcome {
	enum job_state state;
	enum job_reason reason;
	enum fault fault;
	int64_t exit_code, signal; /* or UNKNOWN */
	const char *error;
	bool cut; /* the reply stopped at the model's output limit */
	enum structured structured;
	const char *structured_error;
	struct list_view denied;   /* the tools that it asked for and was refused */
	struct list_view withheld; /* what its access kept from it, each with the remedy */
	const char *diffstat;	   /* of its worktree */
	struct work work;
	msec resets_at; /* when the usage limit that it met ends, or 0 */
	struct check check;
};

struct progress {
	msec last_at; /* 0 before any */
	struct usage usage;
	const char *stage;
	int64_t percent;      /* or UNKNOWN */
	const char *activity; /* the last thing that it did, in a few words */
};

struct attempt {
	int64_t turn, number; /* each from 1 */
	enum attempt_kind kind;
	enum cause cause;
	const char *driver, *model, *session;
	int64_t pid, keeper_pid;
	const char *stamp; /* tells `pid` apart from a later process with the same number */
	const char *token;
	int64_t taken_before;	   /* the job's `taken` as it began */
	bool resumed;		   /* it went on in an earlier session */
	msec started_at, ended_at; /* `ended_at` is 0 while it runs */
	struct outcome outcome;
	struct progress progress; /* of this attempt alone */
	int64_t stdout_size, stderr_size;
};

struct delivery {
	enum delivery_state state;
	int64_t tries;
	const char *last_error;
	bool pushing;	  /* a push began, and its ending is not on record */
	int64_t misses;	  /* failed pushes since the notice began, or since `redeliver` */
	msec first_try;	  /* when the first of those began, or 0 */
	msec next_try;	  /* 0 unless a push failed and will be tried again */
	const char *to;	  /* who has it, once delivered or suppressed */
	enum route route; /* how it got there */
};

struct turn {
	msec queued_at, started_at, ended_at; /* 0 until then */
	struct outcome outcome;		      /* its state is the turn's, settled or not */
	size_t first_attempt, attempt_count;  /* within the job's attempts */
	int64_t prompt; /* the number of the message that began it; later ones are steers */
	int64_t first_unread, unread_count; /* messages that still waited when it settled */
	struct delivery delivery;
};

/* What an agent asks its owner: for a permission if there is a `tool`, and otherwise for text. */
struct question {
	const char *text, *tool;
	const char *input;	  /* the tool's arguments as JSON text, or NULL */
	struct list_view options; /* the answers that the agent suggests */
	enum access needs;	  /* the least access with which it can be allowed */

	size_t turn;
	msec asked_at;
	enum question_state state;
	const char *answer; /* the answer, or why it is denied; or NULL */
	struct delivery delivery;
};

/* A request, on record, that the keeper stop the present attempt. */
struct stop {
	enum job_reason reason; /* REASON_NONE if there is none */
	bool resume;		/* go on if a message waits */
	bool suppress_notice;	/* the owner asked, and needs no notice */
	const char *by;
};

/* What the next attempt of the present turn is to be. */
struct plan {
	enum attempt_kind kind; /* work or a check; a setup comes before either when needed */
	enum cause cause;
	int64_t model;	     /* an index into the spec's models */
	int64_t retries;     /* spent on that model */
	int64_t corrections; /* times that the agent was told its answer broke the schema */
	int64_t fallback;    /* how many of the spec's fallbacks have been used */

	/* Wall-clock times, set while the job waits for a usage limit to end. */
	msec limited_since, wake_at;
	int64_t probes; /* the tries made without a known reset time */

	const char *fingerprint; /* of its files after the last failed check, or NULL */
	msec delay;		 /* its backoff, from the end of the last attempt */
};

struct job {
	job_id id;
	struct job_spec spec;
	msec created_at;

	struct turn *turns;
	size_t turn_count;
	struct attempt *attempts;
	size_t attempt_count;
	struct question *questions; /* numbered from 1; only the last can be open */
	size_t question_count;

	/* Prompts and steers alike are messages, numbered from 1 and taken in order. */
	int64_t messages, taken;
	const char *session;
	bool conversing;	  /* that session holds a message, and so can be resumed */
	const char *first_driver; /* the one that it was submitted with */
	struct usage baseline;	  /* the last totals of a CLI that counts across resumes */
	struct plan plan;
	struct stop stop; /* stays after the turn settles, until the next begins */
	bool stale;
	bool erased; /* its environment is gone */

	/* Not part of the fold: these come from the rest of the spool. */
	const char *owner;     /* who gets its notices now */
	bool keeperless;       /* its record says running, but no keeper is alive */
	const char *waits_for; /* why it is still queued, in words; or NULL */

	struct arena arena; /* owns every string and list above */
};

void job_free(struct job *job);

/* Turns are numbered from 1. A job that was loaded has at least one. */
struct turn *job_turn(const struct job *job, size_t number);
struct turn *job_last_turn(const struct job *job);

/* The last attempt of a turn, or NULL if none started. */
struct attempt *job_last_attempt(const struct job *job, const struct turn *turn);

/* The last of a turn's attempts that ran the job itself, and not a check or a setup; or NULL. */
struct attempt *job_last_work(const struct job *job, const struct turn *turn);

/*
 * An attempt's number as people see it. An attempt that only checked out a worktree is not shown,
 * and its number is 0.
 */
int64_t job_shown_number(const struct job *job, const struct attempt *attempt);
int64_t job_shown_attempts(const struct job *job, const struct turn *turn);

/* Which turn of the job at `position` in spec.after it comes after; 0 is that job's last. */
size_t job_after_turn(const struct job_spec *spec, size_t position);

enum job_state job_state(const struct job *job);
bool job_settled(const struct job *job);
bool turn_settled(const struct turn *turn);

/* The question that waits for an answer, or NULL. Its number is the job's `question_count`. */
struct question *job_open_question(const struct job *job);

/* A notice is due, or undelivered, while it is pending or dead. */
bool delivery_is_due(const struct delivery *delivery);
bool turn_undelivered(const struct turn *turn);
bool job_undelivered(const struct job *job);

/* Whether the job was told to stop for good, and not just interrupted. */
bool job_cancelled(const struct job *job);

/* Whether a message that came after the turn was queued has yet to be taken. */
bool job_steer_waits(const struct job *job);

job_id job_parent(const struct job *job); /* or 0 */

/* The model that the next attempt asks for, or NULL for the CLI's own choice. */
const char *job_planned_model(const struct job *job);

/* Progress summed over the attempts of turns `first` to `last`. */
struct progress job_progress(const struct job *job, size_t first, size_t last);

/* What `wait` exits with for a settled turn. */
int job_exit_status(const struct job *job, const struct turn *turn);

#endif
