/* The tools that only ask: wait, jobs, result and agents. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "ops/agent_resolve.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/invocation.h"
#include "spool/files.h"
#include "view/phrase.h"

enum {
	DESCRIPTION_LIMIT = 400
};

static int await_jobs(struct invocation *invocation)
{
	const char *timeout = tool_text(invocation->arguments, "timeout");
	msec lock_timeout = INVOCATION_WAIT;
	struct list jobs = { 0 };
	int status = 0;

	if (timeout && units_parse_duration(timeout, &lock_timeout) < 0)
		return error_wrap("timeout");
	tool_jobs(invocation->arguments, "ids", &jobs);

	struct target *targets = xcalloc(jobs.count, sizeof(*targets));
	struct wait wait = { .targets = targets,
			     .count = jobs.count,
			     .any = tool_flag(invocation->arguments, "any"),
			     .deadline = invocation->began_at +
					 clock_earlier(lock_timeout, INVOCATION_WAIT) };

	for (size_t i = 0; i < jobs.count && status == 0; i++)
		status = scope_find(&invocation->caller, jobs.items[i], PURPOSE_CONTROL,
				    &targets[i], NULL);
	if (status == 0)
		status = invocation_wait(invocation, &wait);
	free(targets);
	list_free(&jobs);
	return status;
}

static const struct parameter wait_parameters[] = {
	{ "ids", PARAMETER_JOBS, false, "The jobs' ids or names; by default all of yours." },
	{ "any", PARAMETER_FLAG, false, "Return with the first that ends." },
	{ "timeout", PARAMETER_NUMBER, false, "Seconds to wait, up to 20; 0 takes what is ready." },
	{ 0 },
};

const struct tool wait_tool = {
	.name = "wait",
	.description = "Collect the answers of your jobs, waiting up to 20 s for them. Jobs often "
		       "take minutes: if some still run, do other work or call this again.",
	.parameters = wait_parameters,
	.read_only = true,
	.run = await_jobs,
};

static int list_jobs(struct invocation *invocation)
{
	return invocation_report(invocation, (struct report){ 0 },
				 tool_flag(invocation->arguments, "all") ? EXTENT_ALL
									 : EXTENT_RECENT);
}

static const struct parameter jobs_parameters[] = {
	{ "all", PARAMETER_FLAG, false, "Every job of yours on record, not just the latest." },
	{ 0 },
};

const struct tool jobs_tool = {
	.name = "jobs",
	.description =
		"List your jobs with their state and progress, but not their answers. Use it "
		"to recall what you have started; to wait for one, use `wait`.",
	.parameters = jobs_parameters,
	.read_only = true,
	.run = list_jobs,
};

static int add_result(struct invocation *invocation, const struct job *job, size_t number)
{
	const struct turn *turn = job_turn(job, number);
	struct notice notice;

	if (!turn_settled(turn))
		return error_set("job " JOB_ID " is still %s; call wait for it", job->id,
				 state_names[turn->outcome.state]);
	if (files_load_notice(&invocation->caller.spool, job, number, &notice) < 0)
		return -1;

	int status = invocation_report(
		invocation,
		(struct report){ .notices = &notice, .notice_count = 1, .repeat = true },
		EXTENT_OPEN);

	notice_free(&notice);
	return status;
}

static int show_result(struct invocation *invocation)
{
	struct target target;
	struct job job;
	int status = scope_find(&invocation->caller, tool_text(invocation->arguments, "id"),
				PURPOSE_LOOK, &target, &job);

	if (status == 0)
		status = add_result(invocation, &job, target.turn);
	job_free(&job);
	return status;
}

static const struct parameter result_parameters[] = {
	{ "id", PARAMETER_JOB, true,
	  "The job's id or name; JOB.TURN, as in 3.1, for an earlier turn." },
	{ 0 },
};

const struct tool result_tool = {
	.name = "result",
	.description = "Read again the answer of a job that has ended.",
	.parameters = result_parameters,
	.read_only = true,
	.run = show_result,
};

static void add_agent(void *context, const struct definition *agent)
{
	struct buffer *out = context;
	const char *about = agent->error ? agent->error : agent->description;

	buffer_add_text(out, "- ");
	phrase_quote(out, VOICE_TOOLS, agent->name ? agent->name : agent->path);
	if (about) {
		char *clean = text_clean(about);
		size_t length = text_cut(clean, strlen(clean), DESCRIPTION_LIMIT);

		buffer_printf(out, "%s: %.*s%s", agent->error ? " cannot be used" : "", (int)length,
			      clean, clean[length] ? "..." : "");
		free(clean);
	}
	buffer_add_char(out, '\n');
}

static int list_agents(struct invocation *invocation)
{
	const char *asked = tool_text(invocation->arguments, "directory");
	const char *directory = bounds_directory(&invocation->caller, asked ? asked : ".");

	if (!directory)
		return -1;
	buffer_add_text(&invocation->text, "## Agents\n\n");
	agent_each(directory, add_agent, &invocation->text);
	return 0;
}

static const struct parameter agents_parameters[] = {
	{ "directory", PARAMETER_TEXT, false, "Those on offer in this directory of the project." },
	{ 0 },
};

const struct tool agents_tool = {
	.name = "agents",
	.description = "List the agents that `run` takes, and what each is for.",
	.parameters = agents_parameters,
	.read_only = true,
	.run = list_agents,
};
