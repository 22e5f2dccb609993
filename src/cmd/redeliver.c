#include "base/log.h"
#include "cli/printer.h"
#include "cmd/table.h"
#include "ops/owners.h"
#include "spool/load.h"

struct redelivery {
	struct call *call;
	size_t jobs;
};

static int redeliver(struct redelivery *redelivery, struct target target)
{
	int count = owners_redeliver(&redelivery->call->caller, target);

	redelivery->jobs += count > 0;
	return count <= 0 ? count : printer_job(redelivery->call, target.id);
}

static int redeliver_if_listed(void *context, struct job *job)
{
	struct redelivery *redelivery = context;
	const struct caller *caller = &redelivery->call->caller;

	if (!job_undelivered(job) || (!caller->all && !scope_owns(caller, job)))
		return 0;

	int status = redeliver(redelivery, (struct target){ .id = job->id });

	return status < 0 && status != OWNERS_NO_NOTIFY ? -1 : 0;
}

static int run(struct call *call)
{
	struct redelivery redelivery = { .call = call };
	int status = 0;

	if (call->operands.count == 0)
		status = load_each(&call->caller.spool, DIR_LIVE, DIR_UNREAD, redeliver_if_listed,
				   &redelivery);
	for (size_t i = 0; i < call->operands.count && status == 0; i++) {
		struct target target;

		status = scope_find(&call->caller, call->operands.items[i], PURPOSE_CONTROL,
				    &target, NULL);
		if (status == 0)
			status = redeliver(&redelivery, target);
	}
	if (status == 0 && redelivery.jobs == 0)
		log_say("there is no undelivered notice to push");
	return status;
}

const struct command redeliver_command = {
	.name = "redeliver",
	.synopsis = "[OPTION...] [ID...]",
	.summary = "Try again to push results to their --notify commands",
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
