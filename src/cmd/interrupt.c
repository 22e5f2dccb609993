#include "base/log.h"
#include "cmd/printer.h"
#include "cmd/table.h"
#include "ops/cancel.h"

static int run(struct call *call)
{
	bool resume = call_has(call, "resume"), goes_on;
	struct target target;

	if (scope_find(&call->session, call->operands.items[0], PURPOSE_CONTROL, &target, NULL) <
		    0 ||
	    cancel_interrupt(&call->session, target.id, resume, &goes_on) < 0)
		return -1;
	if (resume && !goes_on)
		log_say("no message was waiting, so job " JOB_ID
			" is cancelled; errand resume starts a new turn",
			target.id);
	return printer_job(call, target.id);
}

static const struct flag flags[] = {
	{ "resume", 0, VALUE_NONE, NULL, "go on with the message that waits" },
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
	.run = run,
};
