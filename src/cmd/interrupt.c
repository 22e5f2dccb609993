#include "base/log.h"
#include "cli/printer.h"
#include "cmd/table.h"
#include "ops/lookup.h"

static int run(struct call *call)
{
	bool resume = call_has(call, "resume"), goes_on;
	struct job job;

	if (lookup_present(&call->caller, call->operands.items[0], &job) < 0)
		return -1;

	job_id id = job.id;

	job_free(&job);
	if (cancel_interrupt(&call->caller, id, resume, &goes_on) < 0)
		return -1;
	if (resume && !goes_on)
		log_say("no message was waiting, so job " JOB_ID
			" is cancelled; errand resume starts a new turn",
			id);
	return printer_job(call, id);
}

static const struct flag flags[] = {
	{ "resume", 0, VALUE_NONE, NULL, "go on at once with the message from errand steer" },
	{ 0 },
};

const struct command interrupt_command = {
	.name = "interrupt",
	.synopsis = "[OPTION...] ID",
	.summary = "Stop a job's present attempt",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_JOB,
	.scoped = true,
	.way_out = true,
	.run = run,
};
