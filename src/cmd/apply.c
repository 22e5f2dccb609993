#include <string.h>

#include "cmd/table.h"
#include "ops/apply.h"

#define BLANKS " \t\r\n"

static int check_not_blank(const struct call *call, const char *option)
{
	const char *text = call_text(call, option);

	if (text && !text[strspn(text, BLANKS)])
		return error_set("--%s is empty; give one, or leave it out", option);
	return 0;
}

static int add_jobs(struct apply *apply, struct call *call)
{
	for (size_t i = 0; i < call->operands.count; i++) {
		struct target target;
		struct job job;

		if (scope_find(&call->caller, call->operands.items[i], PURPOSE_CONTROL, &target,
			       &job) < 0 ||
		    apply_add(apply, &job, target) < 0)
			return -1;
	}
	return 0;
}

static int print(const struct apply *apply, enum format format)
{
	struct buffer out = { 0 };

	if (format != FORMAT_JSON)
		apply_report(&out, apply, VOICE_PLAIN);
	for (size_t i = 0; i < apply->count && format == FORMAT_JSON; i++)
		json_print_line(&out, apply_json(apply, &apply->items[i]));
	return stdout_finish(&out);
}

static int run(struct call *call)
{
	struct apply apply = { .commit = call_has(call, "commit") || call_has(call, "message"),
			       .resolve = call_has(call, "resolve"),
			       .message = call_text(call, "message"),
			       .check = call_text(call, "check"),
			       .echo_check = true };
	int status = -1;

	if (check_not_blank(call, "message") == 0 && check_not_blank(call, "check") == 0 &&
	    add_jobs(&apply, call) == 0)
		status = apply_run(&apply, &call->caller);
	if (status >= 0 && print(&apply, call->format) < 0)
		status = -1;
	apply_free(&apply);
	return status;
}

static const struct flag flags[] = {
	{ "commit", 0, VALUE_NONE, NULL, "make one commit of each job" },
	{ "message", 'm', VALUE_TEXT, "TEXT", "commit with this message" },
	{ "check", 0, VALUE_TEXT, "CMD", "first test the combined result in another worktree" },
	{ "resolve", 0, VALUE_NONE, NULL, "give a conflict to the job's agent, as a new turn" },
	{ 0 },
};

const struct command apply_command = {
	.name = "apply",
	.synopsis = "[OPTION...] ID...",
	.summary = "Bring the changes of jobs' worktrees into this checkout",
	.flags = flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
