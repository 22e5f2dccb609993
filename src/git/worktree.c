#include "git/worktree.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "git/include.h"
#include "git/repository.h"
#include "git/submodule.h"
#include "git/trust.h"

enum {
	WALK_DESCRIPTORS = 16
};

static const char *const ref_names[REF_COUNT] = {
	[REF_DIRTY] = "dirty",	   [REF_BASE] = "base",	      [REF_LAST] = "last",
	[REF_APPLIED] = "applied", [REF_RESOLVE] = "resolve",
};

static const char *ref_named(struct git_worktree *tree, const char *name)
{
	return arena_printf(&tree->repository.arena, "refs/errand/%s/%s", tree->name, name);
}

const char *git_worktree_ref_name(struct git_worktree *tree, enum git_ref ref)
{
	return ref_named(tree, ref_names[ref]);
}

static int read_refs(struct git_worktree *tree)
{
	struct git *git = &tree->repository;
	struct list words = { 0 };

	if (git_run(git, "for-each-ref", "--format=%(refname:lstrip=3) %(objectname)",
		    ref_named(tree, ""), NULL) < 0)
		return -1;
	list_split(&words, buffer_text(&git->out), " \n");
	for (size_t i = 0; i + 1 < words.count; i += 2) {
		int ref = text_find(ref_names, REF_COUNT, words.items[i]);

		if (ref >= 0)
			tree->refs[ref] = arena_strdup(&git->arena, words.items[i + 1]);
		else
			list_add(&tree->turn_refs, words.items[i]);
	}
	list_free(&words);
	return 0;
}

/* An earlier release recorded no git directory and no trusted commands, so use the present ones. */
static int complete_old_spec(struct git_worktree *tree)
{
	struct git *git = &tree->repository;

	if (!(tree->spec.git_dir = git_common_dir(git)))
		return -1;
	return git_trust_record(git, &tree->spec, &git->arena);
}

int git_worktree_open(struct git_worktree *tree, const struct worktree *spec,
		      const struct list *environment, mode_t umask)
{
	bool has_checkout = !spec->git_dir || git_exists(spec->repository, ".git");

	*tree = (struct git_worktree){ .spec = *spec, .name = strrchr(spec->path, '/') + 1 };
	git_open(&tree->repository, has_checkout ? spec->repository : spec->git_dir, environment,
		 umask);
	git_open(&tree->files, spec->path, environment, umask);
	if (!git_exists(tree->repository.directory, "."))
		return error_set("its repository, %s, is gone; put it back", spec->repository);
	if (!spec->git_dir && complete_old_spec(tree) < 0)
		return -1;
	git_pin(&tree->files, arena_printf(&tree->files.arena, "%s/worktrees/%s",
					   tree->spec.git_dir, tree->name));
	return read_refs(tree);
}

void git_worktree_close(struct git_worktree *tree)
{
	git_close(&tree->repository);
	git_close(&tree->files);
	list_free(&tree->turn_refs);
}

bool git_worktree_exists(const struct worktree *spec)
{
	return git_exists(spec->path, ".");
}

const char *git_worktree_base(const struct git_worktree *tree)
{
	return tree->refs[REF_BASE] ? tree->refs[REF_BASE] : tree->spec.base;
}

/*
 * git fails if it meets a sibling worktree that is half registered, so registering and
 * unregistering take turns within a repository. The slow part, the files, is outside this lock.
 */
