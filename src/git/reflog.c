#include "git/reflog.h"

#include <string.h>

#include "base/text.h"
#include "git/repository.h"

static bool is_commit_id(const char *text)
{
	return strlen(text) >= 40 && !text[strspn(text, "0123456789abcdef")];
}

/* `from` is what HEAD was on before the checkout: a branch, or a commit if it was detached. */
static void consider(struct git *git, const char *from, const char *present,
		     struct git_left_commits *left)
{
	struct git_left_commit tip = { from, NULL };

	if (!is_commit_id(from))
		tip = (struct git_left_commit){
			git_commit_of(git, git_join(git, "refs/heads", from)), from
		};
	if (!tip.commit || git_is_ancestor(git, tip.commit, present))
		return;
	if (!tip.branch &&
	    text_equal(git_ask(git, "rev-list", "-1", tip.commit, "--not", "--branches", NULL), ""))
		return;
	for (size_t i = 0; i < left->count; i++)
		if (git_is_ancestor(git, tip.commit, left->items[i].commit))
			return;
	*APPEND(left->items, left->count) = tip;
}

int git_find_left_commits(struct git *git, const char *present, struct git_left_commits *left)
{
	struct list entries = { 0 };
	const char *from = NULL;

	if (git_run(git, "log", "--walk-reflogs", "--format=%gs", "HEAD", "--", NULL) < 0)
		return -1;
	list_split(&entries, buffer_text(&git->out), "\n");

	/* The latest entry is first, so a checkout is followed by what was done before it. */
	for (size_t i = 0; i < entries.count; i++) {
		const char *move = text_after(entries.items[i], "checkout: moving from ");

		if (move) {
			from = arena_strndup(&git->arena, move, strcspn(move, " "));
		} else if (from && !text_after(entries.items[i], "reset: ")) {
			consider(git, from, present, left);
			from = NULL;
		}
	}
	list_free(&entries);
	return 0;
}
