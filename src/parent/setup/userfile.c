#include "parent/setup/userfile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/textfile.h"

enum {
	SIZE_LIMIT = 64 * 1024 * 1024
};

/* textfile_read() checks that the file is text, but changes line endings; so read it again raw. */
int userfile_read(const char *file, struct buffer *text)
{
	char *checked = textfile_read(file, SIZE_LIMIT);

	if (!checked)
		return errno == ENOENT ? 0 : -1;
	free(checked);
	return file_read(AT_FDCWD, file, text, SIZE_LIMIT);
}

static int replace(const char *file, const struct buffer *text)
{
	char *aside = xasprintf("%s.XXXXXX", file);
	struct stat old;
	int fd = mkostemp(aside, O_CLOEXEC), status = 0;

	if (fd < 0 || file_write_all(fd, text->data, text->length) < 0 ||
	    (stat(file, &old) == 0 &&
	     (fchown(fd, old.st_uid, old.st_gid) < 0 || fchmod(fd, old.st_mode & ALLPERMS) < 0)) ||
	    fsync(fd) < 0 || rename(aside, file) < 0)
		status = error_system("cannot write %s", file);
	if (status < 0 && fd >= 0)
		unlink(aside);
	file_close(&fd);
	free(aside);
	return status;
}

int userfile_write(const char *file, const struct buffer *text)
{
	char *real = realpath(file, NULL), *copy = xstrdup(file);
	struct stat link;
	int status;

	if (real)
		status = access(real, W_OK) < 0 ? error_system("cannot write %s", file)
						: replace(real, text);
	else if (lstat(file, &link) == 0)
		status = error_set("%s is a link to nothing; mend or remove it", file);
	else
		status = file_make_directories(dirname(copy)) < 0 ? -1 : replace(file, text);
	free(real);
	free(copy);
	return status;
}
