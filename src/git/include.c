#include "git/include.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

/*
 * Whether each parent of `path` is a directory or absent; a symbolic link could lead out of the
 * worktree. With `make`, the absent ones are made.
 */
static bool check_parents(struct git *worktree, const char *path, bool make)
{
	char *full = xasprintf("%s/%s", worktree->directory, path);
	bool clear = true;
	struct stat status;

	for (char *slash = full + strlen(worktree->directory);
	     clear && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (lstat(full, &status) == 0)
			clear = S_ISDIR(status.st_mode);
		else if (make)
			clear = mkdir(full, 0700) == 0 && chmod(full, 0777 & ~worktree->umask) == 0;
		*slash = '/';
	}
	free(full);
	return clear;
}

static int copy_contents(const char *from, const char *to, mode_t mode)
{
	char chunk[65536];
	int in = open(from, O_RDONLY | O_CLOEXEC);
	int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	ssize_t got = -1;

	while (out >= 0 && (got = read(in, chunk, sizeof(chunk))) > 0)
		if (file_write_all(out, chunk, (size_t)got) < 0)
			break;

	bool copied = got == 0 && fchmod(out, mode & 0777) == 0;
	int cause = errno;

	file_close(&in);
	if (out >= 0 && close(out) < 0)
		return -1;
	errno = cause;
	return copied ? 0 : -1;
}

static int copy(const char *from, const char *to)
{
	char target[PATH_MAX] = "";
	struct stat status;

	if (lstat(from, &status) < 0)
		return errno == ENOENT ? 0 : -1;
	if (S_ISLNK(status.st_mode))
		return readlink(from, target, sizeof(target) - 1) < 0 ? -1 : symlink(target, to);
	return S_ISREG(status.st_mode) ? copy_contents(from, to, status.st_mode) : 0;
}

/* Drops from `paths` those that git does not ignore. */
static int keep_ignored(struct git *git, struct buffer *paths)
{
	if (git_feed(git, paths, "check-ignore", "-z", "--stdin", NULL) < 0 && git->exit_code != 1)
		return -1;
	buffer_truncate(paths, 0);
	buffer_add(paths, buffer_text(&git->out), git->out.length);
	return 0;
}

static int find_included(struct git *checkout, struct git *worktree, struct buffer *paths)
{
	size_t offset = 0;

	if (git_run(checkout, "ls-files", "-z", "--others", "--ignored",
		    "--exclude-from=" GIT_INCLUDE_FILE, NULL) < 0)
		return -1;

	/* With "./" before it, a name that begins with a colon is not taken for a pattern. */
	for (const char *path; (path = git_next_record(&checkout->out, &offset));) {
		if (git_exists(worktree->directory, path) || !check_parents(worktree, path, false))
			continue;
		buffer_add_text(paths, "./");
		git_add_record(paths, path);
	}
	if (keep_ignored(checkout, paths) < 0)
		return -1;

	/* A copy that the worktree does not ignore would be committed, secrets and all. */
	size_t length = paths->length;
	int status = keep_ignored(worktree, paths);

	if (status == 0 && paths->length < length)
		log_say("some files of " GIT_INCLUDE_FILE
			" were not copied, since the worktree would not ignore them; commit .gitignore");
	return status;
}

int git_copy_included(struct git *checkout, struct git *worktree)
{
	struct buffer paths = { 0 };
	size_t offset = 0;

	if (!git_exists(checkout->directory, GIT_INCLUDE_FILE))
		return 0;

	int status = find_included(checkout, worktree, &paths);

	for (const char *path; status == 0 && (path = git_next_record(&paths, &offset));) {
		char *from = xasprintf("%s/%s", checkout->directory, path + 2);
		char *to = xasprintf("%s/%s", worktree->directory, path + 2);

		if (worktree->interruptible && git_signal_waits())
			status = error_set("the copying was interrupted");
		else if (!check_parents(worktree, path + 2, true) || copy(from, to) < 0)
			status = error_system("cannot copy %s", from);
		free(from);
		free(to);
	}
	buffer_free(&paths);
	return status < 0 ? error_wrap(GIT_INCLUDE_FILE) : 0;
}
