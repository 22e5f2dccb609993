#include "os/paths.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

bool paths_within(const char *path, const char *directory)
{
	const char *rest = text_after(path, directory);

	return rest && (!*rest || *rest == '/' || strcmp(directory, "/") == 0);
}

bool paths_within_any(const char *path, const struct list *directories)
{
	for (size_t i = 0; i < directories->count; i++)
		if (paths_within(path, directories->items[i]))
			return true;
	return false;
}

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* A relative path could lead anywhere. */
static bool is_avoided(const char *path, const struct list *avoid)
{
	return avoid && (*path != '/' || paths_within_any(path, avoid));
}

char *paths_find_program(const char *program, const char *search, const struct list *avoid)
{
	struct list directories = { 0 };
	char *found = NULL;

	if (strchr(program, '/'))
		return is_program(program) && !is_avoided(program, avoid) ? xstrdup(program) : NULL;
	list_split(&directories, search ? search : "", ":");
	for (size_t i = 0; i < directories.count && !found; i++) {
		char *path = xasprintf("%s/%s", directories.items[i], program);

		found = paths_find_program(path, NULL, avoid);
		free(path);
	}
	list_free(&directories);
	return found;
}

char *paths_read_link(const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target));

	return length < 0 ? NULL : xstrndup(target, (size_t)length);
}
