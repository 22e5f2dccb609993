#include "git/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "git/repository.h"
#include "git/scratch_index.h"

/* In the git directory while files are being written: "HEAD FROM TO". */
#define INTENT_FILE "errand-apply"

enum {
	INTENT_LIMIT = 1024
};

/*
 * The length of the first leading part of `path` that exists and is no directory, or 0. Unlike
 * lstat(), this follows no symbolic link among the parents.
 */
static size_t first_file(struct git *git, const char *path, bool *is_directory)
{
	char *full = xasprintf("%s/%s/", git->directory, path);
	char *start = full + strlen(git->directory) + 1, *slash = start;
	struct stat status;
	bool exists = true;

	while (exists && (slash = strchr(slash, '/'))) {
		*slash = '\0';
		exists = lstat(full, &status) == 0;
		if (exists && !S_ISDIR(status.st_mode))
			break;
		*slash++ = '/';
	}

	size_t length = exists && slash ? (size_t)(slash - start) : 0;

	if (is_directory)
		*is_directory = exists && !slash;
	free(full);
	return length;
}

static bool is_file(struct git *git, const char *path)
{
	return first_file(git, path, NULL) == strlen(path);
}

static bool removes(const struct git_changes *changes, const char *path, size_t length)
{
	for (size_t i = 0; i < changes->count; i++)
		if (!changes->items[i].new_mode && strlen(changes->items[i].path) == length &&
		    strncmp(changes->items[i].path, path, length) == 0)
			return true;
	return false;
}

/* Whether any of `paths` lies within the directory, or is a directory that holds it. */
static bool overlaps(struct git *git, const struct list *paths, const char *directory)
{
	const char *prefix = git_join(git, directory, "");

	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->items[i];

		if (text_after(path, prefix) ||
		    (path[strlen(path) - 1] == '/' && text_after(prefix, path)))
			return true;
	}
	return false;
}

/* git itself overwrites an ignored file without a word. */
int git_files_in_the_way(struct git *git, const struct git_snapshot *present, const char *tree,
			 struct list *paths)
{
	struct git_changes changes;
	int status = git_compare(git, present->tree, tree, &changes);

	for (size_t i = 0; i < changes.count; i++) {
		const struct git_change *change = &changes.items[i];
		bool is_directory = false;
		size_t length = change->old_mode ? 0 : first_file(git, change->path, &is_directory);

		if (length && !removes(&changes, change->path, length))
			list_add_once(paths, arena_strndup(&git->arena, change->path, length));
		else if (is_directory && change->new_mode != GIT_MODE_SUBMODULE &&
			 (overlaps(git, &present->ignored, change->path) ||
			  overlaps(git, &present->nested, change->path)))
			list_add_once(paths, change->path);
	}
	free(changes.items);
	return status;
}

/* What has become of one file that was to change. */
enum file_progress {
	UNTOUCHED,
	WRITTEN,
	HALF_WRITTEN, /* git removes a file, and then writes the new one from its start */
	EDITED
};

static bool holds_start_of_new_version(struct git *git, const struct git_change *change)
{
	struct buffer text = { 0 };
	bool is_start = S_ISREG(change->new_mode) &&
			git_run(git, "cat-file", "--filters",
				arena_printf(&git->arena, "--path=%s", change->path),
				change->new_id, NULL) == 0 &&
			file_read(AT_FDCWD, git_join(git, git->directory, change->path), &text,
				  git->out.length) == 0 &&
			memcmp(buffer_text(&text), buffer_text(&git->out), text.length) == 0;

	buffer_free(&text);
	return is_start;
}

/* `since` is how the file now differs from the old tree, or NULL if it does not. */
static enum file_progress judge_file(struct git *git, const struct git_change *change,
				     const struct git_change *since)
{
	if (!since)
		return UNTOUCHED;
	if (since->new_mode == change->new_mode && text_equal(since->new_id, change->new_id))
		return WRITTEN;
	return !since->new_mode || holds_start_of_new_version(git, change) ? HALF_WRITTEN : EDITED;
}

/*
 * Fills the scratch index with `from`, but with the files that are to change as they are now. With
 * `all`, that includes the files that have appeared or gone since.
 */
static int load_present(struct git *git, const char *from, const struct git_changes *changes,
			bool all)
{
	struct buffer absent = { 0 }, files = { 0 };

	for (size_t i = 0; i < changes->count; i++) {
		const struct git_change *change = &changes->items[i];

		if (is_file(git, change->path) && (all || change->old_mode))
			git_add_record(&files, change->path);
		else if (all && change->old_mode != GIT_MODE_SUBMODULE)
			git_add_entry(&absent, 0, change->old_id, change->path);
	}

	int status = git_run(git, "read-tree", from, NULL);

	if (status == 0 && absent.length)
		status = git_feed(git, &absent, "update-index", "-z", "--index-info", NULL);
	if (status == 0)
		status = git_feed(git, &files, "update-index", "--add", "--replace", "-z",
				  "--stdin", NULL);
	buffer_free(&absent);
	buffer_free(&files);
	return status;
}

/*
 * git removes a directory that it has emptied, unless it was started there. So it starts where the
 * person is, or their shell would be left in a directory that no longer exists.
 */
