#include "cli/printer.h"
#include "cmd/table.h"
#include "spool/files.h"

static int print(struct call *call, const struct job *job, size_t number)
{
	struct printer printer = { .call = call, .repeat = true, .terse = true };
	struct remaining remaining = { .caller = &call->caller };
	const struct turn *turn = job_turn(job, number);
	struct notice notice;

	if (!turn_settled(turn))
		return error_set("job " JOB_ID " is still %s; wait for it with errand wait " JOB_ID,
				 job->id, state_names[turn->outcome.state], job->id);
	if (files_load_notice(&call->caller.spool, job, number, &notice) < 0)
		return -1;
	if (call->format == FORMAT_JSON)
		notice.remaining = remaining_count(&remaining);

	int status = printer_take(&printer, &notice, 1);

	remaining_free(&remaining);
	notice_free(&notice);
	return status < 0 ? -1 : job_exit_status(job, turn);
}

static int run(struct call *call)
{
	struct target target;
	struct job job;

	if (scope_find(&call->caller, call->operands.items[0], PURPOSE_LOOK, &target, &job) < 0)
		return -1;

	int status = print(call, &job, target.turn);

	job_free(&job);
	return status;
}

const struct command result_command = {
	.name = "result",
	.synopsis = "[OPTION...] ID",
	.summary = "Print a settled job's result, leaving its notice as it is",
	.least = 1,
	.most = 1,
	.operand = VALUE_JOB,
	.scoped = true,
	.markdown = true,
	.run = run,
};
