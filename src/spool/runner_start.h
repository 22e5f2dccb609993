/* Seeing to it that the spool has a runner whenever it needs one. */
#ifndef SPOOL_RUNNER_START_H
#define SPOOL_RUNNER_START_H

#include "os/process.h"
#include "spool/lock.h"

/*
 * The runner is this program, started with this argv[0] and the spool's path. It closes its stdout
 * once it is ready or finds another there; if it cannot start, it first writes why.
 */
#define RUNNER_ARGV0 PROCESS_TITLE "runner"

/*
 * These go around any change that makes work. Between them there is a runner and it cannot leave,
 * so the work is seen even if the caller dies as soon as it has made it.
 */
int runner_hold(struct spool *spool);
void runner_release(struct spool *spool);

/* Starts a runner if there is none and the last did not leave on purpose. */
int runner_recover(struct spool *spool);

/* The same, for one that sleeps: the vigil is left on whichever runner there now is. */
int runner_watch(struct spool *spool, struct lock_watch *watch);

/* Fails, with the remedy, if an agent CLI has marked the caller as confined. */
int runner_check_sandbox(void);

/* How the last runner left. */
enum runner_exit {
	RUNNER_EXIT_NONE,   /* it died, or is still here */
	RUNNER_EXIT_IDLE,   /* with nothing to do */
	RUNNER_EXIT_STOPPED /* with jobs held, or told to go with pushes still pending */
};

/* For the runner: as it arrives, and as it leaves. */
enum runner_exit runner_clear_exit(const struct spool *spool);
int runner_mark_exit(const struct spool *spool, enum runner_exit last_exit);

#endif
