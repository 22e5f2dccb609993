/* A job's stdin: writes the job's messages, and tracks which of them it has taken. */
#ifndef KEEPER_INPUT_H
#define KEEPER_INPUT_H

#include "agent/protocol/protocol.h"
#include "job/job.h"
#include "spool/spool.h"

struct input {
	struct spool *spool;
	struct protocol *protocol; /* NULL for a command, which gets its messages as they are */
	int pipe;
	bool live; /* the CLI takes messages while it runs */
	bool open; /* stdin stays open after `pending` is written */

	struct buffer pending;
	size_t written;

	/* A command's --input, of any size: paths in the spool, to be copied after `pending`. */
	struct list files;
	size_t files_opened;
	int file;    /* the one that is being copied, or -1 */
	bool failed; /* one of them could not be read */

	int64_t offered;   /* the number of the last message added to `pending` */
	struct ids inputs; /* for each input sent, the number of its last message */

	/* How many inputs the CLI has confirmed. One input may join several messages. */
	size_t confirmed;
};

/* Queues the attempt's first input for writing. */
int input_begin(struct input *input, const struct job *job, const struct buffer *preamble);

/* Whether there is anything to write, so that the job needs a pipe for its stdin. */
bool input_has_any(const struct input *input);

/* Queues any newer messages, if the CLI can take them while it runs. */
int input_more(struct input *input, const struct job *job);

/* Notes that the CLI has confirmed `count` inputs. Returns the last message taken, or 0. */
int64_t input_confirm(struct input *input, size_t count);

/* Notes that the CLI has answered. Its stdin then closes, unless a later input is unconfirmed. */
void input_answered(struct input *input);

/* Writes what the pipe will take. Returns the descriptor to poll before calling again, or -1. */
int input_write(struct input *input);

void input_free(struct input *input);

#endif
