#include "git/checkout.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "git/files.h"
#include "git/trust.h"

enum {
	/* Untracked files take part in a merge as possible renames. Large ones are not worth it. */
	UNTRACKED_LIMIT = 16 * 1024 * 1024
};

int git_checkout_open(struct git_checkout *checkout, const char *directory,
		      const struct list *environment, mode_t umask)
{
	*checkout = (struct git_checkout){ .lock = -1 };
	git_open(&checkout->git, directory, environment, umask);
	if (git_locate(&checkout->git, &checkout->location) < 0)
		return -1;
	checkout->lock = open(checkout->git.directory, O_RDONLY | O_CLOEXEC);
	if (checkout->lock >= 0)
		flock(checkout->lock, LOCK_EX);
	return 0;
}

void git_checkout_close(struct git_checkout *checkout)
{
	file_close(&checkout->lock);
	git_snapshot_free(&checkout->snapshot);
	git_close(&checkout->git);
}

static int check_idle(struct git *git)
{
	static const char *const operations[][2] = {
		{ "rebase-apply/applying", "am" }, { "rebase-apply", "rebase" },
		{ "rebase-merge", "rebase" },	   { "MERGE_HEAD", "merge" },
		{ "REVERT_HEAD", "revert" },	   { "CHERRY_PICK_HEAD", "cherry-pick" },
	};

	for (size_t i = 0; i < COUNT_OF(operations); i++)
		if (git_exists(git->git_dir, operations[i][0]))
			return error_set(
				"this checkout is in the middle of git %s; finish that with --continue or --abort, and apply again",
				operations[i][1]);
	if (git_exists(git->git_dir, "index.lock"))
		return error_set(
			"another git is at work in this checkout; wait for it or, if it has died, remove %s/index.lock",
			git->git_dir);
	if (git_run(git, "ls-files", "--unmerged", NULL) < 0)
		return -1;
	if (git->out.length)
		return error_set(
			"this checkout has unresolved conflicts; resolve those that git status lists, and apply again");
	return 0;
}

int git_checkout_read(struct git_checkout *checkout, const struct worktree *trust, bool for_commits)
{
	struct git *git = &checkout->git;
	struct git_state *present = &checkout->present;

	if (git_trust_only(git, trust) < 0 || check_idle(git) < 0)
		return -1;
	if (!(present->head = git_commit_of(git, "HEAD")))
		return error_set(
			"this checkout's branch has no commit yet; switch to one that has, and apply again");

	int recovered = git_files_recover(git, present->head);

	if (recovered < 0)
		return error_wrap("cannot undo an apply that was cut short");
	checkout->recovered = recovered;
	checkout->snapshot = (struct git_snapshot){ .message = "Uncommitted work",
						    .untracked_limit = UNTRACKED_LIMIT };
	if (git_snapshot(git, &checkout->snapshot) < 0)
		return -1;
	present->files = checkout->snapshot.tree;
	return for_commits && !(present->index = git_ask(git, "write-tree", NULL)) ? -1 : 0;
}

const char *git_checkout_commit(struct git_checkout *checkout, const char *tree, const char *parent,
				const struct buffer *message)
{
	struct git *git = &checkout->git;
	bool sign =
		text_equal(git_ask(git, "config", "--type=bool", "commit.gpgSign", NULL), "true");

	if (git_run(git, "var", "GIT_COMMITTER_IDENT", NULL) < 0) {
		error_set(
			"git does not know who you are; set user.name and user.email with git config");
		return NULL;
	}
	if (git_feed(git, message, "commit-tree", sign ? "-S" : "--no-gpg-sign", "-p", parent, tree,
		     NULL) < 0)
		return NULL;
	return arena_strndup(&git->arena, git->out.data, git->out.length - 1);
}

/*
 * Adds the index entries of changes that the files cannot show: a submodule's new commit, and the
 * removal of a file that a sparse checkout leaves out.
 */
static int find_fileless(struct git *git, const char *from, const char *to, struct buffer *entries)
{
	struct git_changes changes;
	int status = git_compare(git, from, to, &changes);

	for (size_t i = 0; i < changes.count; i++) {
		const struct git_change *change = &changes.items[i];

		if (change->old_mode == GIT_MODE_SUBMODULE ||
		    change->new_mode == GIT_MODE_SUBMODULE ||
		    (!change->new_mode && !git_exists(git->directory, change->path)))
			git_add_entry(entries, change->new_mode, change->new_id, change->path);
	}
	free(changes.items);
	return status;
}

static int move_head(struct git *git, const struct git_state *from, const struct git_state *to)
{
	if (git_run(git, "read-tree", "-m", "-i", from->index, to->index, NULL) < 0)
		return -1;

	int status = git_run(git, "update-ref", "-m", "errand apply", "HEAD", to->head, from->head,
			     NULL);
	const char *cause = arena_strdup(&git->arena, error_message());

	if (status < 0)
		git_run(git, "read-tree", "-m", "-i", to->index, from->index, NULL);
	git_run(git, "update-index", "-q", "--ignore-submodules", "--refresh", NULL);
	return status < 0 ? error_set("%s", cause) : 0;
}

/* In this order, a crash between two steps leaves work that a second apply only has to commit. */
static int change(struct git *git, const struct git_state *present, const struct git_state *wanted,
		  const struct buffer *fileless)
{
	int status = 0;

	if (git_files_write(git, present->head, present->files, wanted->files) < 0)
		return -1;
	if (!text_equal(wanted->head, present->head))
		status = move_head(git, present, wanted);
	else if (fileless->length)
		status = git_feed(git, fileless, "update-index", "-z", "--index-info", NULL);
	if (status == 0)
		return 0;

	const char *cause = arena_strdup(&git->arena, error_message());

	if (git_files_write(git, present->head, wanted->files, present->files) < 0)
		return error_set("%s; the files have been changed: mend the cause, and apply again",
				 cause);
	return error_set("%s; nothing was changed", cause);
}

int git_checkout_change(struct git_checkout *checkout, const struct git_state *wanted)
{
	struct git *git = &checkout->git;
	const struct git_state *present = &checkout->present;
	struct buffer fileless = { 0 };

	if (check_idle(git) < 0)
		return -1;
	if (!text_equal(git_commit_of(git, "HEAD"), present->head))
		return error_set("HEAD has moved meanwhile, and nothing was changed; apply again");

	int status = find_fileless(git, present->files, wanted->files, &fileless);

	if (status == 0)
		status = change(git, present, wanted, &fileless);
	buffer_free(&fileless);
	return status;
}
