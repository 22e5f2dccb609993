#include <stdlib.h>

#include "cli/printer.h"
#include "cli/terminals.h"
#include "cmd/table.h"

static int run(struct call *call)
{
	size_t count = call->operands.count;
	struct target *targets = xcalloc(count, sizeof(*targets));
	struct printer printer = { .call = call };
	struct wait wait = { .targets = targets,
			     .count = count,
			     .any = call_has(call, "any"),
			     .deadline = NEVER,
			     .interrupt = -1 };
	int status = 0;

	if (call_has(call, "timeout"))
		wait.deadline = clock_steady() + call_number(call, "timeout", 0);
	for (size_t i = 0; i < count && status == 0; i++)
		status = scope_find(&call->caller, call->operands.items[i], PURPOSE_CONTROL,
				    &targets[i], NULL);
	if (count == 0)
		terminals_say_left_out(call);
	if (status == 0)
		status = printer_wait(&printer, &wait);
	free(targets);
	return status;
}

static const struct flag flags[] = {
	{ "any", 0, VALUE_NONE, NULL, "only the first to settle" },
	{ "timeout", 0, VALUE_DURATION, "D", "give up after this long, leaving the jobs alone" },
	TERMINALS_FLAG,
	{ 0 },
};

const struct command wait_command = {
	.name = "wait",
	.synopsis = "[OPTION...] [ID...]",
	.summary = "Wait for jobs, or for all of yours, and print their results",
	.flags = flags,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.markdown = true,
	.run = run,
};
