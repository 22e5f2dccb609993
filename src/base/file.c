#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"

int file_read_all(int fd, struct buffer *into, size_t limit)
{
	size_t start = into->length;

	for (;;) {
		char *end = buffer_reserve(into, into->length == start ? 8192 : 512);
		ssize_t got = read(fd, end, into->capacity - into->length - 1);

		if (got == 0)
			return 0;
		if (got < 0 && errno != EINTR)
			return -1;
		if (got > 0)
			buffer_truncate(into, into->length + (size_t)got);
		if (into->length - start > limit) {
			errno = EFBIG;
			return -1;
		}
	}
}

int file_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t put = write(fd, (const char *)bytes + done, length - done);

		if (put < 0 && errno != EINTR)
			return -1;
		if (put > 0)
			done += (size_t)put;
	}
	return 0;
}

int file_read(int directory, const char *path, struct buffer *into, size_t limit)
{
	int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
	int status = fd < 0 ? -1 : file_read_all(fd, into, limit);

	file_close(&fd);
	if (status < 0 && errno == EFBIG)
		return error_set("%s is over the limit of %zu KiB; make it smaller", path,
				 limit / 1024);
	return status < 0 ? error_system("cannot read %s", path) : 0;
}

int file_write(int directory, const char *path, const void *bytes, size_t length, bool sync)
{
	int fd = openat(directory, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0 || file_write_all(fd, bytes, length) < 0 || (sync && fsync(fd) < 0)) {
		file_close(&fd);
		return error_system("cannot write %s", path);
	}
	return close(fd) < 0 ? error_system("cannot write %s", path) : 0;
}

int file_replace(int directory, const char *path, const void *bytes, size_t length, bool sync)
{
	char *temporary = xasprintf("%s.new", path);
	int status = file_write(directory, temporary, bytes, length, sync);

	if (status == 0 && renameat(directory, temporary, directory, path) < 0)
		status = error_system("cannot replace %s", path);
	if (status < 0)
		unlinkat(directory, temporary, 0);
	free(temporary);
	return status;
}

int file_sync_directory(int directory, const char *path)
{
	int fd = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int status = fd < 0 || fsync(fd) < 0 ? error_system("cannot sync %s", path) : 0;

	file_close(&fd);
	return status;
}

int file_make_directories(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (mkdir(path, 0700) == 0 || errno == EEXIST)
		return 0;
	if (errno == ENOENT && slash && slash != path) {
		char *parent = xstrndup(path, (size_t)(slash - path));
		int status = file_make_directories(parent);

		free(parent);
		if (status < 0 || mkdir(path, 0700) == 0 || errno == EEXIST)
			return status;
	}
	return error_system("cannot create %s", path);
}

int file_list(int directory, const char *path, struct list *names)
{
	int fd = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!stream) {
		file_close(&fd);
		return errno == ENOENT ? 0 : error_system("cannot list %s", path);
	}
	while (errno = 0, (entry = readdir(stream)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			list_add(names, entry->d_name);

	int status = errno ? error_system("cannot list %s", path) : 0;

	closedir(stream);
	return status;
}

int file_remove_tree(int directory, const char *path)
{
	struct list names = { 0 };

	if (unlinkat(directory, path, 0) == 0 || errno == ENOENT)
		return 0;
	if (errno != EISDIR && errno != EPERM)
		return error_system("cannot remove %s", path);

	/* Builds leave read-only directories behind, from which nothing could be unlinked. */
	fchmodat(directory, path, 0700, AT_SYMLINK_NOFOLLOW);

	int status = file_list(directory, path, &names);

	for (size_t i = 0; i < names.count && status == 0; i++) {
		char *inner = xasprintf("%s/%s", path, names.items[i]);

		status = file_remove_tree(directory, inner);
		free(inner);
	}
	list_free(&names);
	if (status == 0 && unlinkat(directory, path, AT_REMOVEDIR) < 0 && errno != ENOENT)
		status = error_system("cannot remove %s", path);
	return status;
}

char *file_xdg_directory(const char *variable, const char *fallback)
{
	const char *base = getenv(variable), *home = getenv("HOME");

	if (base && base[0] == '/')
		return xasprintf("%s/errand", base);
	return home && *home ? xasprintf("%s/%s/errand", home, fallback) : NULL;
}

char *file_absolute(const char *path)
{
	if (path[0] == '/')
		return xstrdup(path);

	char *here = getcwd(NULL, 0);

	if (!here) {
		error_set("the working directory is gone; change to another");
		return NULL;
	}
	if (strcmp(path, ".") == 0)
		return here;

	char *whole = xasprintf("%s/%s", here, path);

	free(here);
	return whole;
}

void file_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}
