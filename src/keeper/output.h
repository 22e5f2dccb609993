/* One of a job's output pipes, and the file that keeps it, which is made at the first byte. */
#ifndef KEEPER_OUTPUT_H
#define KEEPER_OUTPUT_H

#include "base/buffer.h"
#include "job/ids.h"
#include "spool/spool.h"

struct output {
	const struct spool *spool;
	job_id id;
	struct spool_path path;
	int pipe, file;
	int64_t size;

	/* What a full disk would not take. Until it does, the pipe is not read. */
	struct buffer backlog;
};

/* Returns how many bytes were ready, which stay at *bytes until the next read of any sink. */
size_t output_read(struct output *output, const char **bytes);

/*
 * Stores the backlog and then these bytes, or adds them to the backlog. Fails if there is no use in
 * waiting: the error is not a full disk, or this very file is what has filled it.
 */
int output_store(struct output *output, const char *bytes, size_t length);

/* Syncs and closes it. */
int output_close(struct output *output);

#endif
