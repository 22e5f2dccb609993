#include "ops/worktree.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "caller/scope.h"
#include "git/repository.h"
#include "git/snapshot.h"
#include "git/trust.h"
#include "ops/worktree_setup.h"
#include "spool/record.h"
#include "spool/worktrees.h"
#include "view/phrase.h"

enum {
	BRANCH_NAME_LIMIT = 48
};

static const char *keep(struct worktree_plan *plan, const char *text)
{
	return arena_strdup(&plan->prepared->arena, text);
}

/* Takes from another worktree the repository, and what may run there. */
static void inherit(struct worktree_plan *plan, const struct worktree *other)
{
	plan->model.repository = keep(plan, other->repository);
	plan->model.git_dir = keep(plan, other->git_dir);
	plan->model.trusted = git_copy_trusted(other->trusted, &plan->prepared->arena);
}

/*
 * A job that may run nothing unconfined could have made a repository below its directory, with
 * hooks and filters of its own.
 */
static bool may_be_forged(const struct caller *caller, const char *top)
{
	const char *below =
		caller->inside.id ? text_after(top, caller->inside.spec.directory) : NULL;

	return below && *below == '/' && caller_check_may_execute(caller, "a hook") < 0;
}

/* Leaves `git` pinned to the checkout that holds its directory. */
static int find_repository(struct worktree_plan *plan, struct git *git)
{
	struct worktree *model = &plan->model, outer;
	struct git_location location;

	if (git_locate(git, &location) < 0)
		return error_set("--worktree needs a git checkout (%s); run it from one",
				 error_message());
	plan->prefix = keep(plan, location.prefix);
	if (worktree_read_info(&plan->caller->spool, git->directory, &outer, &git->arena) == 0) {
		inherit(plan, &outer);
		git_pin(git, arena_printf(&git->arena, "%s/worktrees%s", outer.git_dir,
					  strrchr(outer.path, '/')));
		return 0;
	}
	model->repository = keep(plan, git->directory);
	model->git_dir = keep(plan, location.common_dir);
	return may_be_forged(plan->caller, git->directory)
		       ? 0
		       : git_trust_record(git, model, &plan->prepared->arena);
}

static int commit_uncommitted(struct worktree_plan *plan, struct git *git)
{
	struct git_snapshot snapshot = { .message = "Uncommitted work in the checkout" };
	int status = git_snapshot(git, &snapshot);

	plan->model.dirty = !text_equal(snapshot.commit, snapshot.head);
	plan->model.base = keep(plan, snapshot.commit);
	git_snapshot_free(&snapshot);
	return status < 0 ? error_wrap("--dirty") : 0;
}

static int find_base(struct worktree_plan *plan, const struct request *request, struct git *git)
{
	plan->model.base = keep(plan, git_commit_of(git, request->base ? request->base : "HEAD"));
	if (!plan->model.base && request->base)
		return error_set("--base '%s' is no commit in %s; name a branch, a tag or a commit",
				 request->base, git->directory);
	if (!plan->model.base)
		return error_set("--worktree needs a commit to start from; make one in %s",
				 git->directory);
	if (request->base)
		return 0;
	if (git_trust_only(git, &plan->model) < 0)
		return -1;
	if (request->dirty)
		return commit_uncommitted(plan, git);
	plan->left_behind = git_count_uncommitted(git);
	return 0;
}

/* git cannot have a branch errand/x beside a branch errand. */
static void choose_branch_prefix(struct worktree_plan *plan, struct git *git)
{
	const char *name = plan->prepared->draft.spec.name;
	struct buffer prefix = { 0 };

	buffer_add_text(&prefix, git_commit_of(git, "refs/heads/errand") ? "errand-" : "errand/");
	for (size_t i = 0; name && name[i] && i < BRANCH_NAME_LIMIT; i++)
		buffer_add_char(
			&prefix,
			(char)(isalnum((unsigned char)name[i]) || name[i] == '_' ? name[i] : '-'));
	if (name)
		buffer_add_char(&prefix, '-');
	plan->branch_prefix = keep(plan, prefix.data);
	buffer_free(&prefix);
}

