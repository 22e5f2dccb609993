/*
 * What a launcher needs beyond having its words put before the job's. Most need nothing. One that
 * queues the job or runs it elsewhere, as Slurm's does, has a struct launcher_type.
 */
#ifndef KEEPER_LAUNCHER_H
#define KEEPER_LAUNCHER_H

#include "base/buffer.h"
#include "job/job.h"

/* For one attempt. What it points to must outlive it. */
struct launcher {
	const struct job_spec *spec;
	const char *token;
	const struct list *environment; /* the job's */

	const struct launcher_type *type; /* NULL for a plain launcher, or none */
	void *state;
	bool queued; /* the job itself has not started yet */
};

/* Each member does what the launcher_ function of its name says. */
struct launcher_type {
	const char *program; /* a launcher is of this type if its command starts with it */
	size_t state_size;
	void (*wrap)(struct launcher *launcher, struct list *argv);
	void (*read_stdout)(struct launcher *launcher, const char **bytes, size_t *length);
	void (*read_stderr)(struct launcher *launcher, struct buffer *tail);
	bool (*cancel)(struct launcher *launcher);
	int (*finish)(struct launcher *launcher, int status);
};

void launcher_begin(struct launcher *launcher, const struct job_spec *spec, const char *token,
		    const struct list *environment);
void launcher_free(struct launcher *launcher);

/* Turns the job's own arguments into the launcher's. */
void launcher_wrap(struct launcher *launcher, struct list *argv);

/* These take the launcher's own words out of a piece of stdout, and out of the end of stderr. */
void launcher_read_stdout(struct launcher *launcher, const char **bytes, size_t *length);
void launcher_read_stderr(struct launcher *launcher, struct buffer *tail);

/* Asks the launcher to stop the job. Returns whether it will, and so should be given the time. */
bool launcher_cancel(struct launcher *launcher);

/* Once the launcher has ended with that wait status, cleans up and returns the job's. */
int launcher_finish(struct launcher *launcher, int status);

#endif
