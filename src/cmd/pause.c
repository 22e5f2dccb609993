/* pause and unpause. */
#include "cmd/table.h"
#include "spool/limits.h"
#include "spool/runner_start.h"

static int run(struct call *call)
{
	struct spool *spool = &call->caller.spool;
	bool paused = call->command == &pause_command;
	int status = paused ? spool_check(spool) : runner_hold(spool);

	if (status == 0)
		status = limits_pause(spool, paused);
	runner_release(spool);
	if (status < 0 || call->format != FORMAT_JSON)
		return status;

	json_object *object = json_new_object();

	json_set_bool(object, "paused", paused);
	return stdout_json(object);
}

const struct command pause_command = {
	.name = "pause",
	.synopsis = "[OPTION...]",
	.summary = "Hold the queue; running jobs go on",
	.run = run,
};

const struct command unpause_command = {
	.name = "unpause",
	.synopsis = "[OPTION...]",
	.summary = "Let queued jobs start again",
	.run = run,
};
