/* The tools that give an agent work: run and steer. */
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "ops/steer.h"
#include "ops/submit.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/invocation.h"

#define BACKGROUND                                                                                 \
	{                                                                                          \
		"background", PARAMETER_FLAG, false, "Return at once, not waiting for the answer." \
	}

static int wait_for_jobs(struct invocation *invocation, struct target target, bool fresh)
{
	struct wait wait = { .targets = &target, .count = 1, .fresh = fresh, .deadline = NEVER };

	if (!tool_flag(invocation->arguments, "background"))
		return invocation_wait(invocation, &wait);
	buffer_add_text(&invocation->text,
			"Go on with other work; call `wait` when you need the answer.\n");
	return 0;
}

static int read_spec(struct job_spec *spec, struct list *models, json_object *arguments)
{
	const char *access = tool_text(arguments, "access"), *model = tool_text(arguments, "model");
	const char *timeout = tool_text(arguments, "timeout");
	const char *cost = tool_text(arguments, "max_cost");

	spec->agent = tool_text(arguments, "agent");
	spec->directory = tool_text(arguments, "directory");
	spec->name = tool_text(arguments, "name");
	spec->key = tool_text(arguments, "key");
	spec->label = tool_text(arguments, "label");
	spec->intent = tool_text(arguments, "intent");
	if (model)
		list_split(models, model, ",");
	spec->models = list_view(models);
	if (timeout && units_parse_duration(timeout, &spec->timeout) < 0)
		return error_wrap("timeout");
	if (cost && units_parse_cost(cost, &spec->max_cost) < 0)
		return error_wrap("max_cost");
	return access ? access_parse(access, &spec->access) : 0;
}

static int read_schema(struct schema **schema, json_object *arguments)
{
	const char *text = tool_text(arguments, "schema");

	if (!text || json_object_object_length(json_get(arguments, "schema")) == 0)
		return 0;
	*schema = schema_parse(text, strlen(text));
	return *schema ? 0 : error_wrap("schema");
}

static int submit(struct invocation *invocation, const struct request *request)
{
	struct submission submission = { .request = request,
					 .hold = !tool_flag(invocation->arguments, "background") };
	int status = submit_run(&submission, &invocation->caller);
	struct target target = { status == 0 ? submission.ids.items[0] : 0, 1, true };

	ids_free(&submission.ids);
	if (status < 0)
		return -1;
	buffer_printf(&invocation->text,
		      submission.known ? "That key already belongs to job " JOB_ID ".\n"
				       : "Started job " JOB_ID ".\n",
		      target.id);
	if (submission.known && scope_find(&invocation->caller, text_printf(JOB_ID, target.id).text,
					   PURPOSE_LOOK, &target, NULL) < 0)
		return -1;
	return wait_for_jobs(invocation, target, !submission.known);
}

static int run(struct invocation *invocation)
{
	json_object *arguments = invocation->arguments;
	struct request request = REQUEST_DEFAULTS;
	struct buffer prompt = { 0 };
	struct schema *schema = NULL;
	struct list models = { 0 };
	int status = -1;

	buffer_add_text(&prompt, tool_text(arguments, "prompt"));
	tool_jobs(arguments, "after", &request.after);
	request.prompt = &prompt;
	request.worktree = tool_flag(arguments, "worktree");
	if (read_spec(&request.spec, &models, arguments) == 0 &&
	    read_schema(&schema, arguments) == 0 &&
	    bounds_admit(&invocation->caller, &request.spec) == 0) {
		request.schema = schema;
		status = submit(invocation, &request);
	}
	schema_free(schema);
	list_free(&models);
	list_free(&request.after);
	buffer_free(&prompt);
	return status;
}

