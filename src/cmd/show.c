#include <unistd.h>

#include "caller/scope.h"
#include "cmd/table.h"
#include "ops/occupancy.h"
#include "view/json.h"
#include "view/record.h"

static int run(struct call *call)
{
	struct occupancy occupancy = { 0 };
	struct style style = style_of(STDOUT_FILENO);
	struct buffer out = { 0 };
	struct target target;
	struct job job;

	if (scope_find(&call->caller, call->operands.items[0], PURPOSE_LOOK, &target, &job) < 0)
		return -1;
	occupancy_explain(&occupancy, &call->caller.spool, &job);
	if (call->format == FORMAT_JSON)
		json_print_line(&out, view_json_job(&job, target.turn));
	else
		view_record(&out, &job, target.turn, &style);
	occupancy_free(&occupancy);
	job_free(&job);
	return stdout_finish(&out);
}

const struct command show_command = {
	.name = "show",
	.synopsis = "[OPTION...] ID",
	.summary = "Print everything that is on record about a job",
	.least = 1,
	.most = 1,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
