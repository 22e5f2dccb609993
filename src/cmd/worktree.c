/* The process of a setup attempt. A keeper starts it, as part of the job. */
#include "keeper/worktree.h"
#include "cmd/table.h"
#include "ops/worktree_setup.h"

static int run(struct call *call)
{
	struct caller *caller = &call->caller;
	struct list environment = { 0 };

	if (!caller->inside.spec.worktree.path)
		return error_set(WORKTREE_SETUP_COMMAND
				 " is for errand's own use; see errand --help");
	caller_environment(&environment);

	int status = worktree_attempt_setup(&caller->spool, &caller->inside, &environment);

	list_free(&environment);
	return status;
}

const struct command worktree_setup_command = {
	.name = WORKTREE_SETUP_COMMAND,
	.synopsis = "",
	.summary = "Make the worktree of the job that this runs in",
	.no_recovery = true,
	.hidden = true,
	.run = run,
};
