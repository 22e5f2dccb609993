#include "git/submodule.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "git/repository.h"
#include "git/snapshot.h"
#include "git/trust.h"

struct submodule {
	const char *path, *commit;
};

struct submodules {
	struct submodule *items;
	size_t count;
};

static int list_submodules(struct git *git, struct submodules *found)
{
	size_t offset = 0;

	if (git_run(git, "ls-files", "-z", "--stage", NULL) < 0)
		return -1;

	/* "MODE ID STAGE\tPATH" */
	for (const char *entry, *id; (entry = git_next_record(&git->out, &offset));)
		if ((id = text_after(entry, "160000 ")))
			*APPEND(found->items, found->count) = (struct submodule){
				arena_strdup(&git->arena, strchr(entry, '\t') + 1),
				arena_strndup(&git->arena, id, strcspn(id, " "))
			};
	return 0;
}

static bool is_filled(struct git *git, const char *directory, const char *path)
{
	return git_exists(git_join(git, directory, path), ".git");
}

/* The job may have written this repository's settings. `inner` must be closed even on failure. */
static int open_inner(struct git *inner, struct git *outer, const struct worktree *tree,
		      const char *path)
{
	git_open_like(inner, git_join(outer, outer->directory, path), outer);

	/* A missing object must not make git fetch, by a transport that those settings name. */
	list_setenv(&inner->environment, "GIT_ALLOW_PROTOCOL", "none");

	const char *git_dir = git_ask(inner, "rev-parse", "--resolve-git-dir",
				      git_join(inner, inner->directory, ".git"), NULL);

	if (!git_dir)
		return -1;
	git_pin(inner, git_dir);
	return git_trust_only(inner, tree);
}

/* The clone gets the origin of the person's copy, so that it fetches and pushes as that does. */
static int clone_from(struct git *git, const char *source, const char *path)
{
	const char *git_dir = arena_printf(&git->arena, "%s/modules/%s", git->git_dir, path);
	const char *parent =
		arena_strndup(&git->arena, git_dir, (size_t)(strrchr(git_dir, '/') - git_dir));
	struct git original;

	git_open_like(&original, source, git);
	list_setenv(&original.environment, "GIT_ALLOW_PROTOCOL", "file");

	const char *origin = git_ask(&original, "config", "remote.origin.url", NULL);
	int status = file_make_directories(parent);

	if (status == 0)
		status = git_run(&original, "clone", "-q", "--no-checkout", "--origin=origin",
				 "--separate-git-dir", git_dir, "--", source,
				 git_join(git, git->directory, path), NULL);
	if (status == 0 && origin)
		status = git_run(&original, "config", "--file", git_join(git, git_dir, "config"),
				 "--", "remote.origin.url", origin, NULL);
	git_close(&original);
	return status;
}

static bool has_commit(struct git *model, const char *directory, const char *commit)
{
	struct git git;

	git_open_like(&git, directory, model);

	bool found = git_commit_of(&git, commit) != NULL;

	git_close(&git);
	return found;
}

static int fill(struct git *git, const struct worktree *tree, const char *source,
		const struct submodule *submodule)
{
	struct git inner;

	if (!has_commit(git, source, submodule->commit)) {
		log_say("submodule %s is left empty, since %s lacks its commit " GIT_SHORT
			"; run git fetch there",
			submodule->path, source, submodule->commit);
		return 0;
	}
	if (clone_from(git, source, submodule->path) < 0)
		return -1;

	int status = open_inner(&inner, git, tree, submodule->path);

	if (status == 0)
		status = git_run(&inner, "checkout", "-q", "-f", "--detach", submodule->commit,
				 NULL);
	if (status == 0)
		status = git_fill_submodules(&inner, tree, source);
	git_close(&inner);
	return status;
}

int git_fill_submodules(struct git *git, const struct worktree *tree, const char *source)
{
	struct submodules found = { 0 };
	int status = git_exists(git->directory, ".gitmodules") ? list_submodules(git, &found) : 0;

	for (size_t i = 0; i < found.count && status == 0; i++) {
		const char *path = found.items[i].path;

		if (is_filled(git, source, path) &&
		    fill(git, tree, git_join(git, source, path), &found.items[i]) < 0)
			status = error_wrap("submodule %s", path);
	}
	free(found.items);
	return status;
}

/* Returns whether the submodule's HEAD would outlast the worktree. */
static bool share_head(struct git *inner, const struct worktree *tree, const char *source)
{
	const char *head = git_commit_of(inner, "HEAD");
	struct git original;

	if (!head)
		return true;
	if (!git_exists(source, ".git"))
		return text_equal(
			git_ask(inner, "rev-list", "-1", head, "--not", "--remotes", NULL), "");
	git_open_like(&original, source, inner);
	list_setenv(&original.environment, "GIT_ALLOW_PROTOCOL", "file");

	bool shared = git_commit_of(&original, head) ||
		      git_run(&original, "fetch", "-q", "--no-tags", "--no-write-fetch-head",
			      inner->git_dir,
			      arena_printf(&inner->arena, "+HEAD:refs/errand%s",
					   strrchr(tree->path, '/')),
			      NULL) == 0;

	git_close(&original);
	return shared;
}

static int inspect(struct git *inner, const struct worktree *tree, const char *source,
		   struct git_submodule_work *work)
{
	const char *path = inner->directory + strlen(tree->path) + 1;
	int64_t uncommitted = git_count_uncommitted(inner);

	if (uncommitted < 0)
		return -1;
	if (uncommitted > 0)
		list_add_once(&work->uncommitted, path);
	if (!share_head(inner, tree, source))
		list_add_once(&work->unshared, path);
	return git_inspect_submodules(inner, tree, source, work);
}

static bool is_empty(const char *directory)
{
	struct list names = { 0 };

	file_list(AT_FDCWD, directory, &names);

	bool empty = names.count == 0;

	list_free(&names);
	return empty;
}

int git_inspect_submodules(struct git *git, const struct worktree *tree, const char *source,
			   struct git_submodule_work *work)
{
	struct submodules found = { 0 };
	int status = list_submodules(git, &found);

	for (size_t i = 0; i < found.count && status == 0; i++) {
		const char *path = found.items[i].path, *full = git_join(git, git->directory, path);
		struct git inner;

		/* git sees nothing of the files in a submodule that is not filled. */
		if (!git_exists(full, ".git")) {
			if (!is_empty(full))
				list_add_once(&work->uncommitted, full + strlen(tree->path) + 1);
			continue;
		}
		if (open_inner(&inner, git, tree, path) < 0 ||
		    inspect(&inner, tree, git_join(git, source, path), work) < 0)
			status = error_wrap("submodule %s", path);
		git_close(&inner);
	}
	free(found.items);
	return status;
}

int git_fingerprint_submodules(struct git *git, const struct worktree *tree, struct buffer *out)
{
	struct submodules found = { 0 };
	int status = git_exists(git->directory, ".gitmodules") ? list_submodules(git, &found) : 0;

	for (size_t i = 0; i < found.count && status == 0; i++) {
		struct git_snapshot snapshot = { .message = "Fingerprint" };
		struct git inner;

		if (!is_filled(git, git->directory, found.items[i].path))
			continue;
		status = open_inner(&inner, git, tree, found.items[i].path);
		if (status == 0 && (status = git_snapshot(&inner, &snapshot)) == 0) {
			buffer_printf(out, " %s", snapshot.tree);
			status = git_fingerprint_submodules(&inner, tree, out);
		}
		git_snapshot_free(&snapshot);
		git_close(&inner);
	}
	free(found.items);
	return status;
}
