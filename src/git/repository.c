#include "git/repository.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

const char *git_common_dir(struct git *git)
{
	return git_ask(git, "rev-parse", "--path-format=absolute", "--git-common-dir", NULL);
}

int git_locate(struct git *git, struct git_location *location)
{
	const char *top, *git_dir;

	if (!(top = git_ask(git, "rev-parse", "--show-toplevel", NULL)) ||
	    !(git_dir = git_ask(git, "rev-parse", "--absolute-git-dir", NULL)) ||
	    !(location->prefix = git_ask(git, "rev-parse", "--show-prefix", NULL)) ||
	    !(location->common_dir = git_common_dir(git)))
		return -1;
	git->located_from = git->directory;
	git->directory = top;
	git_pin(git, git_dir);
	return 0;
}

static const char *peel(struct git *git, const char *name, const char *type)
{
	return git_ask(git, "rev-parse", "--verify", "--end-of-options",
		       arena_printf(&git->arena, "%s^{%s}", name, type), NULL);
}

const char *git_commit_of(struct git *git, const char *name)
{
	return peel(git, name, "commit");
}

const char *git_tree_of(struct git *git, const char *name)
{
	return peel(git, name, "tree");
}

bool git_is_ancestor(struct git *git, const char *ancestor, const char *commit)
{
	return text_equal(ancestor, commit) ||
	       git_run(git, "merge-base", "--is-ancestor", ancestor, commit, NULL) == 0;
}

const char *git_make_commit(struct git *git, const char *tree, const char *const *parents,
			    const char *message)
{
	struct buffer text = { 0 };
	long long now = time(NULL);

	buffer_printf(&text, "tree %s\n", tree);
	for (size_t i = 0; parents[i]; i++)
		if (i == 0 || !text_equal(parents[i], parents[i - 1]))
			buffer_printf(&text, "parent %s\n", parents[i]);
	buffer_printf(&text, "author " GIT_IDENTITY " %lld +0000\n", now);
	buffer_printf(&text, "committer " GIT_IDENTITY " %lld +0000\n\n%s\n", now, message);

	int status = git_feed(git, &text, "hash-object", "-t", "commit", "-w", "--stdin", NULL);

	buffer_free(&text);
	return status < 0 ? NULL : arena_strndup(&git->arena, git->out.data, git->out.length - 1);
}

int git_merge(struct git *git, const char *ours, const char *theirs, struct git_merge *merge)
{
	enum {
		CONFLICT = 1,
		USAGE = 129
	};
	size_t offset = 0;

	*merge = (struct git_merge){ 0 };
	git_run(git, "merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs, NULL);
	if (git->exit_code == USAGE)
		return error_set(
			"this git cannot merge without a checkout; install git 2.38 or later");
	if ((git->exit_code != 0 && git->exit_code != CONFLICT) || git->out.length == 0)
		return -1;
	merge->tree = arena_strdup(&git->arena, git_next_record(&git->out, &offset));
	for (const char *entry; (entry = git_next_record(&git->out, &offset)) && *entry;) {
		git_add_record(&merge->stages, entry);
		list_add_once(&merge->conflicts, strchr(entry, '\t') + 1);
	}

	/* A directory that was renamed two ways is a conflict of no one file. */
	if (git->exit_code == CONFLICT && merge->conflicts.count == 0)
		list_add(&merge->conflicts, "a renamed directory");
	return 0;
}

void git_merge_free(struct git_merge *merge)
{
	list_free(&merge->conflicts);
	buffer_free(&merge->stages);
}

int git_compare(struct git *git, const char *from, const char *to, struct git_changes *changes)
{
	size_t offset = 0;

	*changes = (struct git_changes){ 0 };
	if (git_run(git, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from,
		    to, NULL) < 0)
		return -1;

	/* Each change is ":OLD_MODE NEW_MODE OLD_ID NEW_ID LETTER", and then its path. */
	for (const char *record; (record = git_next_record(&git->out, &offset));) {
		struct git_change *change = APPEND(changes->items, changes->count);
		char *fields = arena_strdup(&git->arena, record + 1);

		change->old_mode = (unsigned)strtoul(strsep(&fields, " "), NULL, 8);
		change->new_mode = (unsigned)strtoul(strsep(&fields, " "), NULL, 8);
		change->old_id = strsep(&fields, " ");
		change->new_id = strsep(&fields, " ");
		change->path = arena_strdup(&git->arena, git_next_record(&git->out, &offset));
	}
	return 0;
}

void git_add_entry(struct buffer *entries, unsigned mode, const char *id, const char *path)
{
	buffer_printf(entries, "%o %s\t", mode, id);
	git_add_record(entries, path);
}
