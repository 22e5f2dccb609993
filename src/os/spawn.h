/*
 * Starting programs. A child gets default signal handling, descriptors 0 to 2 and no other, and a
 * session of its own, so it has no controlling terminal and leads a process group.
 */
#ifndef OS_SPAWN_H
#define OS_SPAWN_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/list.h"
#include "os/resources.h"

struct spawn {
	char *const *argv;
	char *const *environment;	   /* NULL for the caller's. Its PATH finds the program. */
	const char *program;		   /* NULL for argv[0] */
	const char *directory;		   /* NULL for the caller's */
	int in, out, err;		   /* each above 2, or 0 for /dev/null */
	const struct resources *resources; /* NULL for the caller's */
	bool set_umask;
	mode_t umask;
	bool foreground; /* stay in the caller's session; a 0 above then means "inherit" */
	bool orphan;	 /* not the caller's child, and never to be waited for */
};

struct child {
	pid_t pid;
	int gate;
	const struct spawn *spawn;
};

/*
 * Starts a child that waits at a gate, so that its pid can be written down before it does anything.
 * If the gate is closed unopened, as by the caller's death, the child exits. `spawn` must stay
 * valid until spawn_release() or spawn_abandon() has returned.
 */
int spawn_prepare(const struct spawn *spawn, struct child *child);

/*
 * Opens the gate. Returns 0 once the program runs. Otherwise the child is reaped, the cause is set,
 * and the result is the shell's status for it: 127 if there is no such program, else 126.
 */
int spawn_release(struct child *child);

/* Closes the gate unopened, and reaps the child. */
void spawn_abandon(struct child *child);

/* spawn_prepare() and spawn_release() in one call. Returns the pid, or -1. */
pid_t spawn_start(const struct spawn *spawn);

/*
 * Runs a helper to its end with no input, appending its stdout to `out`. Unless it exits 0 within
 * `timeout`, this fails with the last line of its stderr. The spawn's descriptors are not used.
 */
int spawn_run(const struct spawn *spawn, struct buffer *out, msec timeout);

/* "exited with 3" or "was killed by signal 9 (Killed)", then the last line of `stderr_text`. */
char *spawn_describe(int status, const struct buffer *stderr_text);

/* Appends words to a command line. The array of spawn_add_words() ends in NULL. */
void spawn_add_words(struct list *argv, const char *const *words);
#define SPAWN_ADD_WORDS(argv, ...) spawn_add_words(argv, (const char *const[]){ __VA_ARGS__, NULL })

/* A pipe whose ends close on exec. The end at index `own` does not block. */
int spawn_pipe(int ends[2], int own);

/* Reads what is ready, keeping the last `limit` bytes at most. Closes *fd at end of file. */
void spawn_read(int *fd, struct buffer *into, size_t limit);

#endif
