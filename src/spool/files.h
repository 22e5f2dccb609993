/* What a job keeps beside its record: its messages, its output and its answers. */
#ifndef SPOOL_FILES_H
#define SPOOL_FILES_H

#include "job/notice.h"
#include "spool/spool.h"

enum {
	MESSAGE_LIMIT = 32 * 1024 * 1024
};

enum job_file {
	FILE_SYSTEM,
	FILE_SCHEMA,
	FILE_DRIVER,
	FILE_SCRATCH /* a directory, for what a driver hands its CLI by path */
};

enum attempt_file {
	FILE_STDOUT,
	FILE_STDERR,
	FILE_ANSWER,
	FILE_DATA,
	FILE_PROGRESS,
	FILE_REPORTS
};

struct spool_path files_directory(job_id id);
struct spool_path files_of_job(job_id id, enum job_file file);
struct spool_path files_of_attempt(job_id id, const struct attempt *attempt,
				   enum attempt_file file);
struct spool_path files_message(job_id id, int64_t number);

/* The absolute form of `path`, allocated. */
char *files_absolute(const struct spool *spool, struct spool_path path);

/* Opens a file for writing, with further `flags`, and makes the job's directory if need be. */
int files_create(const struct spool *spool, job_id id, struct spool_path path, int flags);
int files_write(const struct spool *spool, job_id id, struct spool_path path, const void *bytes,
		size_t length, bool sync);

/* Syncs the job's directory, so that the files made in it survive a crash. */
int files_commit(const struct spool *spool, job_id id);

/* Returns the descriptor, or a spool_status: SPOOL_MISSING if nothing was ever written there. */
int files_open(const struct spool *spool, struct spool_path path);

/* Appends a whole file. A missing file counts as empty. */
int files_read(const struct spool *spool, struct spool_path path, struct buffer *into);

/*
 * Reads up to `limit` bytes from `offset` on into an empty buffer. The part ends between
 * characters, unless that would leave nothing.
 */
enum spool_status files_read_part(const struct spool *spool, struct spool_path path, int64_t offset,
				  size_t limit, struct buffer *into);

/*
 * Where the result of that turn is: an agent's last answer, or a command's stdout. The size is 0 if
 * it is empty.
 */
struct spool_path files_result(const struct spool *spool, const struct job *job, size_t number,
			       int64_t *size);

/* Which part of a notice's texts to load. */
struct notice_part {
	int64_t offset; /* in the result */
	size_t limit;	/* of the result and of each unread message */
	bool brief;	/* a structured answer that is over the limit is not loaded */
};

/* Loads that part of the texts into a notice that has its `job` and `turn`, and no text yet. */
int files_load_part(const struct spool *spool, struct notice *notice, struct notice_part part);

#endif