static int lock_repository(const struct git_worktree *tree)
{
	int fd = open(tree->spec.git_dir, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

/* Whether git's record belongs to a worktree that exists: one that git worktree move took away. */
static bool has_moved(struct git_worktree *tree)
{
	struct buffer text = { 0 };
	bool moved = false;

	if (file_read(AT_FDCWD, git_join(&tree->files, tree->files.git_dir, "gitdir"), &text,
		      SIZE_MAX) == 0 &&
	    text.length > 1) {
		buffer_truncate(&text, text.length - 1);
		moved = git_exists(text.data[0] == '/' ? "" : tree->files.git_dir, text.data);
	}
	buffer_free(&text);
	return moved;
}

static int unregister(struct git_worktree *tree)
{
	return has_moved(tree) ? 0 : file_remove_tree(AT_FDCWD, tree->files.git_dir);
}

static const char *branch_ref(struct git_worktree *tree)
{
	return git_join(&tree->repository, "refs/heads", tree->spec.branch);
}

/* A branch that has commits which `commit` lacks is left alone, and HEAD is detached instead. */
static int register_at(struct git_worktree *tree, const char *commit)
{
	struct git *git = &tree->repository;
	const struct worktree *spec = &tree->spec;
	const char *tip = spec->branch ? git_commit_of(git, branch_ref(tree)) : NULL;

	if (has_moved(tree))
		return error_set("its worktree has been moved; move it back to %s", spec->path);
	if (unregister(tree) < 0)
		return -1;

	/* HEAD's reflog is how commits are found that the job made and then left. */
	git_set(git, "core.logAllRefUpdates", "true");
	if (!spec->branch || (tip && !git_is_ancestor(git, tip, commit)))
		return git_run(git, "worktree", "add", "-q", "--no-checkout", "--detach",
			       spec->path, commit, NULL);
	return git_run(git, "worktree", "add", "-q", "--no-checkout", "--no-track", "-B",
		       spec->branch, spec->path, commit, NULL);
}

int git_worktree_add(struct git_worktree *tree, const char *commit)
{
	int lock = lock_repository(tree), status = register_at(tree, commit);

	file_close(&lock);
	if (status < 0 || git_trust_only(&tree->files, &tree->spec) < 0 ||
	    git_run(&tree->files, "reset", "-q", "--hard", NULL) < 0 ||
	    git_fill_submodules(&tree->files, &tree->spec, tree->spec.repository) < 0)
		return -1;
	return git_copy_included(&tree->repository, &tree->files);
}

int git_worktree_run_hook(struct git_worktree *tree, const char *commit)
{
	const char *hook = git_trusted_hook(&tree->repository, &tree->spec);
	struct git git;

	if (!hook)
		return 0;
	git_open_like(&git, tree->spec.path, &tree->repository);
	git_set(&git, "core.hooksPath",
		arena_strndup(&git.arena, hook, (size_t)(strrchr(hook, '/') - hook)));

	const char *no_commit = arena_printf(&git.arena, "%0*d", (int)strlen(commit), 0);
	int status =
		git_run(&git, "hook", "run", "post-checkout", "--", no_commit, commit, "1", NULL);

	git_close(&git);
	return status < 0 ? error_wrap("the post-checkout hook failed") : 1;
}

static int make_writable(const char *path, const struct stat *status, int type, struct FTW *depth)
{
	(void)depth;
	if (type == FTW_D || type == FTW_DNR)
		chmod(path, status->st_mode | S_IRWXU);
	return 0;
}

/* Some build tools leave directories that are read-only. */
static int remove_files(const char *path)
{
	if (file_remove_tree(AT_FDCWD, path) == 0)
		return 0;
	nftw(path, make_writable, WALK_DESCRIPTORS, FTW_PHYS);
	return file_remove_tree(AT_FDCWD, path);
}

int git_worktree_remove(struct git_worktree *tree)
{
	if (remove_files(tree->spec.path) < 0)
		return -1;
	if (!tree->files.git_dir)
		return 0;

	int lock = lock_repository(tree), status = unregister(tree);

	file_close(&lock);
	return status;
}

void git_worktree_delete_branch(struct git_worktree *tree, const char *kept_commit)
{
	struct git *git = &tree->repository;
	const char *tip = tree->spec.branch ? git_commit_of(git, branch_ref(tree)) : NULL;

	if (!tip || (kept_commit && !git_is_ancestor(git, tip, kept_commit)))
		return;

	/* git branch refuses to delete a branch that someone has checked out. */
	int lock = lock_repository(tree);

	git_run(git, "branch", "-q", "-D", tree->spec.branch, NULL);
	file_close(&lock);
}

static void add_update(struct buffer *updates, const char *ref, const char *commit)
{
	if (commit)
		buffer_printf(updates, "update %s %s\n", ref, commit);
	else
		buffer_printf(updates, "delete %s\n", ref);
}

static int commit_updates(struct git_worktree *tree, struct buffer *updates)
{
	int status = updates->length
			     ? git_feed(&tree->repository, updates, "update-ref", "--stdin", NULL)
			     : 0;

	buffer_free(updates);
	return status;
}

static void change_ref(struct git_worktree *tree, struct buffer *updates, enum git_ref ref,
		       const char *commit)
{
	if (!text_equal(tree->refs[ref], commit))
		add_update(updates, git_worktree_ref_name(tree, ref), commit);
	tree->refs[ref] = arena_strdup(&tree->repository.arena, commit);
}

int git_worktree_set_ref(struct git_worktree *tree, enum git_ref ref, const char *commit)
{
	struct buffer updates = { 0 };

	change_ref(tree, &updates, ref, commit);
	return commit_updates(tree, &updates);
}

int git_worktree_keep_base(struct git *repository, const struct list *paths, const char *commit)
{
	struct buffer updates = { 0 };

	for (size_t i = 0; i < paths->count; i++)
		buffer_printf(&updates, "update refs/errand%s/%s %s\n",
			      strrchr(paths->items[i], '/'), ref_names[REF_DIRTY], commit);

	int status = git_feed(repository, &updates, "update-ref", "--stdin", NULL);

	buffer_free(&updates);
	return status;
}

int git_worktree_keep_turn(struct git_worktree *tree, job_id id, size_t turn, const char *commit)
{
	const char *name = arena_printf(&tree->repository.arena, JOB_ID ".%zu", id, turn);
	struct buffer updates = { 0 };

	change_ref(tree, &updates, REF_LAST, commit);
	if (commit)
		add_update(&updates, ref_named(tree, name), commit);
	return commit_updates(tree, &updates);
}

job_id git_worktree_last_job(struct git_worktree *tree)
{
	struct git *git = &tree->repository;
	struct list names = { 0 };
	job_id last = 0;

	if (git_run(git, "for-each-ref", "--format=%(refname:lstrip=3)", "--points-at",
		    git_worktree_ref_name(tree, REF_LAST), ref_named(tree, ""), NULL) == 0)
		list_split(&names, buffer_text(&git->out), "\n");
	for (size_t i = 0; i < names.count; i++) {
		job_id id = strtoll(names.items[i], NULL, 10);

		last = id > last ? id : last;
	}
	list_free(&names);
	return last;
}

int git_worktree_forget(struct git_worktree *tree, job_id id)
{
	const char *own = id ? arena_printf(&tree->repository.arena, JOB_ID ".", id) : "";
	struct buffer updates = { 0 };
	bool shared = false;

	for (size_t i = 0; i < tree->turn_refs.count; i++) {
		if (text_after(tree->turn_refs.items[i], own))
			add_update(&updates, ref_named(tree, tree->turn_refs.items[i]), NULL);
		else
			shared = true;
	}
	for (enum git_ref ref = 0; ref < REF_COUNT && !shared; ref++)
		change_ref(tree, &updates, ref, NULL);
	return commit_updates(tree, &updates);
}
