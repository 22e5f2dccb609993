#include <unistd.h>

#include "base/log.h"
#include "cmd/table.h"
#include "ops/diff.h"

static int print_json(const struct diff *diff, const struct job *job, struct target target)
{
	json_object *object = json_new_object();

	json_set_id(object, "id", job->id);
	json_set_count(object, "turn", (int64_t)target.turn);
	json_set_text(object, "base", diff->base);
	json_set_text(object, "commit", diff->commit);
	json_set(object, "diff", json_new_bytes(buffer_text(&diff->text), diff->text.length));
	return stdout_json(object);
}

/* "diff 1 2" would look for a file named 2, and show nothing. */
static int check_paths(struct caller *caller, struct list_view paths)
{
	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.items[i];
		struct target target;

		if (access(path, F_OK) < 0 &&
		    (id_parse(path) || scope_find(caller, path, PURPOSE_LOOK, &target, NULL) == 0))
			return error_set("diff takes one job; if %s is a path, write ./%s", path,
					 path);
	}
	return 0;
}

static int run(struct call *call)
{
	struct diff diff = { .form = call_has(call, "stat")	   ? DIFF_STAT
				     : call_has(call, "name-only") ? DIFF_NAMES
				     : call_has(call, "binary")	   ? DIFF_BINARY
								   : DIFF_PATCH,
			     .paths = { call->operands.items + 1, call->operands.count - 1 } };
	struct target target;
	struct job job;
	int status;

	if (call_exclude(call, "stat", "name-only") < 0 ||
	    check_paths(&call->caller, diff.paths) < 0 ||
	    scope_find(&call->caller, call->operands.items[0], PURPOSE_LOOK, &target, &job) < 0)
		return -1;
	if (call->format == FORMAT_JSON) {
		status = diff_read(&diff, &call->caller, &job, target);
		if (status == 0)
			status = print_json(&diff, &job, target);
	} else if ((status = diff_show(&diff, &call->caller, &job, target)) == 0 &&
		   isatty(STDOUT_FILENO)) {
		log_say("job " JOB_ID " has changed no file", job.id);
	}
	diff_free(&diff);
	job_free(&job);
	return status;
}

static const struct flag flags[] = {
	{ "stat", 0, VALUE_NONE, NULL, "only how many lines changed in each file" },
	{ "name-only", 0, VALUE_NONE, NULL, "only the names of the files" },
	{ "binary", 0, VALUE_NONE, NULL, "with the contents of binary files, for git apply" },
	{ 0 },
};

const struct command diff_command = {
	.name = "diff",
	.synopsis = "[OPTION...] ID [-- PATH...]",
	.summary = "Show what a job has changed in its worktree",
	.flags = flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
