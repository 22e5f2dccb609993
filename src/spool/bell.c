#include "spool/bell.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "spool/lock.h"

#define RUNNERS "runner"
#define DROWSY ".drowsy"

/* Held open for writing too, so that it never reads as ended. */
static int make(const struct spool *spool, const char *place)
{
	int fd = -1;

	if (mkfifoat(spool->directory, place, 0600) == 0 || errno == EEXIST)
		fd = openat(spool->directory, place, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? spool_fail(spool, "create", place) : fd;
}

int bell_open_runners(struct bell *bell, const struct spool *spool)
{
	*bell = (struct bell){ .fd = make(spool, "bells/" RUNNERS) };
	return bell->fd < 0 ? -1 : 0;
}

int bell_open(struct bell *bell, const struct spool *spool, job_id followed, bool drowsy)
{
	struct place name = place_printf(JOB_ID ".%08x%08x%s", followed, arc4random(), arc4random(),
					 drowsy ? DROWSY : "");
	struct place aside = place_printf("bells/.%s", name.text);

	/* Until it is open it must stay out of sight, or a ringer would take it for debris. */
	*bell = (struct bell){ make(spool, aside.text), place_printf("bells/%s", name.text) };
	if (bell->fd < 0)
		return -1;
	if (renameat(spool->directory, aside.text, spool->directory, bell->place.text) < 0) {
		file_close(&bell->fd);
		return spool_fail(spool, "create", bell->place.text);
	}
	if (followed)
		lock_share(spool, LOCK_FOLLOW, followed);
	return 0;
}

void bell_drain(const struct bell *bell)
{
	char bytes[4096];

	while (read(bell->fd, bytes, sizeof(bytes)) == sizeof(bytes))
		;
}

void bell_close(struct bell *bell, const struct spool *spool)
{
	if (bell->fd >= 0 && bell->place.text[0])
		unlinkat(spool->directory, bell->place.text, 0);
	file_close(&bell->fd);
}

static void ring(const struct spool *spool, const char *name)
{
	bool runners = strcmp(name, RUNNERS) == 0;

	if (name[0] == '.' || (runners && spool->runners_child))
		return;

	struct place place = place_printf("bells/%s", name);
	int fd = openat(spool->directory, place.text, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		file_write_all(fd, "", 1); /* a bell that is full has rung */
	else if (errno == ENXIO && !runners)
		unlinkat(spool->directory, place.text, 0);
	file_close(&fd);
}

static void ring_those(const struct spool *spool, const char *prefix, bool minor)
{
	struct list names = { 0 };

	file_list(spool->directory, "bells", &names);
	for (size_t i = 0; i < names.count; i++)
		if (text_after(names.items[i], prefix) &&
		    !(minor && strstr(names.items[i], DROWSY)))
			ring(spool, names.items[i]);
	list_free(&names);
}

void bell_ring_all(const struct spool *spool)
{
	ring_those(spool, "", false);
}

void bell_ring_minor(const struct spool *spool)
{
	ring_those(spool, "", true);
}

void bell_ring_followers(const struct spool *spool, job_id id)
{
	if (lock_held(spool, LOCK_FOLLOW, id, NULL))
		ring_those(spool, place_printf(JOB_ID ".", id).text, false);
}

void bell_sweep(const struct spool *spool)
{
	struct list names = { 0 };

	file_list(spool->directory, "bells", &names);
	for (size_t i = 0; i < names.count; i++) {
		struct place place = place_printf("bells/%s", names.items[i]);

		if (names.items[i][0] == '.' && spool_age(spool, place.text) > HOUR)
			unlinkat(spool->directory, place.text, 0);
	}
	list_free(&names);
}
