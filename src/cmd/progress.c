#include "spool/progress.h"

#include <string.h>

#include "cmd/table.h"

enum {
	TEXT_LIMIT = 1024
};

static int run(struct call *call)
{
	const struct job *job = &call->caller.inside;
	struct progress_report report = { .stage = call_text(call, "stage"),
					  .tool = call_text(call, "tool"),
					  .percent = call_number(call, "percent", UNKNOWN) };

	if (report.percent > 100)
		return error_set("--percent is over 100; give a number from 0 to 100");
	if ((report.stage && strlen(report.stage) > TEXT_LIMIT) ||
	    (report.tool && strlen(report.tool) > TEXT_LIMIT))
		return error_set("--stage and --tool are limited to %d bytes; shorten the text",
				 TEXT_LIMIT);
	if (job_state(job) != STATE_RUNNING)
		return error_set("this is not inside a running job; call errand progress from one");
	return progress_append_report(&call->caller.spool, job->id,
				      job_last_attempt(job, job_last_turn(job)), &report);
}

static const struct flag flags[] = {
	{ "stage", 0, VALUE_TEXT, "TEXT", "what it is doing now" },
	{ "percent", 0, VALUE_COUNT, "N", "how far it has got" },
	{ "tool", 0, VALUE_TEXT, "NAME", "counts as one call of this tool" },
	{ 0 },
};

const struct command progress_command = {
	.name = "progress",
	.synopsis = "[OPTION...]",
	.summary = "From inside a job, report that it is making progress",
	.flags = flags,
	.run = run,
};
