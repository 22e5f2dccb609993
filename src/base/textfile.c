#include "base/textfile.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"

#define MARK "\xef\xbb\xbf"

const char *textfile_skip_mark(const char *text, size_t length)
{
	size_t size = strlen(MARK);

	return length >= size && memcmp(text, MARK, size) == 0 ? text + size : text;
}

static int read_open(int fd, const char *path, struct buffer *into, size_t limit)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return error_system("cannot read %s", path);
	if (!S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode))
		return error_set("%s is %s; put a text file in its place", path,
				 S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
	if (file_read_all(fd, into, limit) < 0)
		return errno == EFBIG
			       ? error_set("%s is over the limit of %zu KiB; make it smaller", path,
					   limit / 1024)
			       : error_system("cannot read %s", path);
	if (strlen(buffer_text(into)) < into->length)
		return error_set("%s holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
	return 0;
}

char *textfile_read(const char *path, size_t limit)
{
	struct buffer raw = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0) {
		error_system("cannot read %s", path);
		return NULL;
	}

	int status = read_open(fd, path, &raw, limit);

	file_close(&fd);
	if (status < 0) {
		buffer_free(&raw);
		errno = EINVAL;
		return NULL;
	}

	char *text = buffer_take(&raw), *to = text;

	for (const char *from = textfile_skip_mark(text, strlen(text)); *from; from++)
		if (*from != '\r')
			*to++ = *from;
		else if (from[1] != '\n')
			*to++ = '\n';
	*to = '\0';
	return text;
}
