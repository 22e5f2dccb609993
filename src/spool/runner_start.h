/* Making sure that the spool has exactly one runner whenever it needs one. */
#ifndef SPOOL_RUNNER_START_H
#define SPOOL_RUNNER_START_H

#include "os/process.h"
#include "spool/lock_watch.h"
#include "spool/spool.h"

/*
 * The runner is this program, started with this argv[0] and the spool's path. It closes its stdout
 * once it is ready or finds another runner; if it cannot start, it first writes the cause there.
 */
#define RUNNER_ARGV0 PROCESS_TITLE "runner"

enum {
	/* An idle runner stays this long, so that a loop of submits does not start many. */
	RUNNER_LINGER = SECOND
};

/*
 * These go around any change that makes work. Between them there is a runner and it cannot leave,
 * so the work is seen even if the caller dies as soon as it has made it. A runner of an earlier
 * release, which would skip the options that it does not know, is replaced first.
 */
int runner_hold(struct spool *spool);
void runner_release(struct spool *spool);

/* Starts a runner if there is none and the last did not leave on purpose. */
int runner_recover(struct spool *spool);

/* runner_recover() for a process that sleeps: it also points the watch at the runner, if any. */
int runner_watch(struct spool *spool, struct lock_watch *watch);

/* `pid` may be NULL. It becomes 0 for a runner in another PID namespace. */
bool runner_is_present(const struct spool *spool, pid_t *pid);

/* Waits until there is no runner, or until the deadline. */
void runner_await_exit(const struct spool *spool, msec deadline);

/* Sends the runner SIGCONT, in case someone has stopped it. */
void runner_continue(const struct spool *spool);

/* Whether an agent CLI has marked the caller as confined. */
bool runner_caller_is_sandboxed(void);

/* These two fail, with the remedy, if the caller is not fit to start a runner. */
int runner_check_sandbox(void);
int runner_check_file_limit(void);

/* Fails if there is a runner that the caller cannot wake, as when two hosts share the spool. */
int runner_check_reachable(const struct spool *spool);

/* What follows is for the runner and its sentinel. */

/* How the last runner left. */
enum runner_exit {
	RUNNER_EXIT_NONE,   /* it died, or is still here */
	RUNNER_EXIT_IDLE,   /* with nothing to do */
	RUNNER_EXIT_STOPPED /* with jobs paused, or shut down with pushes still pending */
};

/* A runner sets this mark as it exits, and the next one clears it in its election. */
int runner_mark_exit(const struct spool *spool, enum runner_exit last_exit);

/*
 * Runners that start together take turns. runner_begin_election() returns 1 if the caller is to be
 * the runner, 0 if another process is, or -1. Commands see the caller once it ends the election.
 */
int runner_begin_election(const struct spool *spool, enum runner_exit *last_exit);
int runner_end_election(const struct spool *spool);

/* Whether that process is the runner or is about to be; if so, points the watch at it. */
bool runner_watch_process(const struct spool *spool, struct lock_watch *watch, pid_t pid);

/* Blocking fails while any command is between runner_hold() and runner_release(). */
bool runner_block_submits(const struct spool *spool);
void runner_allow_submits(const struct spool *spool);

#endif
