/*
 * Reading and writing a large index takes as long as git status does. So only the paths that status
 * names go into a scratch index, and fast-import lays those over HEAD's tree.
 */
#include "git/snapshot.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "git/repository.h"
#include "git/scratch_index.h"

/* fast-import needs a ref to commit to. It is reset before the end, and so is never written. */
#define SCRATCH_REF "refs/errand/scratch"

/* What must change in HEAD's tree. */
struct edits {
	struct buffer removals; /* fast-import commands: every tracked path that changed */
	struct buffer staged;	/* index entries of the paths that remain */
	struct buffer to_read;	/* paths whose files must be hashed */
};

static void add_quoted_line(struct buffer *out, const char *path)
{
	buffer_add_char(out, '"');
	for (; *path; path++) {
		if (*path == '"' || *path == '\\' || *path == '\n')
			buffer_add_char(out, '\\');
		buffer_add_char(out, (char)(*path == '\n' ? 'n' : *path));
	}
	buffer_add_text(out, "\"\n");
}

/* What follows the first `count` words of a record. */
static const char *skip_words(const char *record, int count)
{
	while (count-- > 0)
		record = strchr(record, ' ') + 1;
	return record;
}

/* The size of a regular file or a symbolic link; -1 for anything that git cannot store. */
static int64_t storable_size(struct git *git, const char *path)
{
	struct stat status;

	if (lstat(git_join(git, git->directory, path), &status) < 0 ||
	    !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
		return -1;
	return status.st_size;
}

static void add_removal(struct edits *edits, const char *path)
{
	buffer_add_text(&edits->removals, "D ");
	add_quoted_line(&edits->removals, path);
}

/* "1 XY SUBMODULE HEAD_MODE INDEX_MODE FILE_MODE HEAD_ID INDEX_ID PATH" */
static void read_changed(struct git *git, const char *record, struct git_snapshot *snapshot,
			 struct edits *edits)
{
	char in_index = record[2], in_file = record[3];
	unsigned mode = (unsigned)strtoul(skip_words(record, 4), NULL, 8);
	unsigned file_mode = (unsigned)strtoul(skip_words(record, 5), NULL, 8);
	const char *id = skip_words(record, 7), *path = skip_words(record, 8);

	add_removal(edits, path);
	snapshot->staged_only |= in_index != '.' && in_file != '.' && mode;
	if (in_file != '.' &&
	    (in_file == 'D' || (file_mode != GIT_MODE_SUBMODULE && storable_size(git, path) < 0)))
		return;

	/* git consults the old entry for the mode and the line endings of the new one. */
	if (mode)
		git_add_entry(&edits->staged, mode,
			      arena_strndup(&git->arena, id, strcspn(id, " ")), path);
	if (in_file != '.')
		git_add_record(&edits->to_read, path);
}

/* "u XY SUBMODULE MODE MODE MODE FILE_MODE ID ID ID PATH" */
static void read_unmerged(struct git *git, const char *record, struct edits *edits)
{
	const char *path = skip_words(record, 10);

	if (record[5] == 'S')
		return;
	add_removal(edits, path);
	if (storable_size(git, path) >= 0)
		git_add_record(&edits->to_read, path);
}

static void read_untracked(struct git *git, const char *path, struct git_snapshot *snapshot,
			   struct edits *edits)
{
	int64_t size = storable_size(git, path);

	if (path[strlen(path) - 1] == '/')
		list_add(&snapshot->nested, path);
	else if (size >= 0 && faccessat(AT_FDCWD, git_join(git, git->directory, path), R_OK,
					AT_SYMLINK_NOFOLLOW) < 0)
		list_add(&snapshot->unreadable, path);
	else if (size >= 0 && (!snapshot->untracked_limit || size <= snapshot->untracked_limit))
		git_add_record(&edits->to_read, path);
}

/* To look into a submodule, git would start another git there, with settings that are unchecked. */
static int read_status(struct git *git, struct git_snapshot *snapshot, struct edits *edits)
{
	size_t offset = 0;

	if (git_run(git, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		    "--no-renames", "--untracked-files=all", "--ignored=matching",
		    "--ignore-submodules=dirty", NULL) < 0)
		return -1;
	for (const char *record, *text; (record = git_next_record(&git->out, &offset));) {
		if ((text = text_after(record, "# branch.oid ")) && !text_equal(text, "(initial)"))
			snapshot->head = arena_strdup(&git->arena, text);
		else if ((text = text_after(record, "# branch.head ")) &&
			 !text_equal(text, "(detached)"))
			snapshot->branch = arena_strdup(&git->arena, text);
		else if (record[0] == '1')
			read_changed(git, record, snapshot, edits);
		else if (record[0] == 'u')
			read_unmerged(git, record, edits);
		else if (record[0] == '?')
			read_untracked(git, record + 2, snapshot, edits);
		else if (record[0] == '!')
			list_add(&snapshot->ignored, record + 2);
	}
	return 0;
}

/* Stores the files, and adds a fast-import command for each. */
static int add_files(struct git *git, const struct edits *edits, struct buffer *script)
{
	size_t offset = 0;
	int status = 0;
	int lock = git_begin_scratch_index(git);

	if (edits->staged.length)
		status = git_feed(git, &edits->staged, "update-index", "-z", "--index-info", NULL);
	if (status == 0)
		status = git_feed(git, &edits->to_read, "update-index", "--add", "--remove",
				  "--replace", "-z", "--stdin", NULL);
	if (status == 0)
		status = git_run(git, "ls-files", "-z", "--stage", NULL);
	git_end_scratch_index(git, lock);

	/* "MODE ID STAGE\tPATH" */
	for (const char *entry; status == 0 && (entry = git_next_record(&git->out, &offset));) {
		buffer_printf(script, "M %.*s", (int)(skip_words(entry, 2) - entry), entry);
		add_quoted_line(script, strchr(entry, '\t') + 1);
	}
	return status;
}

/* The commit that an unfinished merge is bringing in, or NULL. */
static const char *merge_head(struct git *git)
{
	return git_exists(git->git_dir, "MERGE_HEAD") ? git_commit_of(git, "MERGE_HEAD") : NULL;
}

static int make_commit(struct git *git, struct git_snapshot *snapshot, const struct edits *edits,
		       const char *merging)
{
	const char *parent = snapshot->head ? snapshot->head : snapshot->orphan_parent;
	struct buffer script = { 0 };

	buffer_printf(&script,
		      "commit " SCRATCH_REF "\nmark :1\ncommitter " GIT_IDENTITY
		      " %lld +0000\ndata %zu\n%s\n",
		      (long long)time(NULL), strlen(snapshot->message) + 1, snapshot->message);
	if (parent)
		buffer_printf(&script, "from %s\n", parent);
	if (parent && merging)
		buffer_printf(&script, "merge %s\n", merging);
	if (!snapshot->head)
		buffer_add_text(&script, "deleteall\n");
	buffer_add_text(&script, buffer_text(&edits->removals));

	int status = add_files(git, edits, &script);

	buffer_add_text(&script, "\nget-mark :1\nreset " SCRATCH_REF "\n\ndone\n");
	if (status == 0)
		status = git_feed(git, &script, "fast-import", "--quiet", "--done", NULL);
	if (status == 0)
		snapshot->commit = arena_strndup(&git->arena, git->out.data, git->out.length - 1);
	buffer_free(&script);
	return status;
}

int git_snapshot(struct git *git, struct git_snapshot *snapshot)
{
	struct edits edits = { 0 };
	const char *merging = merge_head(git);
	int status = read_status(git, snapshot, &edits);

	snapshot->commit = snapshot->head;
	if (status == 0 &&
	    (edits.removals.length || edits.to_read.length || merging || !snapshot->head))
		status = make_commit(git, snapshot, &edits, merging);
	if (status == 0 && !(snapshot->tree = git_tree_of(git, snapshot->commit)))
		status = -1;

	/* A staged change may have been undone in the file. */
	if (status == 0 && snapshot->head && edits.removals.length && !merging &&
	    text_equal(snapshot->tree, git_tree_of(git, snapshot->head)))
		snapshot->commit = snapshot->head;
	buffer_free(&edits.removals);
	buffer_free(&edits.staged);
	buffer_free(&edits.to_read);
	return status;
}

void git_snapshot_free(struct git_snapshot *snapshot)
{
	list_free(&snapshot->ignored);
	list_free(&snapshot->nested);
	list_free(&snapshot->unreadable);
}

int64_t git_count_uncommitted(struct git *git)
{
	size_t offset = 0;
	int64_t count = 0;

	if (git_run(git, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal",
		    "--ignore-submodules=dirty", NULL) < 0)
		return -1;
	while (git_next_record(&git->out, &offset))
		count++;
	return count;
}
