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

	/* A file is to blame for a full disk if it takes more than this part of it. */
	SHARE_TO_BLAME = 8,
	GIVEN_BACK = 256 * 1024
};

size_t sink_read(struct sink *sink, const char **bytes)
{
	static char chunk[CHUNK];

	*bytes = chunk;
	if (sink->pipe < 0 || sink->backlog.length)
		return 0;

	ssize_t got = read(sink->pipe, chunk, sizeof(chunk));

	if (got == 0 || (got < 0 && errno != EAGAIN))
		file_close(&sink->pipe);
	return got > 0 ? (size_t)got : 0;
}

/* Returns how many were written; if not all, errno says why. */
static size_t put(struct sink *sink, const char *bytes, size_t length)
{
	size_t done = 0;

	if (sink->file < 0 && length)
		sink->file = files_create(sink->spool, sink->id, sink->place, O_TRUNC);
	while (sink->file >= 0 && done < length) {
		ssize_t count = write(sink->file, bytes + done, length - done);

		if (count < 0)
			break;
		done += (size_t)count;
	}
	sink->size += (int64_t)done;
	return done;
}

/* A file that is to blame gives up its end: room to record that, and for other jobs to go on. */
static bool take_blame(struct sink *sink)
{
	struct statvfs disk;

	if (sink->file < 0 || fstatvfs(sink->file, &disk) < 0 ||
	    (uint64_t)sink->size <= disk.f_blocks * disk.f_frsize / SHARE_TO_BLAME)
		return false;

	int64_t kept = sink->size > 2 * GIVEN_BACK ? sink->size - GIVEN_BACK : sink->size / 2;

	if (ftruncate(sink->file, kept) == 0)
		sink->size = kept;
	return true;
}

int sink_store(struct sink *sink, const char *bytes, size_t length)
{
	struct buffer *backlog = &sink->backlog;
	int64_t before = sink->size;

	buffer_consume(backlog, put(sink, backlog->data, backlog->length));

	size_t done = backlog->length ? 0 : put(sink, bytes, length);
	int cause = errno;

	if (sink->size > before)
		bell_ring_followers(sink->spool, sink->id);
	if (done < length)
		buffer_add(backlog, bytes + done, length - done);
	if (!backlog->length || ((cause == ENOSPC || cause == EDQUOT) && !take_blame(sink)))
		return 0;
	buffer_free(backlog);
	errno = cause;
	return spool_fail(sink->spool, "write to", sink->place.text);
}

int sink_close(struct sink *sink)
{
	int status = sink->file < 0 ? 0 : spool_sync(sink->spool, sink->file, sink->place.text);

	if (sink->file >= 0 && close(sink->file) < 0)
		status = spool_fail(sink->spool, "write to", sink->place.text);
	sink->file = -1;
	file_close(&sink->pipe);
	buffer_free(&sink->backlog);
	return status;
}
