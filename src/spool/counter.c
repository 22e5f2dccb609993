#include "spool/counter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "os/process.h"

#define FILE_NAME "next"

/* The line has a fixed length, so one write replaces it in place and needs no new disk block. */
#define FORMAT "%013" PRId64 " %013" PRId64 " %-8.8s\n"

static int read_counter(struct counter *counter)
{
	char text[48], *end;
	ssize_t got = pread(counter->fd, text, sizeof(text) - 1, 0);

	text[got > 0 ? got : 0] = '\0';
	counter->next = strtoll(text, &end, 10);
	counter->uncommitted = strtoll(end, &end, 10);
	counter->trusted =
		*end == ' ' && process_boot().text[0] && text_after(end + 1, process_boot().text);
	if (counter->next < 1 || counter->next > JOB_ID_MAX)
		counter->next = 1;
	if (counter->uncommitted < 0)
		counter->uncommitted = 0;
	return got < 0 ? -1 : 0;
}

struct counter counter_peek(const struct spool *spool)
{
	struct counter counter = { .fd = openat(spool->directory, FILE_NAME,
						O_RDONLY | O_CLOEXEC) };

	read_counter(&counter);
	file_close(&counter.fd);
	return counter;
}

enum spool_status counter_lock(struct counter *counter, const struct spool *spool)
{
	counter->fd = spool_open_locked(spool, FILE_NAME, O_RDWR, LOCK_EX);
	if (counter->fd >= 0 && read_counter(counter) < 0) {
		spool_fail(spool, "read", FILE_NAME);
		counter_unlock(counter);
	}
	return counter->fd < 0 ? counter->fd : SPOOL_OK;
}

int counter_write(const struct counter *counter, const struct spool *spool, bool sync)
{
	struct spool_path text =
		spool_path_printf(FORMAT, counter->next, counter->uncommitted, process_boot().text);
	size_t length = strlen(text.text);

	errno = ENOSPC;
	if (pwrite(counter->fd, text.text, length, 0) != (ssize_t)length)
		return spool_fail(spool, "write to", FILE_NAME);
	return sync ? spool_sync(spool, counter->fd, FILE_NAME) : 0;
}

void counter_unlock(struct counter *counter)
{
	file_close(&counter->fd);
}
