#include "os/path_watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"
#include "os/paths.h"

static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

/* An empty directory names no command, and may be another job's placeholder. */
static bool is_empty_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);
	size_t entries = 0;

	if (!directory)
		return false;
	while (entries <= 2 && readdir(directory))
		entries++;
	closedir(directory);
	return entries <= 2; /* . and .. */
}

void path_watch_add(struct path_watch *watch, const char *path)
{
	char *target =
		exists(path) && !is_empty_directory(path) ? paths_read_link(path) : xstrdup("");

	if (target) {
		list_add(&watch->paths, path);
		list_add_owned(&watch->targets, target);
	}
}

static void set_aside(const char *path)
{
	char *aside = xasprintf("%s.refused", path);

	for (int number = 2; exists(aside); number++) {
		free(aside);
		aside = xasprintf("%s.refused-%d", path, number);
	}
	if (rename(path, aside) == 0)
		error_set("a confined command may not create %s; it is now %s", path, aside);
	else
		error_system("a confined command may not create %s, and it cannot be renamed",
			     path);
	log_error();
	free(aside);
}

bool path_watch_end(struct path_watch *watch)
{
	bool changed = false;

	for (size_t i = 0; i < watch->paths.count; i++) {
		char *target = paths_read_link(watch->paths.items[i]);

		if (exists(watch->paths.items[i]) && !text_equal(target, watch->targets.items[i]) &&
		    (*watch->targets.items[i] || !is_empty_directory(watch->paths.items[i]))) {
			set_aside(watch->paths.items[i]);
			changed = true;
		}
		free(target);
	}
	list_free(&watch->paths);
	list_free(&watch->targets);
	return changed;
}