/* `from` is the job of --in, or NULL. */
static int plan_new(struct worktree_plan *plan, const struct request *request,
		    const struct job *from)
{
	const struct job_spec *spec = from ? &from->spec : &plan->prepared->draft.spec;
	const struct worktree *other = &spec->worktree;
	const char *setup = request->setup ? request->setup : plan->caller->settings.worktree.setup;
	struct git git;

	git_open(&git, other->path ? other->repository : spec->directory,
		 &plan->prepared->environment, plan->caller->umask);

	int status = find_repository(plan, &git);

	if (status == 0 && other->path) {
		const char *within = spec->directory + strlen(other->path);

		plan->prefix =
			*within ? arena_printf(&plan->prepared->arena, "%s/", within + 1) : "";
		if (other->git_dir)
			inherit(plan, other);
	}
	if (status == 0 && !from)
		status = find_base(plan, request, &git);
	if (status == 0)
		choose_branch_prefix(plan, &git);
	plan->model.setup = setup && *setup ? setup : NULL;
	git_close(&git);
	return status;
}

static void plan_shared(struct worktree_plan *plan, const struct job_spec *earlier)
{
	struct worktree *tree = &plan->shared;

	plan->shared_directory = keep(plan, earlier->directory);
	*tree = earlier->worktree;
	tree->path = keep(plan, tree->path);
	tree->branch = keep(plan, tree->branch);
	tree->base = keep(plan, tree->base);
	tree->repository = keep(plan, tree->repository);
	tree->git_dir = keep(plan, tree->git_dir);
	tree->setup = keep(plan, tree->setup);
	tree->trusted = git_copy_trusted(tree->trusted, &plan->prepared->arena);
}

static int plan_in(struct worktree_plan *plan, const struct request *request, bool is_new)
{
	struct target target;
	struct job earlier;
	int status = 0;

	if (scope_find(plan->caller, request->in, PURPOSE_CONTROL, &target, &earlier) < 0)
		return error_wrap("--in");
	plan_shared(plan, &earlier.spec);
	if (is_new) {
		plan->model.from = target.id;
		plan->model.from_turn = target.pinned ? (int64_t)target.turn : 0;
		status = plan_new(plan, request, &earlier);
	}
	job_free(&earlier);
	return status;
}

static int check_options(const struct request *request, const struct caller *caller)
{
	if (request->base && request->dirty)
		return error_set("--base and --dirty each say where the worktree starts; give one");
	if (request->in && (request->base || request->dirty))
		return error_set("--in and --%s each say where the worktree starts; give one",
				 request->base ? "base" : "dirty");
	if (request->in && request->spec.directory)
		return error_set("--in and -C each say where the job runs; give one");
	return request->setup && *request->setup ? caller_check_may_execute(caller, "--setup") : 0;
}

/* The first definition with "isolation: worktree", or NULL. */
static const struct definition *find_isolated(const struct worktree_plan *plan)
{
	for (size_t i = 0; i < plan->prepared_count; i++)
		if (plan->prepared[i].resolved.worktree)
			return plan->prepared[i].resolved.definition;
	return NULL;
}

int worktree_plan(struct worktree_plan *plan, struct prepared_request *prepared,
		  size_t prepared_count, const struct request *request, struct caller *caller)
{
	*plan = (struct worktree_plan){ .caller = caller,
					.prepared = prepared,
					.prepared_count = prepared_count,
					.for_all = request_wants_worktree(request) };

	const struct definition *isolated = plan->for_all ? NULL : find_isolated(plan);
	bool is_new = plan->for_all || isolated;

	if (!is_new && !request->in)
		return 0;
	if (check_options(request, caller) < 0)
		return -1;
	if ((request->in ? plan_in(plan, request, is_new) : plan_new(plan, request, NULL)) < 0)
		return isolated ? error_wrap("%s has isolation: worktree", isolated->path) : -1;

	/* --base may name the commit in which errand recorded a confined job's work. */
	if (plan->model.setup && (plan->model.dirty || plan->model.from || request->base) &&
	    caller_check_may_execute(caller, "--setup") < 0)
		return error_set(
			"[worktree] setup would run unconfined on files that you or your jobs can write; start from HEAD instead");
	return 0;
}

static int open_tree(struct worktree_plan *plan, struct git_worktree *tree, size_t index)
{
	return git_worktree_open(tree, &plan->trees[index], &plan->prepared->environment,
				 plan->caller->umask);
}

