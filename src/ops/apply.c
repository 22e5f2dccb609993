#include "ops/apply.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "git/files.h"
#include "ops/apply_check.h"
#include "ops/apply_message.h"
#include "ops/apply_resolve.h"

static int check_job(const struct job *job, struct target target)
{
	if (!turn_settled(job_turn(job, target.turn)))
		return error_set("job " JOB_ID " is still %s; wait for it, and apply again",
				 job->id, state_names[job_state(job)]);
	return 0;
}

int apply_add(struct apply *apply, struct job *job, struct target target)
{
	int status = check_job(job, target);
	bool known = false;

	for (size_t i = 0; i < apply->count; i++)
		known |= apply->items[i].job.id == job->id &&
			 apply->items[i].target.turn == target.turn;
	if (status == 0 && !known)
		*APPEND(apply->items, apply->count) =
			(struct apply_item){ .job = *job, .target = target };
	else
		job_free(job);
	*job = (struct job){ 0 };
	return status;
}

static int check_permission(const struct apply *apply, const struct caller *caller)
{
	const struct job_spec *inside = &caller->inside.spec;

	if (inside->agent && inside->access == ACCESS_READ)
		return error_set("job " JOB_ID " may only read, and apply changes files; use diff",
				 caller->inside.id);
	return apply->check ? caller_check_may_execute(caller, "--check") : 0;
}

static bool is_same_directory(const char *one, const char *other)
{
	char *real_one = realpath(one, NULL), *real_other = realpath(other, NULL);
	bool same = real_one && text_equal(real_one, real_other);

	free(real_one);
	free(real_other);
	return same;
}

static int find_work(struct apply *apply, struct apply_item *item, struct caller *caller)
{
	const struct worktree *spec = &item->found.tree.spec;
	const struct list *submodules = &item->found.work.submodules.uncommitted;
	job_id id = item->job.id;

	if (worktree_find_work(&item->found, caller, &item->job, item->target) < 0)
		return -1;
	if (!is_same_directory(spec->git_dir, apply->checkout.location.common_dir))
		return error_set("job " JOB_ID " worked on another repository; apply it in %s", id,
				 spec->repository);
	if (is_same_directory(spec->path, apply->checkout.git.directory))
		return error_set("this is the worktree of job " JOB_ID " itself; apply it in %s",
				 id, spec->repository);
	if (submodules->count)
		return error_set(
			"job " JOB_ID
			" left uncommitted work in a submodule; commit it in %s/%s, and apply again",
			id, spec->path, submodules->items[0]);
	return 0;
}

static int open_checkout(struct apply *apply, struct caller *caller)
{
	struct list environment = { 0 };

	caller_environment(&environment);

	int status = git_checkout_open(&apply->checkout, ".", &environment, caller->umask);

	list_free(&environment);
	if (status < 0)
		return error_set("apply needs a git checkout (%s); run it in the one to be changed",
				 error_message());
	for (size_t i = 0; i < apply->count; i++)
		if (find_work(apply, &apply->items[i], caller) < 0)
			return -1;
	status = git_checkout_read(&apply->checkout, &apply->items[0].found.tree.spec,
				   apply->commit);
	apply->recovered = apply->checkout.recovered;
	return status;
}

static bool is_in_checkout(const struct apply_item *item)
{
	return item->result == APPLY_APPLIED || item->result == APPLY_ALREADY;
}

/* Whether applying this item makes its work the latest that was applied from its worktree. */
static bool supersedes(const struct apply_item *item)
{
	return item->result == APPLY_APPLIED ||
	       (item->result == APPLY_ALREADY && item->found.patch.made_at > item->earlier.made_at);
}

static void find_earlier(struct apply *apply, struct apply_item *item)
{
	git_read_applied(&item->found.tree, &item->earlier);
	for (const struct apply_item *other = apply->items; other < item; other++)
		if (supersedes(other) && text_equal(other->found.tree.name, item->found.tree.name))
			item->earlier = other->found.patch;
}

/* Merges the item into *tree. Returns 1 on a conflict, whose files it puts in the item. */
static int merge_into(struct git *git, struct apply_item *item, const char *head, const char **tree)
{
	struct git_merge merge;
	int status = git_merge_patch(git, head, *tree, &item->found.patch, &item->earlier, &merge);

	list_add_all(&item->files, &merge.conflicts);
	*tree = merge.tree;
	git_merge_free(&merge);
	return status < 0 ? -1 : item->files.count > 0;
}

