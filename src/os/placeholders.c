#include "os/placeholders.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum {
	MARK = S_ISVTX, /* the sticky bit tells a placeholder from the person's own directory */
	TRIES = 3
};

void placeholders_hold(struct placeholders *held, const char *path)
{
	for (int try = 0; try < TRIES; try++) {
		struct stat status;

		mkdir(path, MARK | 0755);

		int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		if (fd < 0 && access(path, F_OK) == 0)
			return;
		if (fd < 0)
			continue;

		bool marked = fstat(fd, &status) == 0 && (status.st_mode & MARK);

		/* Its last holder may have removed it before this process got the lock. */
		if (marked && flock(fd, LOCK_SH) == 0 && fstat(fd, &status) == 0 &&
		    status.st_nlink) {
			list_add(&held->paths, path);
			*APPEND(held->fds, held->count) = fd;
			return;
		}
		close(fd);
		if (!marked)
			return;
	}
}

void placeholders_release(struct placeholders *held)
{
	for (size_t i = 0; i < held->count; i++) {
		if (flock(held->fds[i], LOCK_EX | LOCK_NB) == 0)
			rmdir(held->paths.items[i]);
		close(held->fds[i]);
	}
	list_free(&held->paths);
	free(held->fds);
	*held = (struct placeholders){ 0 };
}