static const struct parameter run_parameters[] = {
	{ "agent", PARAMETER_TEXT, true,
	  "A CLI such as claude, codex or gemini, or another name from `agents`." },
	{ "prompt", PARAMETER_TEXT, true,
	  "The whole task: goal, files, constraints, and what to report back." },
	BACKGROUND,
	{ "access", PARAMETER_ACCESS, false,
	  "read: read and search, for research and review. edit (the usual default and limit): "
	  "also edit files. full: also run any command." },
	{ "label", PARAMETER_TEXT, false, "A title of a few words." },
	{ "intent", PARAMETER_TEXT, false, "Why you want it; handed back with the answer." },
	{ "name", PARAMETER_TEXT, false, "A word to use in place of its id." },
	{ "key", PARAMETER_TEXT, false, "The same key gives the same job again, not a new one." },
	{ "model", PARAMETER_TEXT, false,
	  "A model of that CLI's, then any fallbacks, with commas." },
	{ "directory", PARAMETER_TEXT, false, "A directory of this project to work in." },
	{ "worktree", PARAMETER_FLAG, false,
	  "Work in a new git worktree and branch, so that edits cannot collide." },
	{ "after", PARAMETER_JOBS, false, "Start only once these jobs have completed." },
	{ "schema", PARAMETER_OBJECT, false, "A JSON Schema that the answer must fit." },
	{ "timeout", PARAMETER_NUMBER, false, "Fail the job if it runs this many seconds." },
	{ "max_cost", PARAMETER_NUMBER, false,
	  "Fail the job if it spends more dollars than this." },
	{ 0 },
};

const struct tool run_tool = {
	.name = "run",
	.description =
		"Hand a task to another coding agent. It sees your files but none of this "
		"conversation, and cannot ask questions, so make the prompt complete. Returns the "
		"answer if it comes within 20 s; otherwise the job goes on, and `wait` collects it. "
		"Start independent tasks together with `background`.",
	.parameters = run_parameters,
	.run = run,
};

static int send_message(struct invocation *invocation, const struct job *job,
			struct steering *steering)
{
	struct buffer text = { 0 };

	if (job_cancelled(job))
		return error_set("job " JOB_ID " was cancelled; start another with run", job->id);
	buffer_add_text(&text, tool_text(invocation->arguments, "message"));
	steering->id = job->id;
	steering->text = &text;
	steering->resume = job_settled(job) && job->stop.reason == REASON_INTERRUPT;

	int status = steer_send(steering, &invocation->caller);

	steering->text = NULL;
	buffer_free(&text);
	return status;
}

static int steer(struct invocation *invocation)
{
	struct caller *caller = &invocation->caller;
	struct steering steering = { .hold = !tool_flag(invocation->arguments, "background") };
	struct target target;
	struct job job;

	if (scope_find(caller, tool_text(invocation->arguments, "id"), PURPOSE_STEER, &target,
		       &job) < 0)
		return -1;

	bool owned = scope_owns(caller, &job);
	bool sent = bounds_check_job(caller, &job) == 0 &&
		    send_message(invocation, &job, &steering) == 0;

	job_free(&job);
	if (!sent)
		return -1;
	if (!steering.new_turn) {
		buffer_printf(&invocation->text,
			      "Job " JOB_ID " will take the message before it answers. To have it "
			      "taken now, call `interrupt` with `resume`.\n",
			      target.id);
		return 0;
	}
	buffer_printf(&invocation->text, "Started turn %zu of job " JOB_ID ".\n", steering.turn,
		      target.id);

	/* A teammate's answer goes to the lead. */
	return owned ? wait_for_jobs(invocation, (struct target){ target.id, steering.turn, true },
				     true)
		     : 0;
}

static const struct parameter steer_parameters[] = {
	{ "id", PARAMETER_JOB, true, "The job's id or name." },
	{ "message", PARAMETER_TEXT, true, "A correction, or a follow-up task." },
	BACKGROUND,
	{ 0 },
};

const struct tool steer_tool = {
	.name = "steer",
	.description =
		"Send a job a message. One that is running takes it before it answers. One that has "
		"ended starts a new turn, remembering its earlier work, and this then waits as `run` "
		"does: prefer that to a new job for a follow-up.",
	.parameters = steer_parameters,
	.run = steer,
};
