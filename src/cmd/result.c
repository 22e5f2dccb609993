#include "cli/printer.h"
#include "cmd/table.h"
#include "spool/files.h"

static int print(struct call *call, const struct job *job, size_t number)
{
	struct printer printer = { .call = call, .repeat = true, .terse = true };
	struct census census = { .session = &call->session };
	const struct turn *turn = job_turn(job, number);
	struct notice notice;

	if (!turn_settled(turn))
		return error_set("job " JOB_ID " is still %s; wait for it with errand wait " JOB_ID,
				 job->id, state_names[turn->outcome.state], job->id);
	if (files_load_notice(&call->session.spool, job, number, &notice) < 0)
		return -1;
	if (call->format == FORMAT_JSON)
		notice.remaining = census_count(&census);

	int status = printer_take(&printer, &notice, 1);

	census_free(&census);
	notice_free(&notice);
	return status < 0 ? -1 : job_exit_status(job, turn);
}

static int run(struct call *call)
{
	struct target target;
	struct job job;

	if (scope_find(&call->session, call->operands.items[0], PURPOSE_LOOK, &target, &job) < 0)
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
