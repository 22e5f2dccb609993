/*
 * The watched program as a process. Unlike a job it is the person's own, and keeps what it would
 * have had without errand: terminal, process group, descriptors and ignored signals. A process can
 * have only one.
 */
#ifndef PARENT_WATCH_FOREGROUND_H
#define PARENT_WATCH_FOREGROUND_H

#include <stdbool.h>
#include <sys/types.h>

struct foreground {
	pid_t pid;
	int signals; /* call foreground_tend() when it is readable */
	bool ended;
	int status;
};

/*
 * From now on, signals that are sent to the caller go to the program. `out` and `err` are 0 to
 * leave it the caller's. A program that cannot be run says so and exits with 126 or 127.
 */
int foreground_start(struct foreground *program, char *const *argv, int out, int err, mode_t umask);

/*
 * Reaps the program if it has ended. If it is suspended, stops the caller too until both are
 * continued, and returns true.
 */
bool foreground_tend(struct foreground *program);

/* Signals are no longer passed on, and act on the caller again. */
void foreground_restore_signals(void);

#endif