static int switch_trees(struct git *git, const char *from, const char *to, bool dry_run)
{
	const char *top = git->directory;

	git->directory = git->located_from;

	int status = git_run(git, "read-tree", dry_run ? "--dry-run" : "--no-dry-run", "-m", "-u",
			     "--no-sparse-checkout", from, to, NULL);

	git->directory = top;
	return status;
}

/*
 * Adds the old entry of each file that errand wrote. Returns whether the write was cut short, which
 * it was if any file is untouched or half written.
 */
static bool find_written(struct git *git, const struct git_changes *changes,
			 const struct git_changes *since, struct buffer *entries)
{
	bool unfinished = false;

	/* Both lists are in git's order, and the second has only paths that the first has. */
	for (size_t i = 0, j = 0; i < changes->count; i++) {
		const struct git_change *change = &changes->items[i];
		bool differs = j < since->count && text_equal(since->items[j].path, change->path);
		enum file_progress progress =
			judge_file(git, change, differs ? &since->items[j++] : NULL);

		if (change->old_mode == GIT_MODE_SUBMODULE ||
		    change->new_mode == GIT_MODE_SUBMODULE)
			continue;
		unfinished |= progress == UNTOUCHED || progress == HALF_WRITTEN;
		if (progress == WRITTEN || progress == HALF_WRITTEN)
			git_add_entry(entries, change->old_mode, change->old_id, change->path);
	}
	return unfinished;
}

/* Checks out `present` with `entries` laid over it. The scratch index must hold `present`. */
static int restore(struct git *git, const char *present, const struct buffer *entries)
{
	const char *restored;
	struct git_changes back = { 0 };

	if (git_feed(git, entries, "update-index", "-z", "--index-info", NULL) < 0 ||
	    !(restored = git_ask(git, "write-tree", NULL)))
		return -1;

	int status = git_compare(git, present, restored, &back) < 0 ||
				     load_present(git, present, &back, false) < 0
			     ? -1
			     : switch_trees(git, present, restored, false);

	free(back.items);
	return status;
}

/*
 * Undoes a write that was cut short, except in files that the person has edited since. A write that
 * was completed stays. Returns 1 if it put files back.
 */
static int undo(struct git *git, const char *from, const char *to)
{
	struct git_changes changes = { 0 }, since = { 0 };
	struct buffer entries = { 0 };
	const char *present;
	int status = -1;
	int lock = git_begin_scratch_index(git);

	if (git_compare(git, from, to, &changes) == 0 &&
	    load_present(git, from, &changes, true) == 0 &&
	    (present = git_ask(git, "write-tree", NULL)) &&
	    git_compare(git, from, present, &since) == 0) {
		status = find_written(git, &changes, &since, &entries) && entries.length;
		if (status && restore(git, present, &entries) < 0)
			status = -1;
	}
	git_end_scratch_index(git, lock);
	buffer_free(&entries);
	free(changes.items);
	free(since.items);
	return status;
}

int git_files_recover(struct git *git, const char *head)
{
	const char *path = git_join(git, git->git_dir, INTENT_FILE);
	struct buffer text = { 0 };
	struct list ids = { 0 };
	int status = 0;

	if (file_read(AT_FDCWD, path, &text, INTENT_LIMIT) == 0)
		list_split(&ids, buffer_text(&text), " \n");

	/* Once the person has gone on to another commit, the files are as they want them. */
	if (ids.count == 3 && text_equal(ids.items[0], head) && git_tree_of(git, ids.items[1]) &&
	    git_tree_of(git, ids.items[2]))
		status = undo(git, ids.items[1], ids.items[2]);
	if (status >= 0)
		unlink(path);
	list_free(&ids);
	buffer_free(&text);
	return status;
}

static int write_changes(struct git *git, const char *intent, const char *from, const char *to)
{
	struct git_changes changes;
	int status = git_compare(git, from, to, &changes);
	int lock = git_begin_scratch_index(git);

	if (status == 0)
		status = load_present(git, from, &changes, false);

	/* A dry run, so that a refusal leaves nothing to undo. */
	if (status == 0 && switch_trees(git, from, to, true) < 0)
		status = error_wrap(
			"a file has changed meanwhile, or is marked assume-unchanged or skip-worktree");
	if (status == 0)
		status = file_write(AT_FDCWD, git_join(git, git->git_dir, INTENT_FILE), intent,
				    strlen(intent), true);
	if (status == 0)
		status = switch_trees(git, from, to, false);

	/* read-tree only warns of a file that it cannot remove. */
	for (size_t i = 0; i < changes.count && status == 0; i++)
		if (!changes.items[i].new_mode && is_file(git, changes.items[i].path))
			status = error_set("cannot remove %s", changes.items[i].path);
	git_end_scratch_index(git, lock);
	free(changes.items);
	return status;
}

int git_files_write(struct git *git, const char *head, const char *from, const char *to)
{
	if (text_equal(from, to))
		return 0;
	if (write_changes(git, arena_printf(&git->arena, "%s %s %s\n", head, from, to), from, to) ==
	    0) {
		unlink(git_join(git, git->git_dir, INTENT_FILE));
		return 0;
	}

	const char *cause = arena_strdup(&git->arena, error_message());

	if (git_files_recover(git, head) < 0)
		return error_set(
			"%s; some files are changed and some are not: mend the cause, and errand apply puts them back before it starts again",
			cause);
	return error_set("%s; nothing was changed", cause);
}
