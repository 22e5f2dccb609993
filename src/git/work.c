#include "git/work.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/index.h"
#include "base/text.h"
#include "git/reflog.h"
#include "git/repository.h"
#include "git/trust.h"

/* In the worktree's git directory: the ignored paths that were there before the job began. */
#define IGNORED_FILE "errand-ignored"

enum {
	IGNORED_SHOWN = 10
};

static bool is_newer(const struct stat *a, const struct stat *b)
{
	return a->st_mtim.tv_sec != b->st_mtim.tv_sec ? a->st_mtim.tv_sec > b->st_mtim.tv_sec
						      : a->st_mtim.tv_nsec > b->st_mtim.tv_nsec;
}

static int64_t path_key(const char *path)
{
	return (int64_t)(text_hash(TEXT_HASH_START, path, strlen(path)) >> 1);
}

/* Notes the ignored paths that are new, and the ignored files that have been written since. */
static void note_ignored(struct git *git, const struct list *ignored, struct git_work *work)
{
	const char *list_path = git_join(git, git->git_dir, IGNORED_FILE);
	struct buffer records = { 0 };
	struct index known = { 0 };
	struct stat began = { 0 }, file;
	size_t offset = 0, count = 0;

	if (stat(list_path, &began) == 0)
		file_read(AT_FDCWD, list_path, &records, SIZE_MAX);
	for (const char *path; (path = git_next_record(&records, &offset));)
		index_put(&known, path_key(path), 0, work);
	for (size_t i = 0; i < ignored->count; i++) {
		const char *path = ignored->items[i];

		if (index_get(&known, path_key(path), 0) &&
		    lstat(git_join(git, git->directory, path), &file) == 0 &&
		    (S_ISDIR(file.st_mode) || !is_newer(&file, &began)))
			continue;
		if (++count <= IGNORED_SHOWN)
			list_printf(&work->notes, "%s | ignored", path);
	}
	if (count > IGNORED_SHOWN)
		list_printf(&work->notes, "and %zu more ignored", count - IGNORED_SHOWN);
	index_clear(&known);
	buffer_free(&records);
}

static void note_irreplaceable(struct git_work *work, const struct list *paths, const char *what)
{
	for (size_t i = 0; i < paths->count; i++)
		list_printf(&work->notes, "%s | %s", paths->items[i], what);
	work->irreplaceable |= paths->count > 0;
}

static int note_submodules(struct git_worktree *tree, struct git_work *work)
{
	int status = git_inspect_submodules(&tree->files, &tree->spec, tree->spec.repository,
					    &work->submodules);

	note_irreplaceable(work, &work->submodules.uncommitted, "submodule with uncommitted work");
	note_irreplaceable(work, &work->submodules.unshared, "submodule with commits of its own");
	return status;
}

/*
 * Notes the commits that the job made and then switched away from. If it has no other work, the
 * latest of them is taken as its work.
 */
static int note_left_commits(struct git_worktree *tree, struct git_work *work)
{
	struct git_left_commits left = { 0 };
	int status = git_find_left_commits(&tree->files, work->commit, &left);

	for (size_t i = 0; i < left.count; i++) {
		const struct git_left_commit *tip = &left.items[i];

		if (tip->branch)
			list_printf(&work->notes, "commits left on branch %s", tip->branch);
		else
			list_printf(&work->notes, "commits left on a detached HEAD, at " GIT_SHORT,
				    tip->commit);
		if (i == 0 && text_equal(work->commit, work->base)) {
			work->commit = work->head = tip->commit;
			work->left = true;
			work->left_branch = tip->branch;
		} else {
			work->irreplaceable |= !tip->branch;
		}
	}
	free(left.items);
	return status;
}

/* Looking twice at the same work gives the same commit. */
static const char *reuse_last(struct git_worktree *tree, const struct git_snapshot *snapshot)
{
	const char *last = tree->refs[REF_LAST];
	struct list lines = { 0 };

	if (!last || text_equal(snapshot->commit, snapshot->head) ||
	    git_run(&tree->files, "rev-list", "--no-walk", "--no-commit-header", "--format=%T %P",
		    last, snapshot->commit, "--", NULL) < 0)
		return snapshot->commit;
	list_split(&lines, buffer_text(&tree->files.out), "\n");

	bool same = lines.count == 2 && text_equal(lines.items[0], lines.items[1]);

	list_free(&lines);
	return same ? last : snapshot->commit;
}