/* Like merge_into(), but skips the merge if *tree is `before`, which is known to give `after`. */
static int merge_unless_same(struct git *git, struct apply_item *item, const char *head,
			     const char **tree, const char *before, const char *after)
{
	if (!text_equal(*tree, before))
		return merge_into(git, item, head, tree);
	*tree = after;
	return 0;
}

/* Merges the item, which next->files has, into next->head and next->index. 1 is a conflict. */
static int commit_item(struct apply *apply, struct apply_item *item, const struct git_state *state,
		       struct git_state *next)
{
	struct git *git = &apply->checkout.git;
	const char *committed = git_tree_of(git, state->head), *tree = committed;
	struct buffer message = { 0 };
	int status =
		tree ? merge_unless_same(git, item, state->head, &tree, state->files, next->files)
		     : -1;

	if (status == 0)
		status = merge_unless_same(git, item, state->head, &next->index, committed, tree);
	if (status > 0)
		list_add(
			&item->remarks,
			"its changes fit your files, but not what is committed or staged; commit your own changes first, or apply it uncommitted");
	if (status != 0 || text_equal(tree, committed))
		return status;
	apply_message(&message, item, apply->message);
	next->head = git_checkout_commit(&apply->checkout, tree, state->head, &message);
	item->found.patch.landed = next->head;
	buffer_free(&message);
	return next->head ? 0 : -1;
}

static int list_files(struct git *git, struct apply_item *item, const char *from, const char *to)
{
	struct git_changes changes;
	int status = git_compare(git, from, to, &changes);

	for (size_t i = 0; i < changes.count; i++) {
		list_add(&item->files, changes.items[i].path);
		if (changes.items[i].new_mode == GIT_MODE_SUBMODULE)
			list_printf(
				&item->remarks,
				"submodule %s is staged at a new commit; git submodule update checks that out",
				changes.items[i].path);
	}
	free(changes.items);
	return status;
}

/* Returns 1 on a conflict. */
static int merge_files(struct apply *apply, struct apply_item *item, struct git_state *next)
{
	struct git *git = &apply->checkout.git;
	int status = apply_find_unresolved(item);

	if (status == 0)
		status = merge_into(git, item, next->head, &next->files);
	item->resolvable = status > 0;
	if (status != 0)
		return status;
	if (git_files_in_the_way(git, &apply->checkout.snapshot, next->files, &item->files) < 0)
		return -1;
	if (item->files.count)
		list_add(
			&item->remarks,
			"it would overwrite files of yours that git does not track; move them aside");
	return item->files.count > 0;
}

/* Moves `state` on by one job, unless that conflicts. */
static int merge_item(struct apply *apply, struct apply_item *item, struct git_state *state)
{
	struct git_state next = *state;

	item->result = APPLY_UNCHANGED;
	if (!item->found.patch.commit)
		return 0;
	find_earlier(apply, item);

	int status = merge_files(apply, item, &next);

	if (status == 0 && apply->commit)
		status = commit_item(apply, item, state, &next);
	item->result = APPLY_CONFLICT;
	if (status != 0)
		return status < 0 ? -1 : 0;
	if (apply->commit)
		status = list_files(&apply->checkout.git, item, state->head, next.head);
	else
		status = list_files(&apply->checkout.git, item, state->files, next.files);
	item->result = item->files.count || !text_equal(state->files, next.files) ? APPLY_APPLIED
										  : APPLY_ALREADY;
	*state = next;
	return status;
}

/* Warns if the job started from another job's work (--in), and the checkout lacks that work. */
static void remark_on_base(struct apply *apply, struct apply_item *item,
			   const struct git_state *state)
{
	job_id from = item->job.spec.worktree.from;
	struct git_patch base = { .base = state->head, .commit = item->found.patch.base };
	struct git_merge merge;

	for (const struct apply_item *other = apply->items; other < item; other++)
		if (other->job.id == from && is_in_checkout(other))
			return;
	if (!from || !item->found.patch.commit)
		return;
	if (git_merge_patch(&apply->checkout.git, state->head, state->files, &base,
			    &(struct git_patch){ 0 }, &merge) == 0 &&
	    !text_equal(merge.tree, state->files))
		list_printf(&item->remarks,
			    "it started from the work of job " JOB_ID
			    ", which is no part of its changes; apply job " JOB_ID " for that",
			    from, from);
	git_merge_free(&merge);
}

