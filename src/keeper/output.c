#include "keeper/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "spool/files.h"
#include "spool/wakeup.h"

enum {
	CHUNK = 64 * 1024,

	/* A file is to blame for a full disk if it takes more than 1/SHARE_TO_BLAME of it. */
	SHARE_TO_BLAME = 8,
	BYTES_TO_FREE = 256 * 1024
};

size_t output_read(struct output *output, const char **bytes)
{
	static char chunk[CHUNK];

	*bytes = chunk;
	if (output->pipe < 0 || output->backlog.length)
		return 0;

	ssize_t got = read(output->pipe, chunk, sizeof(chunk));

	if (got == 0 || (got < 0 && errno != EAGAIN))
		file_close(&output->pipe);
	return got > 0 ? (size_t)got : 0;
}

/* Returns how many bytes were written. If that is fewer than `length`, errno says why. */
static size_t put(struct output *output, const char *bytes, size_t length)
{
	size_t done = 0;

	if (output->file < 0 && length)
		output->file = files_create(output->spool, output->id, output->path, O_TRUNC);
	while (output->file >= 0 && done < length) {
		ssize_t count = write(output->file, bytes + done, length - done);

		if (count < 0)
			break;
		done += (size_t)count;
	}
	output->size += (int64_t)done;
	return done;
}

/*
 * Returns whether this file filled the disk. If so it is shortened, to make room for recording the
 * failure and for other jobs.
 */
static bool shorten_if_to_blame(struct output *output)
{
	struct statvfs disk;

	if (output->file < 0 || fstatvfs(output->file, &disk) < 0 ||
	    (uint64_t)output->size <= disk.f_blocks * disk.f_frsize / SHARE_TO_BLAME)
		return false;

	int64_t kept =
		output->size > 2 * BYTES_TO_FREE ? output->size - BYTES_TO_FREE : output->size / 2;

	if (ftruncate(output->file, kept) == 0)
		output->size = kept;
	return true;
}

int output_store(struct output *output, const char *bytes, size_t length)
{
	struct buffer *backlog = &output->backlog;
	int64_t before = output->size;

	buffer_consume(backlog, put(output, backlog->data, backlog->length));

	size_t done = backlog->length ? 0 : put(output, bytes, length);
	int cause = errno;

	if (output->size > before)
		wakeup_followers(output->spool, output->id);
	if (done < length)
		buffer_add(backlog, bytes + done, length - done);
	if (!backlog->length ||
	    ((cause == ENOSPC || cause == EDQUOT) && !shorten_if_to_blame(output)))
		return 0;
	buffer_free(backlog);
	errno = cause;
	return spool_fail(output->spool, "write to", output->path.text);
}

int output_close(struct output *output)
{
	int status =
		output->file < 0 ? 0 : spool_sync(output->spool, output->file, output->path.text);

	if (output->file >= 0 && close(output->file) < 0)
		status = spool_fail(output->spool, "write to", output->path.text);
	output->file = -1;
	file_close(&output->pipe);
	buffer_free(&output->backlog);
	return status;
}