static int inspect_files(struct git_worktree *tree, const char *message, struct git_work *work)
{
	struct git *git = &tree->files;
	struct git_snapshot snapshot = { .message = message, .orphan_parent = work->base };
	int status = git_trust_only(git, &tree->spec) < 0 ? -1 : git_snapshot(git, &snapshot);

	if (status == 0) {
		work->commit = reuse_last(tree, &snapshot);
		work->head = snapshot.head ? snapshot.head : work->base;
		work->branch = snapshot.branch;
		note_ignored(git, &snapshot.ignored, work);
		note_irreplaceable(work, &snapshot.nested, "repository of its own");
		note_irreplaceable(work, &snapshot.unreadable, "unreadable");
		if (git_exists(git->directory, ".git/HEAD")) {
			list_add(&work->notes, ".git/ | repository of its own");
			work->irreplaceable = true;
		}
		if (snapshot.staged_only && text_equal(snapshot.commit, snapshot.head))
			list_add(&work->notes, "staged changes");
	}
	if (status == 0 && snapshot.head)
		status = note_left_commits(tree, work);
	if (status == 0 && git_exists(git->directory, ".gitmodules"))
		status = note_submodules(tree, work);
	git_snapshot_free(&snapshot);
	return status;
}

static void inspect_refs(struct git_worktree *tree, struct git_work *work)
{
	struct git *git = &tree->repository;
	const char *branch = tree->spec.branch;

	work->commit = tree->refs[REF_LAST];
	if (!work->commit && branch)
		work->commit = git_commit_of(git, git_join(git, "refs/heads", branch));
	work->head = work->commit;
	work->branch = branch;
}

/* The job began a history of its own, and git merges only what has a common ancestor. */
static void join_to_base(struct git *git, struct git_work *work)
{
	const char *files = git_tree_of(git, work->commit), *joined = NULL;

	if (files)
		joined = git_make_commit(git, files,
					 (const char *[]){ work->base, work->commit, NULL },
					 "Join an unrelated history");
	if (joined)
		work->commit = joined;
}

/*
 * Moves work->base on past commits that the job merged in or rebased onto, or back before commits
 * that it dropped, so that neither count as its changes.
 */
static void find_own_base(struct git_worktree *tree, struct git_work *work)
{
	struct git *git = &tree->repository;
	const char *resolve = tree->refs[REF_RESOLVE];

	if (resolve && git_is_ancestor(git, resolve, work->commit))
		work->base = resolve;
	if (text_equal(work->head, work->base))
		return;

	const char *common = git_ask(git, "merge-base", work->commit, work->base, "HEAD", NULL);

	/* Once the person has merged all of the work, the checkout's HEAD tells nothing. */
	if (!common || text_equal(common, work->commit) || work->base == resolve)
		common = git_ask(git, "merge-base", work->commit, work->base, NULL);
	if (common)
		work->base = common;
	else if (git->exit_code == 1)
		join_to_base(git, work);
}

int git_work_inspect(struct git_worktree *tree, const char *message, struct git_work *work)
{
	*work = (struct git_work){ .base = git_worktree_base(tree) };
	if (!work->base)
		return 0;
	if (!git_worktree_exists(&tree->spec))
		inspect_refs(tree, work);
	else if (inspect_files(tree, message, work) < 0)
		return -1;
	if (text_equal(work->commit, work->base))
		work->commit = NULL;
	if (work->commit)
		find_own_base(tree, work);
	return 0;
}

void git_work_free(struct git_work *work)
{
	list_free(&work->notes);
	list_free(&work->submodules.uncommitted);
	list_free(&work->submodules.unshared);
}

/* The output is a line of "ADDED\tREMOVED\tPATH" for each file, and then the indented diffstat. */
static int count_lines(struct git *git, const struct git_work *work, struct work *counts,
		       struct buffer *diffstat)
{
	if (git_run(git, "diff-tree", "-r", "-M", "--numstat", "--stat=100,60,40",
		    "--ignore-submodules=none", work->base, work->commit, NULL) < 0)
		return -1;

	const char *line = buffer_text(&git->out);

	for (; *line && *line != ' '; line = strchr(line, '\n') + 1) {
		counts->files++;
		counts->added += strtoll(line, NULL, 10);
		counts->removed += strtoll(strchr(line, '\t') + 1, NULL, 10);
	}
	buffer_add_text(diffstat, line);
	return 0;
}

int git_work_describe(struct git_worktree *tree, const struct git_work *work, struct work *counts,
		      struct buffer *diffstat)
{
	struct git *git = &tree->repository;