static bool has_job(const struct apply *apply, job_id id)
{
	for (size_t i = 0; i < apply->count; i++)
		if (apply->items[i].job.id == id)
			return true;
	return false;
}

static void remark_on_job(const struct apply *apply, struct apply_item *item)
{
	const struct outcome *outcome = &job_turn(&item->job, item->target.turn)->outcome;

	if (item->result == APPLY_APPLIED && outcome->state != STATE_COMPLETED) {
		struct buffer ending = { 0 };

		phrase_outcome(&ending, outcome);
		list_printf(&item->remarks, "the job ended as %s, so its work may be unfinished",
			    ending.data);
		buffer_free(&ending);
	}
	if (item->found.later && !has_job(apply, item->found.later))
		list_printf(&item->remarks,
			    "job " JOB_ID
			    " has changed its worktree since; apply that job for those changes too",
			    item->found.later);
	if (item->found.work.irreplaceable ||
	    (item->result == APPLY_UNCHANGED && item->found.work.notes.count)) {
		char *notes = list_join(&item->found.work.notes, ", ");

		list_printf(&item->remarks, "its worktree holds more, which stays there: %s",
			    notes);
		free(notes);
	}
}

static int merge_all(struct apply *apply, struct git_state *state)
{
	for (size_t i = 0; i < apply->count; i++) {
		struct apply_item *item = &apply->items[i];
		struct git_state before = *state;

		if (merge_item(apply, item, state) < 0)
			return error_wrap("job " JOB_ID, item->job.id);
		if (item->result == APPLY_APPLIED || item->result == APPLY_CONFLICT)
			remark_on_base(apply, item, &before);
		remark_on_job(apply, item);
	}
	return 0;
}

static size_t count_results(const struct apply *apply, enum apply_result result)
{
	size_t count = 0;

	for (size_t i = 0; i < apply->count; i++)
		count += apply->items[i].result == result;
	return count;
}

static void mark_check_failed(struct apply *apply)
{
	for (size_t i = 0; i < apply->count; i++) {
		if (apply->items[i].result == APPLY_APPLIED)
			apply->items[i].result = APPLY_CHECK_FAILED;
		apply->items[i].found.patch.landed = NULL;
	}
}

/* No signal but KILL comes between the first change to the checkout and the last. */
static int change_checkout(struct apply *apply, const struct git_state *state)
{
	sigset_t before;
	int status = 0;

	git_defer_signals(&before);
	if (count_results(apply, APPLY_APPLIED))
		status = git_checkout_change(&apply->checkout, state);
	for (size_t i = 0; i < apply->count && status == 0; i++)
		if (supersedes(&apply->items[i]) &&
		    git_note_applied(&apply->items[i].found.tree, &apply->items[i].found.patch) < 0)
			log_error();
	git_allow_signals(&before);
	return status;
}

int apply_run(struct apply *apply, struct caller *caller)
{
	if (apply->count == 0)
		return 0;
	if (check_permission(apply, caller) < 0 || open_checkout(apply, caller) < 0)
		return -1;

	struct git_state state = apply->checkout.present;

	if (merge_all(apply, &state) < 0 || (apply->check && count_results(apply, APPLY_APPLIED) &&
					     apply_check(apply, caller, &state) < 0))
		return -1;
	if (apply->check_failure) {
		mark_check_failed(apply);
		return 1;
	}
	if (change_checkout(apply, &state) < 0)
		return -1;

	bool conflicts = count_results(apply, APPLY_CONFLICT) > 0;

	for (size_t i = 0; i < apply->count && apply->resolve; i++)
		if (apply->items[i].resolvable)
			apply_resolve(&apply->items[i], caller, &state);
	return conflicts;
}

void apply_free(struct apply *apply)
{
	for (size_t i = 0; i < apply->count; i++) {
		worktree_free_work(&apply->items[i].found);
		list_free(&apply->items[i].files);
		list_free(&apply->items[i].remarks);
		job_free(&apply->items[i].job);
	}
	if (apply->checkout.git.directory)
		git_checkout_close(&apply->checkout);
	buffer_free(&apply->check_output);
	free(apply->check_failure);
	free(apply->items);
}
