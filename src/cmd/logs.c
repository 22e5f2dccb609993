#include "cli/log_printer.h"
#include "cmd/table.h"

static int run(struct call *call)
{
	bool errors = call_has(call, "stderr");
	struct target target;

	if (scope_find(&call->caller, call->operands.items[0], PURPOSE_LOOK, &target, NULL) < 0)
		return -1;

	struct log_printer printer = {
		.follow = { .id = target.id,
			    .first_turn = target.pinned ? target.turn : 1,
			    .last_turn = target.turn,
			    .files = { [FILE_STDOUT] = !errors, [FILE_STDERR] = errors },
			    .checks = !call_has(call, "raw"),
			    .to_the_end = call_has(call, "follow"),
			    .interrupt = -1 },
		.raw = call_has(call, "raw")
	};

	return log_printer_run(&printer, call);
}

static const struct flag flags[] = {
	{ "follow", 'f', VALUE_NONE, NULL, "go on until it settles" },
	{ "stderr", 0, VALUE_NONE, NULL, "its stderr instead" },
	{ "raw", 0, VALUE_NONE, NULL, "an agent's events, and not a transcript" },
	{ 0 },
};

const struct command logs_command = {
	.name = "logs",
	.synopsis = "[OPTION...] ID",
	.summary = "Print a job's output, or an agent's transcript",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
