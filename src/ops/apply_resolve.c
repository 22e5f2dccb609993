#include "ops/apply_resolve.h"

#include <stdlib.h>

#include "base/text.h"
#include "ops/steer.h"
#include "spool/worktrees.h"

#define PROMPT_START                                                                               \
	"Your changes conflict with others that were made to the project meanwhile. "              \
	"Those have now been merged into your working directory, and these files have conflicts:\n\n"
#define PROMPT_END                                                                                 \
	"\nThe paths are relative to %s. In each conflict, the lines after `<<<<<<< HEAD` are "    \
	"yours, and the lines after `=======` are the others'. A file with no markers is binary, " \
	"or one side deleted or renamed it. Edit the files so that they do what both sides "       \
	"meant, and remove every marker. Do not abort the merge. You need not stage or commit."

enum {
	FILES_NAMED = 200
};

/*
 * A conflict may have no markers. It counts as mended once the agent has completed a turn on it,
 * or once a person has staged the file.
 */
int apply_find_unresolved(struct apply_item *item)
{
	const struct outcome *outcome = &job_turn(&item->job, item->target.turn)->outcome;
	struct found_work *found = &item->found;
	bool agent_is_done = item->job.spec.agent && outcome->state == STATE_COMPLETED &&
			     text_equal(outcome->work.base, found->patch.base);

	if (git_find_unresolved(&found->tree, &found->patch, !agent_is_done, &item->files) < 0)
		return -1;
	item->unresolved = item->files.count > 0;
	return item->unresolved;
}

static int merge_in_worktree(struct apply_item *item, struct spool *spool,
			     const struct git_state *state)
{
	struct found_work *found = &item->found;
	const struct worktree *spec = &found->tree.spec;
	struct git_work now = { 0 };
	struct list conflicts = { 0 };
	job_id user = worktree_user(spool, spec);
	int status = -1;

	/* A --check may have taken long, so the worktree is looked at again before it is reset. */
	if (user)
		error_set("job " JOB_ID " is using its worktree; wait for that job", user);
	else if (!worktree_is_whole(spool, spec))
		error_set("its worktree is gone; resume the job to have it made again");
	else if (git_work_inspect(&found->tree, "Uncommitted work", &now) < 0)
		status = -1;
	else if (!now.commit || !text_equal(git_tree_of(&found->tree.files, now.commit),
					    git_tree_of(&found->tree.files, found->patch.commit)))
		error_set("its worktree has changed since; name the last job that ran there");
	else
		status = git_begin_resolving(
			&found->tree,
			&(struct git_patch){ .base = found->patch.base, .commit = now.commit },
			&item->earlier, state, &conflicts);
	for (size_t i = 0; i < conflicts.count; i++)
		list_add_once(&item->files, conflicts.items[i]);
	list_free(&conflicts);
	git_work_free(&now);
	return status;
}

static int start_turn(struct apply_item *item, struct caller *caller)
{
	struct buffer prompt = { 0 };
	struct steering steering = { .id = item->job.id, .text = &prompt, .resume = true };

	buffer_add_text(&prompt, PROMPT_START);
	for (size_t i = 0; i < item->files.count && i < FILES_NAMED; i++) {
		buffer_add_text(&prompt, "- ");
		phrase_quote(&prompt, VOICE_MARKDOWN, item->files.items[i]);
		buffer_add_char(&prompt, '\n');
	}
	if (item->files.count > FILES_NAMED)
		buffer_add_text(&prompt, "- more, which `git status` lists\n");
	buffer_printf(&prompt, PROMPT_END, item->job.spec.worktree.path);

	int status = steer_send(&steering, caller, &item->remarks);

	item->new_turn = status == 0 ? steering.turn : 0;
	buffer_free(&prompt);
	return status;
}

void apply_resolve(struct apply_item *item, struct caller *caller, const struct git_state *state)
{
	const char *path = item->job.spec.worktree.path;
	sigset_t before;

	git_defer_signals(&before);
	worktree_lock(&caller->spool, path);

	int status = item->unresolved ? 0 : merge_in_worktree(item, &caller->spool, state);

	worktree_unlock(&caller->spool, path);
	if (status == 0 && item->job.spec.agent)
		status = start_turn(item, caller);
	git_allow_signals(&before);
	item->resolvable = status == 0;
	if (status == 0)
		item->result = APPLY_RESOLVING;
	else
		list_printf(&item->remarks, "cannot resolve it: %s", error_message());
}
