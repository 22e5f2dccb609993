#include "spool/wakeup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "spool/lock.h"

#define RUNNERS "bells/runner"

enum {
	BELLS = 65536 /* a job's id times this still fits in a lock's key */
};

static struct place place_of(int64_t number)
{
	return place_printf("bells/%" PRId64, number);
}

/* Held open for writing too, so that it never reads as ended. */
static int listen_to(const struct spool *spool, const char *place)
{
	int fd = -1;

	if (mkfifoat(spool->directory, place, 0600) == 0 || errno == EEXIST)
		fd = openat(spool->directory, place, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? spool_fail(spool, "create", place) : fd;
}

int bell_open_runners(struct bell *bell, const struct spool *spool)
{
	*bell = (struct bell){ .fd = listen_to(spool, RUNNERS) };
	return bell->fd < 0 ? -1 : 0;
}

int bell_open(struct bell *bell, const struct spool *spool, job_id followed, bool drowsy)
{
	int64_t number = 1;

	*bell = (struct bell){ .fd = -1 };
	for (; !lock_take(spool, LOCK_BELL, number); number++)
		if ((errno != EAGAIN && errno != EACCES) || number == BELLS - 1)
			return spool_fail(spool, "find a free one among", "bells");
	*bell = (struct bell){ listen_to(spool, place_of(number).text), number, followed };
	if (bell->fd >= 0 && (drowsy || lock_take(spool, LOCK_ALERT, number)) &&
	    (!followed || lock_take(spool, LOCK_FOLLOW, followed * BELLS + number)))
		return 0;
	if (bell->fd >= 0)
		spool_fail(spool, "lock", "locks");
	bell_close(bell, spool);
	return -1;
}

void bell_drain(const struct bell *bell)
{
	char bytes[4096];

	while (read(bell->fd, bytes, sizeof(bytes)) == sizeof(bytes))
		;
}

void bell_close(struct bell *bell, const struct spool *spool)
{
	file_close(&bell->fd);
	if (!bell->number)
		return;
	if (bell->followed)
		lock_drop(spool, LOCK_FOLLOW, bell->followed * BELLS + bell->number);
	lock_drop(spool, LOCK_ALERT, bell->number);
	lock_drop(spool, LOCK_BELL, bell->number);
	bell->number = 0;
}

static void ring(const struct spool *spool, const char *place)
{
	int fd = openat(spool->directory, place, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		file_write_all(fd, "", 1); /* a bell that is full has rung */
	file_close(&fd);
}

/* Those for which that lock is held, with `base` and their number for a key. */
static void ring_those(const struct spool *spool, enum lock lock, int64_t base)
{
	struct ids keys = { 0 };

	lock_list(spool, lock, base + 1, base + BELLS - 1, &keys);
	for (size_t i = 0; i < keys.count; i++)
		ring(spool, place_of(keys.items[i] - base).text);
	ids_free(&keys);
}

static void ring_runner(const struct spool *spool)
{
	if (!spool->runners_child)
		ring(spool, RUNNERS);
}

void bell_ring_all(const struct spool *spool)
{
	ring_runner(spool);
	ring_those(spool, LOCK_BELL, 0);
}

void bell_ring_minor(const struct spool *spool)
{
	ring_runner(spool);
	ring_those(spool, LOCK_ALERT, 0);
}

void bell_ring_followers(const struct spool *spool, job_id id)
{
	ring_those(spool, LOCK_FOLLOW, id * BELLS);
}
