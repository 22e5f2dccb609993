/* A job's stdin: the messages in its mailbox, and the account of which it has taken. */
#ifndef KEEPER_INPUT_H
#define KEEPER_INPUT_H

#include "agent/driver/driver.h"
#include "job/job.h"
#include "spool/spool.h"

struct input {
	const struct spool *spool;
	const struct driver *driver; /* NULL for a command, which gets its messages as they are */
	int pipe;
	bool open; /* more may follow what is pending */

	struct buffer pending;
	size_t written;

	int64_t offered;   /* the last message that has been put in */
	struct ids inputs; /* the last message in each input, for the CLI confirms inputs */
	size_t confirmed;
};

/* Puts in the attempt's first input. */
int input_begin(struct input *input, const struct job *job, const struct buffer *preamble);

/* Puts in any later messages, if the CLI can take them live. */
int input_more(struct input *input, const struct job *job);

/* The CLI has confirmed `count` inputs so far. Returns the last message that it has taken, or 0. */
int64_t input_confirm(struct input *input, size_t count);

/* The CLI has answered. Unless a message is still on its way in, that is the end of the input. */
void input_answered(struct input *input);

/* Writes what the pipe will take. Returns the descriptor to poll before calling again, or -1. */
int input_write(struct input *input);

void input_free(struct input *input);

#endif
