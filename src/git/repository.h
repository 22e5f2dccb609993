/* Finding a checkout, and making and comparing commits. Nothing here touches a file or an index. */
#ifndef GIT_REPOSITORY_H
#define GIT_REPOSITORY_H

#include "git/run.h"

/* The author and committer of the commits in which errand records work. */
#define GIT_IDENTITY "errand <errand@localhost>"

/* How many digits of a commit's id are shown to people. */
#define GIT_SHORT "%.12s"

struct git_location {
	const char *prefix;	/* the path from the top to where the search began: "" or "a/b/" */
	const char *common_dir; /* the git directory that all its worktrees share */
};

/* Finds the checkout that holds git->directory, and moves `git` to its top and pins it there. */
int git_locate(struct git *git, struct git_location *location);

/* The common directory of the repository that holds git->directory. */
const char *git_common_dir(struct git *git);

/* The id of the commit, or of the tree, that `name` leads to; NULL if there is none. */
const char *git_commit_of(struct git *git, const char *name);
const char *git_tree_of(struct git *git, const char *name);

/* False also if git cannot tell. */
bool git_is_ancestor(struct git *git, const char *ancestor, const char *commit);

/* Makes a commit by GIT_IDENTITY that no ref names. `parents` ends in NULL. */
const char *git_make_commit(struct git *git, const char *tree, const char *const *parents,
			    const char *message);

/* The result of a merge. If it has conflicts, its tree holds files with conflict markers. */
struct git_merge {
	const char *tree;
	struct list conflicts; /* paths */
	struct buffer stages;  /* the index entries of those, for update-index -z --index-info */
};

/* Merges two commits as git merge would. A conflict is no failure. Free the result either way. */
int git_merge(struct git *git, const char *ours, const char *theirs, struct git_merge *merge);
void git_merge_free(struct git_merge *merge);

/* How one path differs between two trees. A mode is 0 where the path is absent. */
struct git_change {
	const char *path;
	unsigned old_mode, new_mode;
	const char *old_id, *new_id;
};

enum {
	GIT_MODE_SUBMODULE = 0160000
};

struct git_changes {
	struct git_change *items;
	size_t count;
};

/* Compares two trees. Free changes->items. */
int git_compare(struct git *git, const char *from, const char *to, struct git_changes *changes);

/* Adds a record for update-index -z --index-info. A mode of 0 removes the path. */
void git_add_entry(struct buffer *entries, unsigned mode, const char *id, const char *path);

#endif
