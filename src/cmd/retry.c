#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/printer.h"
#include "cli/revision.h"
#include "cli/run_wait.h"
#include "cmd/table.h"
#include "ops/retry.h"

static int print_job(struct call *call, job_id id)
{
	return call->format == FORMAT_JSON ? printer_job(call, id)
					   : stdout_text(text_printf(JOB_ID "\n", id).text);
}

/* A job that is refused does not keep the others from starting. */
static int start_all(struct call *call, const struct retry *retry)
{
	struct target *targets = xcalloc(retry->count, sizeof(*targets));
	bool waits = run_wait_wanted(call);
	int signals = waits ? run_wait_begin() : 0, status = signals < 0 ? -1 : 0;
	struct list notes = { 0 };
	size_t started = 0;

	for (size_t i = 0; i < retry->count && status == 0; i++) {
		struct steering *steering = &retry->turns[i];

		if (steer_send(steering, &call->caller, &notes) < 0) {
			log_error();
			continue;
		}
		targets[started++] = (struct target){ steering->id, steering->turn, true };
		if (!waits)
			status = print_job(call, steering->id);
	}
	log_each(&notes);
	list_free(&notes);
	if (status == 0 && waits && started)
		status = run_wait_finish(call, targets, started, true, signals);
	free(targets);
	return status == 0 && started < retry->count ? EXIT_REFUSED : status;
}

static int run(struct call *call)
{
	struct steering steering = { .resume = true, .hold = run_wait_wanted(call) };
	struct list models = { 0 };
	struct retry retry = { 0 };
	int status = revision_read(&steering, &models, call);

	if (status == 0)
		status = retry_plan(&retry, &steering, &call->caller, &call->operands);
	if (status == 0 && retry.count)
		status = start_all(call, &retry);
	else if (status == 0)
		log_say("none of those has failed, so nothing was started; cancel a queued or running job first, or give a completed one another turn with errand resume");
	retry_free(&retry);
	list_free(&models);
	return status;
}

const struct command retry_command = {
	.name = "retry",
	.synopsis = "[OPTION...] ID...",
	.summary = "Start again the jobs that did not complete, and those that needed them",
	.flags = revision_flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