static void discard(struct worktree_plan *plan)
{
	struct git_worktree tree;
	char *cause = xstrdup(error_message());

	if (open_tree(plan, &tree, 0) == 0 &&
	    worktree_remove(&plan->caller->spool, &tree, NULL) == 0)
		git_worktree_forget(&tree, 0);
	git_worktree_close(&tree);
	error_set("%s", cause);
	free(cause);
}

static int make_now(struct worktree_plan *plan)
{
	struct job_spec spec = plan->prepared->draft.spec;
	struct git_worktree tree;
	sigset_t before;

	worktree_place(plan, 0, &spec);
	worktree_reserve(&plan->caller->spool, spec.worktree.path);
	git_defer_signals(&before);

	int status = open_tree(plan, &tree, 0);

	tree.repository.interruptible = tree.files.interruptible = true;
	if (status == 0)
		status = worktree_make(&plan->caller->spool, &tree, spec.directory);
	git_worktree_close(&tree);
	if (status == 0 && git_signal_waits())
		status = error_set("it was interrupted");
	if (status < 0) {
		discard(plan);
		worktree_unreserve(&plan->caller->spool, spec.worktree.path);
	}
	git_allow_signals(&before);
	plan->made = status == 0;
	return status < 0 ? error_wrap("cannot make a worktree") : 0;
}

int worktree_assign(struct worktree_plan *plan, size_t count, bool batch)
{
	if (!plan->branch_prefix)
		return 0;
	for (size_t i = 0; i < count; i++) {
		struct worktree *tree = APPEND(plan->trees, plan->count);

		*tree = plan->model;
		tree->path = worktree_new_path(&plan->caller->spool, &plan->prepared->arena);
		tree->branch = arena_printf(&plan->prepared->arena, "%s%s", plan->branch_prefix,
					    strrchr(tree->path, '/') + 1);
	}
	return count == 1 && !batch && !plan->model.setup && !plan->model.from ? make_now(plan) : 0;
}

void worktree_place(const struct worktree_plan *plan, size_t index, struct job_spec *spec)
{
	if (plan->shared_directory) {
		spec->directory = plan->shared_directory;
		spec->worktree = plan->shared;
	}
	if (index >= plan->count ||
	    !(plan->for_all || plan->prepared[index % plan->prepared_count].resolved.worktree))
		return;
	if (!spec->submitted_in)
		spec->submitted_in = spec->directory;
	spec->worktree = plan->trees[index];
	spec->directory = spec->worktree.path;
	if (*plan->prefix)
		spec->directory =
			arena_printf(&plan->prepared->arena, "%s/%.*s", spec->worktree.path,
				     (int)strlen(plan->prefix) - 1, plan->prefix);
}

/* Whether a job got that worktree. With --key, the id may be an earlier job's, with another one. */
static bool is_taken(struct worktree_plan *plan, const struct ids *ids, size_t index)
{
	struct job job;

	if (index >= ids->count)
		return false;
	if (!plan->prepared->draft.spec.key ||
	    record_load(&job, &plan->caller->spool, ids->items[index], RECORD_PEEK) < 0)
		return true;

	bool taken = text_equal(job.spec.worktree.path, plan->trees[index].path);

	job_free(&job);
	return taken;
}

/* Until a worktree is made, nothing else keeps git gc from pruning the commit of --dirty. */
static void keep_bases(struct worktree_plan *plan, const struct ids *ids)
{
	struct list paths = { 0 };
	struct git git;

	for (size_t i = 0; i < plan->count; i++)
		if (is_taken(plan, ids, i))
			list_add(&paths, plan->trees[i].path);
	git_open(&git, plan->model.repository, &plan->prepared->environment, plan->caller->umask);
	if (git_worktree_keep_base(&git, &paths, plan->model.base) < 0)
		log_error();
	git_close(&git);
	list_free(&paths);
}

void worktree_plan_end(struct worktree_plan *plan, const struct ids *ids, struct list *notes)
{
	bool taken = plan->count && is_taken(plan, ids, 0);

	if (plan->made && !taken)
		discard(plan);
	if (plan->made)
		worktree_unreserve(&plan->caller->spool, plan->trees[0].path);
	if (plan->model.dirty && ids->count)
		keep_bases(plan, ids);
	if (taken && plan->left_behind > 0)
		list_printf(
			notes,
			"the worktree starts from HEAD, without your uncommitted changes to %" PRId64
			" file%s; --dirty takes them along",
			plan->left_behind, PLURAL(plan->left_behind));
	free(plan->trees);
}
