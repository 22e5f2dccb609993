#include "ops/diff.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "git/trust.h"
#include "ops/worktree_work.h"
#include "os/signals.h"

/* In any checkout of the job's repository, paths are relative to the working directory. */
static void choose_directory(struct git_worktree *tree)
{
	struct git *git = &tree->repository;
	const char *top = git->directory;

	git->directory = ".";
	if (!text_equal(git_common_dir(git), tree->spec.git_dir))
		git->directory = top;
}

/* Leaves `arguments` empty if the job has changed nothing. */
static int prepare(struct diff *diff, struct found_work *found, struct list *arguments)
{
	static const char *const forms[] = { [DIFF_PATCH] = "--patch",
					     [DIFF_BINARY] = "--binary",
					     [DIFF_STAT] = "--stat",
					     [DIFF_NAMES] = "--name-only" };

	if (!found->patch.commit)
		return 0;
	diff->base = xstrdup(found->patch.base);
	diff->commit = xstrdup(found->patch.commit);
	choose_directory(&found->tree);
	list_split(arguments, "--no-ext-diff --no-textconv --no-relative --submodule=short", " ");
	list_add(arguments, forms[diff->form]);
	list_add(arguments, diff->base);
	list_add(arguments, diff->commit);
	list_add(arguments, "--");
	list_add_view(arguments, diff->paths);
	return git_trust_only(&found->tree.repository, &found->tree.spec);
}

static int gather(struct diff *diff, struct git *git, const struct list *arguments)
{
	struct list command = { 0 };

	list_split(&command, "diff --no-color", " ");
	list_add_all(&command, arguments);
	git->limit = DIFF_LIMIT;

	int status = git_run_list(git, NULL, &command);

	if (git->out.length > DIFF_LIMIT)
		status = error_set("the diff is over %s; ask for its stat, or for some paths",
				   units_size(DIFF_LIMIT).text);
	else if (status == 0)
		buffer_add(&diff->text, buffer_text(&git->out), git->out.length);
	list_free(&command);
	return status;
}

static int become_git(const struct git *git, const struct list *arguments)
{
	struct list argv = { 0 };

	list_split(&argv, "git -C", " ");
	list_add(&argv, git->directory);
	list_add(&argv, "diff");
	list_add_all(&argv, arguments);
	signals_reset();
	execvpe(argv.items[0], argv.items, git->environment.items);
	error_system("cannot run git");
	list_free(&argv);
	return -1;
}

static int run_diff(struct diff *diff, struct caller *caller, const struct job *job,
		    struct target target, bool show)
{
	struct found_work found;
	struct git *git = &found.tree.repository;
	struct list arguments = { 0 };
	int status = worktree_find_work(&found, caller, job, target);

	if (status == 0)
		status = prepare(diff, &found, &arguments);
	if (status == 0 && arguments.count)
		status = show ? become_git(git, &arguments) : gather(diff, git, &arguments);
	list_free(&arguments);
	worktree_free_work(&found);
	return status;
}

int diff_read(struct diff *diff, struct caller *caller, const struct job *job, struct target target)
{
	return run_diff(diff, caller, job, target, false);
}

int diff_show(struct diff *diff, struct caller *caller, const struct job *job, struct target target)
{
	return run_diff(diff, caller, job, target, true);
}

void diff_free(struct diff *diff)
{
	buffer_free(&diff->text);
	free(diff->base);
	free(diff->commit);
}
