#include "spool/wakeup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "spool/lock.h"

#define RUNNER_FIFO "bells/runner"

enum {
	ANSWER_INTERVAL = 10,
	WAKEUP_LIMIT = 65536 /* a job's id times this still fits in a lock's key */
};

static struct spool_path path_of(int64_t number)
{
	return spool_path_printf("bells/%" PRId64, number);
}

/* The FIFO is opened for writing too, so that reading it never gives end-of-file. */
static int open_fifo(const struct spool *spool, const char *path)
{
	int fd = -1;

	if (mkfifoat(spool->directory, path, 0600) == 0 || errno == EEXIST)
		fd = openat(spool->directory, path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? spool_fail(spool, "create", path) : fd;
}

int wakeup_open_for_runner(struct wakeup *wakeup, const struct spool *spool)
{
	*wakeup = (struct wakeup){ .fd = open_fifo(spool, RUNNER_FIFO) };
	return wakeup->fd < 0 ? -1 : 0;
}

int wakeup_open(struct wakeup *wakeup, const struct spool *spool, job_id followed,
		bool endings_only)
{
	int64_t number = 1;

	*wakeup = (struct wakeup){ .fd = -1 };
	for (; !lock_take(spool, LOCK_WAKEUP, number); number++)
		if ((errno != EAGAIN && errno != EACCES) || number == WAKEUP_LIMIT - 1)
			return spool_fail(spool, "find a free FIFO in", "bells");
	*wakeup = (struct wakeup){ open_fifo(spool, path_of(number).text), number, followed };
	if (wakeup->fd >= 0 && (endings_only || lock_take(spool, LOCK_WAKEUP_MINOR, number)) &&
	    (!followed || lock_take(spool, LOCK_FOLLOW, followed * WAKEUP_LIMIT + number)))
		return 0;
	if (wakeup->fd >= 0)
		spool_fail(spool, "lock", "locks");
	wakeup_close(wakeup, spool);
	return -1;
}

void wakeup_drain(const struct wakeup *wakeup)
{
	char bytes[4096];

	while (read(wakeup->fd, bytes, sizeof(bytes)) == sizeof(bytes))
		;
}

void wakeup_close(struct wakeup *wakeup, const struct spool *spool)
{
	file_close(&wakeup->fd);
	if (!wakeup->number)
		return;
	if (wakeup->followed)
		lock_drop(spool, LOCK_FOLLOW, wakeup->followed * WAKEUP_LIMIT + wakeup->number);
	lock_drop(spool, LOCK_WAKEUP_MINOR, wakeup->number);
	lock_drop(spool, LOCK_WAKEUP, wakeup->number);
	wakeup->number = 0;
}

static void wake(const struct spool *spool, const char *path)
{
	int fd = openat(spool->directory, path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		file_write_all(fd, "", 1); /* if the FIFO is full, its reader will wake anyway */
	file_close(&fd);
}

/* Wakes each FIFO for which `lock` is held with the key `base` plus the FIFO's number. */
static void wake_holders(const struct spool *spool, enum lock lock, int64_t base)
{
	struct ids keys = { 0 };

	lock_list(spool, lock, base + 1, base + WAKEUP_LIMIT - 1, &keys);
	for (size_t i = 0; i < keys.count; i++)
		wake(spool, path_of(keys.items[i] - base).text);
	ids_free(&keys);
}

void wakeup_runner(const struct spool *spool)
{
	wake(spool, RUNNER_FIFO);
}

static void wake_runner_unless_parent(const struct spool *spool)
{
	if (!spool->runners_child)
		wakeup_runner(spool);
}

void wakeup_all(const struct spool *spool)
{
	wake_runner_unless_parent(spool);
	wake_holders(spool, LOCK_WAKEUP, 0);
}

void wakeup_for_minor(const struct spool *spool)
{
	wake_runner_unless_parent(spool);
	wake_holders(spool, LOCK_WAKEUP_MINOR, 0);
}

void wakeup_followers(const struct spool *spool, job_id id)
{
	wake_holders(spool, LOCK_FOLLOW, id * WAKEUP_LIMIT);
}

bool wakeup_runner_is_absent(const struct spool *spool)
{
	int fd = openat(spool->directory, RUNNER_FIFO, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	bool absent = fd < 0 && (errno == ENXIO || errno == ENOENT);

	file_close(&fd);
	return absent;
}

bool wakeup_runner_answers(const struct spool *spool, msec deadline)
{
	int fd = openat(spool->directory, RUNNER_FIFO, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	int unread = 0;

	if (fd >= 0)
		file_write_all(fd, "", 1);
	while (fd >= 0 && ioctl(fd, FIONREAD, &unread) == 0 && unread && clock_steady() < deadline)
		clock_poll(NULL, 0, clock_steady() + ANSWER_INTERVAL);
	file_close(&fd);
	return unread == 0;
}
