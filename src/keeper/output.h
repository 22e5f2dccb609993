/* Copies one of a job's output pipes to a file, which is created when the first byte arrives. */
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

	/* Bytes that did not fit on a full disk. The pipe is not read until they are stored. */
	struct buffer backlog;
};

/*
 * Reads what the pipe holds, and returns its length. *bytes points to a buffer that all outputs
 * share, and is valid until the next output_read().
 */
size_t output_read(struct output *output, const char **bytes);

/*
 * Stores the backlog and then these bytes. On a full disk the rest joins the backlog. Fails on any
 * other error, and also if this file is what filled the disk, since waiting would not help.
 */
int output_store(struct output *output, const char *bytes, size_t length);

/* Syncs the file, and closes it and the pipe. */
int output_close(struct output *output);

#endif
