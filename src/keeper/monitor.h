/* Follows what an attempt does, and judges when it has stalled, looped or overspent. */
#ifndef KEEPER_MONITOR_H
#define KEEPER_MONITOR_H

#include "agent/driver/stream.h"
#include "job/job.h"
#include "job/watchdog.h"
#include "spool/progress.h"

struct monitor {
	const struct job_spec *spec;
	const struct list *environment;	       /* the attempt's, or NULL */
	const struct driver_traits *local_cli; /* NULL unless errand starts an agent itself */
	struct stream *stream;		       /* NULL for a plain command */
	struct watchdog watchdog;
	struct usage spent;  /* by the turn's earlier attempts */
	const char *session; /* that it was told to resume, or NULL */
	msec now;	     /* the keeper sets it before each call */
	msec timeout_at;
	bool can_retry;

	size_t inputs_taken;
	size_t texts;		/* pieces of a reply that have come */
	size_t announced_tools; /* the keeper sets it: see struct protocol */
	bool answered;		/* the CLI has answered since it last took an input */
	bool changed;		/* there is progress that the keeper has yet to publish */
	bool stale;
	msec last_at;
	msec wakes_at; /* when the CLI means to try again, on the wall clock; or 0 */
	struct buffer activity;
	struct progress reported; /* by `errand progress` */
	int64_t reports_read;
	struct arena arena;

	/* Why the attempt has to be stopped. The first cause stands. */
	enum job_reason stop_reason;
	enum fault fault;
	const char *why;
	bool final;
};

/* The job must be running and outlive the monitor. `driver` may be NULL. */
void monitor_begin(struct monitor *monitor, const struct job *job, const struct driver *driver,
		   msec now);

/*
 * The environment must outlive the monitor. If the CLI on its PATH is an npm package that is too
 * old, this also asks for the attempt to be stopped.
 */
void monitor_set_environment(struct monitor *monitor, const struct list *environment);
void monitor_free(struct monitor *monitor);

/* A length of 0 marks the end of the output. */
void monitor_stdout(struct monitor *monitor, const char *bytes, size_t length);
void monitor_stderr(struct monitor *monitor);
void monitor_reports(struct monitor *monitor, const struct spool *spool, job_id id,
		     const struct attempt *attempt);

/* Applies the watchdog and the timeout, and returns when to do so again. */
msec monitor_check(struct monitor *monitor, bool paused);

/* Asks the CLI for its release, which is slow, and fails the attempt if that is too old. */
void monitor_check_release(struct monitor *monitor);

/* When the limit ends that the attempt failed on, or 0. The attempt must have a driver. */
msec monitor_resets_at(const struct monitor *monitor);

void monitor_request_stop(struct monitor *monitor, enum job_reason reason, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* The text in the result is valid until the next call of a monitor function. */
struct progress monitor_progress(const struct monitor *monitor);

#endif
