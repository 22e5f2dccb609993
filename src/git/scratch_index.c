/*
 * The index is named errand-index.N, and its user has a read lock on byte N of the git directory
 * from before the file exists. So a file whose byte is free belongs to a process that has died.
 */
#include "git/scratch_index.h"

#include <bsd/stdlib.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define PREFIX "errand-index."

static struct flock byte_lock(short type, long byte)
{
	return (struct flock){ .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };
}

/* This also removes errand-index.N.lock, which git leaves if it is killed too. */
static void remove_abandoned(int directory)
{
	struct list names = { 0 };

	file_list(directory, ".", &names);
	for (size_t i = 0; i < names.count; i++) {
		const char *number = text_after(names.items[i], PREFIX);

		if (!number)
			continue;

		struct flock lock = byte_lock(F_WRLCK, strtol(number, NULL, 10));

		if (fcntl(directory, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK)
			unlinkat(directory, names.items[i], 0);
	}
	list_free(&names);
}

int git_begin_scratch_index(struct git *git)
{
	/* Not the pid, which a process in another PID namespace may have too. */
	long number = (long)arc4random_uniform(INT32_MAX);
	struct flock lock = byte_lock(F_RDLCK, number);
	int directory = open(git->git_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (directory >= 0 && fcntl(directory, F_OFD_SETLK, &lock) == 0)
		remove_abandoned(directory);
	list_setenv(&git->environment, "GIT_INDEX_FILE",
		    arena_printf(&git->arena, "%s/" PREFIX "%ld", git->git_dir, number));

	/* A split index would leave its shared half behind. */
	git_set(git, "core.splitIndex", "false");
	return directory;
}

void git_end_scratch_index(struct git *git, int lock)
{
	unlink(list_getenv(&git->environment, "GIT_INDEX_FILE"));
	list_setenv(&git->environment, "GIT_INDEX_FILE", NULL);
	file_close(&lock);
}