	if (work->commit && count_lines(git, work, counts, diffstat) < 0)
		return -1;
	if (work->commit && !work->left && !text_equal(work->head, work->base)) {
		if (git_run(git, "rev-list", "--count", work->head, "--not", work->base, "--",
			    NULL) < 0)
			return -1;
		counts->commits = strtoll(buffer_text(&git->out), NULL, 10);
	}
	if (counts->commits)
		buffer_printf(diffstat, " %" PRId64 " commit%s\n", counts->commits,
			      counts->commits == 1 ? "" : "s");
	else if (work->commit && !work->left && !counts->files)
		buffer_printf(diffstat, " HEAD moved to " GIT_SHORT "\n", work->head);
	for (size_t i = 0; i < work->notes.count; i++)
		buffer_printf(diffstat, " %s\n", work->notes.items[i]);
	if (diffstat->length)
		buffer_truncate(diffstat, diffstat->length - 1);
	return 0;
}

/* Whether a branch of the person's, and not one of a job's, contains the work. */
static bool is_in_a_branch(struct git *git, const struct git_work *work)
{
	struct list branches = { 0 };
	bool found = false;

	if (git_run(git, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", work->commit,
		    "refs/heads/", NULL) == 0)
		list_split(&branches, buffer_text(&git->out), "\n");
	for (size_t i = 0; i < branches.count && !found; i++)
		found = !text_equal(branches.items[i], work->branch) &&
			!text_equal(branches.items[i], work->left_branch) &&
			!text_after(branches.items[i], "errand/") &&
			!text_after(branches.items[i], "errand-");
	list_free(&branches);
	return found;
}

/* A squash or a cherry-pick leaves no trace in history, but merging again would change nothing. */
static bool is_in_head(struct git_worktree *tree, const struct git_work *work)
{
	struct git *git = &tree->repository;
	const char *head = git_commit_of(git, "HEAD"), *files = git_tree_of(git, "HEAD");
	struct git_merge merge = { 0 };

	if (!head || !files || git_trust_only(git, &tree->spec) < 0 ||
	    text_equal(git_tree_of(git, work->base), git_tree_of(git, work->commit)))
		return false;

	const char *ours =
		git_make_commit(git, files, (const char *[]){ head, work->base, NULL }, "Compare");
	bool same = ours && git_merge(git, ours, work->commit, &merge) == 0 &&
		    !merge.conflicts.count && text_equal(merge.tree, files);

	git_merge_free(&merge);
	return same;
}

static bool was_applied(struct git_worktree *tree, const struct git_work *work)
{
	struct git *git = &tree->repository;
	const char *applied = tree->refs[REF_APPLIED];
	const char *files = applied ? git_tree_of(git, applied) : NULL;

	return files && text_equal(files, git_tree_of(git, work->commit));
}

bool git_work_has_landed(struct git_worktree *tree, const struct git_work *work)
{
	return was_applied(tree, work) || is_in_a_branch(&tree->repository, work) ||
	       is_in_head(tree, work);
}

/* git status passes over a file that is marked assume-unchanged or skip-worktree. */
static bool hides_files(struct git *git)
{
	size_t offset = 0;

	if (git_run(git, "ls-files", "-z", "-v", NULL) < 0)
		return true;
	for (const char *entry; (entry = git_next_record(&git->out, &offset));)
		if (strchr("hsS", entry[0]) && git_exists(git->directory, entry + 2))
			return true;
	return false;
}

bool git_work_is_expendable(struct git_worktree *tree, struct git_work *work)
{
	struct git *git = &tree->files;

	if (work->irreplaceable ||
	    (work->commit ? !git_work_has_landed(tree, work) : work->notes.count > 0))
		return false;
	if (!git_worktree_exists(&tree->spec))
		return true;

	/* A repository can be added to the index with no entry in .gitmodules. */
	if (!git_exists(git->directory, ".gitmodules") && note_submodules(tree, work) < 0)
		return false;
	return !work->irreplaceable && !git_exists(git->git_dir, "locked") && !hides_files(git);
}

int git_work_begin(struct git_worktree *tree, bool rebase)
{
	struct git *git = &tree->files;
	struct git_snapshot snapshot = { .message = "Set up the worktree" };
	struct buffer records = { 0 };
	int status = git_snapshot(git, &snapshot);

	for (size_t i = 0; i < snapshot.ignored.count; i++)
		git_add_record(&records, snapshot.ignored.items[i]);
	if (status == 0)
		status = file_write(AT_FDCWD, git_join(git, git->git_dir, IGNORED_FILE),
				    buffer_text(&records), records.length, false);
	if (status == 0 && rebase && !text_equal(snapshot.commit, git_worktree_base(tree)))
		status = git_run(git, "reset", "-q", snapshot.commit, "--", NULL) < 0
				 ? -1
				 : git_worktree_set_ref(tree, REF_BASE, snapshot.commit);
	buffer_free(&records);
	git_snapshot_free(&snapshot);
	return status;
}
