/*
 * The watched program as a process. Unlike a job it is the person's own, and keeps what it would
 * have had without errand: terminal, process group, descriptors and ignored signals. A process has
 * one ward.
 */
#ifndef PARENT_WARD_H
#define PARENT_WARD_H

#include <stdbool.h>
#include <sys/types.h>

struct ward {
	pid_t pid;
	int signals; /* call ward_tend() when it is readable */
	bool ended;
	int status;
};

/*
 * From now on, signals that are sent to the caller go to the ward. `out` and `err` are 0 to leave
 * it the caller's. A program that cannot be run says so and exits with 126 or 127.
 */
int ward_start(struct ward *ward, char *const *argv, int out, int err, mode_t umask);

/* Reaps, and stops the caller while the ward is suspended. Returns whether they have been. */
bool ward_tend(struct ward *ward);

/* Those signals act on the caller again. */
void ward_restore_signals(void);

#endif
