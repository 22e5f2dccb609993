#include "git/apply.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "git/trust.h"

/*
 * REF_APPLIED names a commit that is only a note. Its parent is the work that was applied, its tree
 * is that work's, and its message is "Applied MADE_AT [LANDED]".
 */
void git_read_applied(struct git_worktree *tree, struct git_patch *applied)
{
	struct git *git = &tree->repository;
	const char *ref = tree->refs[REF_APPLIED];
	struct list words = { 0 };

	*applied = (struct git_patch){ 0 };
	if (ref && git_run(git, "rev-list", "-1", "--no-commit-header", "--format=%P %s", ref, "--",
			   NULL) == 0)
		list_split(&words, buffer_text(&git->out), " \n");
	if (words.count >= 3) {
		applied->commit = arena_strdup(&git->arena, words.items[0]);
		applied->made_at = strtoll(words.items[2], NULL, 10);
		applied->landed = arena_strdup(&git->arena, words.items[3]);
	}
	list_free(&words);
}

int git_note_applied(struct git_worktree *tree, const struct git_patch *applied)
{
	struct git *git = &tree->repository;
	const char *files = git_tree_of(git, applied->commit), *note = NULL;

	if (files)
		note = git_make_commit(git, files, (const char *[]){ applied->commit, NULL },
				       arena_printf(&git->arena, "Applied %" PRId64 " %s",
						    applied->made_at,
						    applied->landed ? applied->landed : ""));
	return note ? git_worktree_set_ref(tree, REF_APPLIED, note) : -1;
}

/* A commit with the files of `commit` that descends from `parent` too. */
static const char *with_parent(struct git *git, const char *commit, const char *parent)
{
	const char *files = git_tree_of(git, commit);

	return files ? git_make_commit(git, files, (const char *[]){ commit, parent, NULL },
				       "Join the work that was applied earlier")
		     : NULL;
}

/*
 * git merges commits, and finds their base in their history. So each side becomes a commit whose
 * parents are the bases that are wanted. `also` is a further base, or NULL.
 */
static int merge_over(struct git *git, const char *head, const char *files,
		      const struct git_patch *patch, const char *also, struct git_merge *merge)
{
	const char *ours = git_make_commit(
		git, files, (const char *[]){ head, patch->base, also, NULL }, "Checkout");
	const char *theirs = also ? with_parent(git, patch->commit, also) : patch->commit;

	*merge = (struct git_merge){ 0 };
	return ours && theirs ? git_merge(git, ours, theirs, merge) : -1;
}

/* Whether merging the patch into `files` would change nothing. */
static bool has_patch(struct git *git, const char *head, const char *files,
		      const struct git_patch *patch)
{
	struct git_merge merge;
	bool has = merge_over(git, head, files, patch, NULL, &merge) == 0 &&
		   !merge.conflicts.count && text_equal(merge.tree, files);

	git_merge_free(&merge);
	return has;
}

/* Whether `files` has none of the changes of `commit`, which is an ancestor of `head`. */
static bool is_reverted(struct git *git, const char *head, const char *files, const char *commit)
{
	const char *before = git_tree_of(git, arena_printf(&git->arena, "%s^", commit));
	struct git_patch revert = { .base = commit };

	if (before)
		revert.commit =
			git_make_commit(git, before, (const char *[]){ commit, NULL }, "Revert");
	return revert.commit && has_patch(git, head, files, &revert);
}

/*
 * Whether the checkout has the work that was applied earlier. The person may have thrown it away,
 * or be in another checkout. Work that was committed counts even if it has been edited since.
 */
static bool already_has(struct git *git, const char *head, const char *files,
			const struct git_patch *earlier, const char *base)
{
	if (earlier->landed && git_is_ancestor(git, earlier->landed, head) &&
	    !is_reverted(git, head, files, earlier->landed))
		return true;
	return has_patch(git, head, files,
			 &(struct git_patch){ .base = base, .commit = earlier->commit });
}

int git_merge_patch(struct git *git, const char *head, const char *files,
		    const struct git_patch *patch, const struct git_patch *earlier,
		    struct git_merge *merge)
{
	if (!earlier->commit || !already_has(git, head, files, earlier, patch->base))
		return merge_over(git, head, files, patch, NULL, merge);
	if (earlier->made_at <= patch->made_at)
		return merge_over(git, head, files, patch, earlier->commit, merge);

	/* What was applied is the later version, and so includes this one. */
	*merge = (struct git_merge){ .tree = files };
	return 0;
}

static void add_paths(struct git *git, struct list *paths)
{
	size_t offset = 0;

	for (const char *path; (path = git_next_record(&git->out, &offset));)
		list_add_once(paths, path);
}

static int add_unmerged(struct git *git, struct list *paths)
{
	if (git_run(git, "diff-index", "--cached", "-z", "--name-only", "--diff-filter=U", "HEAD",
		    "--", NULL) < 0)
		return -1;
	add_paths(git, paths);
	return 0;
}

int git_begin_resolving(struct git_worktree *tree, const struct git_patch *patch,
			const struct git_patch *earlier, const struct git_state *state,
			struct list *conflicts)
{
	struct git *git = &tree->files;

	if (git_trust_only(git, &tree->spec) < 0)
		return -1;

	bool has_earlier = earlier->commit &&
			   already_has(git, state->head, state->files, earlier, patch->base);
	const char *also = has_earlier ? earlier->commit : NULL;
	const char *work = also ? with_parent(git, patch->commit, also) : patch->commit;
	const char *checkout = git_make_commit(
		git, state->files, (const char *[]){ state->head, patch->base, also, NULL },
		"The checkout, as errand apply --resolve found it");

	/* git merge wants an identity even if it makes no commit. */
	git_set(git, "user.name", "errand");
	git_set(git, "user.email", "errand@localhost");

	/* The first reset commits the job's files to its branch, so that the second loses none. */
	if (!work || !checkout || git_run(git, "reset", "-q", work, "--", NULL) < 0 ||
	    git_run(git, "reset", "-q", "--hard", NULL) < 0 ||
	    git_worktree_set_ref(tree, REF_RESOLVE, checkout) < 0 ||
	    git_worktree_set_ref(tree, REF_APPLIED, NULL) < 0)
		return -1;
	if (git_run(git, "merge", "-q", "--no-commit", "--no-ff", "--no-verify-signatures",
		    "--no-rerere-autoupdate", "--strategy=ort",
		    git_worktree_ref_name(tree, REF_RESOLVE), NULL) < 0 &&
	    !git_exists(git->git_dir, "MERGE_HEAD"))
		return -1;
	return add_unmerged(git, conflicts);
}

int git_find_unresolved(struct git_worktree *tree, const struct git_patch *patch, bool unmerged,
			struct list *paths)
{
	struct git *git = &tree->repository;

	if (!text_equal(patch->base, tree->refs[REF_RESOLVE]))
		return 0;

	const char *markers = arena_printf(&git->arena, "-G^(<{7,} HEAD|>{7,} %s)",
					   git_worktree_ref_name(tree, REF_RESOLVE));

	if (git_run(git, "diff-tree", "-r", "-z", "--name-only", "--no-textconv", markers,
		    patch->base, patch->commit, NULL) < 0)
		return -1;
	add_paths(git, paths);
	return unmerged && git_worktree_exists(&tree->spec) ? add_unmerged(&tree->files, paths) : 0;
}
