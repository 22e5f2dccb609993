/* The tools that give an agent work: run and steer. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ops/steer.h"
#include "ops/submit.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/invocation.h"

/* An option's name as an argument of the tool: with _ for each -. */
static const char *argument_name(enum run_option_id id)
{
	static struct short_text names[RUN_OPTION_COUNT];

	names[id] = text_printf("%s", run_options[id].flag.name);
	for (char *dash; (dash = strchr(names[id].text, '-'));)
		*dash = '_';
	return names[id].text;
}

static enum parameter_type parameter_type(const struct run_option *option)
{
	switch (option->store) {
	case STORE_SWITCH:
		return PARAMETER_FLAG;
	case STORE_NUMBER:
		return PARAMETER_NUMBER;
	case STORE_ACCESS:
		return PARAMETER_ACCESS;
	case STORE_SCHEMA:
		return PARAMETER_OBJECT;
	case STORE_LIST:
		return PARAMETER_TEXTS;
	case STORE_COMMA_LIST:
		return option->flag.value == VALUE_JOB ? PARAMETER_JOBS : PARAMETER_TEXT;
	default:
		return option->flag.value == VALUE_JOB ? PARAMETER_JOB : PARAMETER_TEXT;
	}
}

static const struct parameter *run_parameters(void)
{
	static const struct parameter own[] = {
		{ "prompt", PARAMETER_TEXT, true,
		  "The whole task: goal, files, constraints, and what to report back." },
		INVOCATION_BACKGROUND,
	};
	static struct parameter all[RUN_OPTION_COUNT + COUNT_OF(own) + 1];
	struct parameter *next = all;

	for (enum run_option_id id = 0; id < RUN_OPTION_COUNT; id++) {
		if (run_options[id].tool_help)
			*next++ = (struct parameter){ argument_name(id),
						      parameter_type(&run_options[id]),
						      id == RUN_AGENT, run_options[id].tool_help };
		for (size_t i = 0; id == RUN_AGENT && i < COUNT_OF(own); i++)
			*next++ = own[i];
	}
	return all;
}

/* Some models fill in every argument, so false, "", [] and {} count as left out. */
static int read_argument(struct request *request, enum run_option_id id, json_object *value)
{
	const char *text = json_object_get_string(value);

	switch (json_object_get_type(value)) {
	case json_type_null:
		return 0;
	case json_type_boolean:
		return json_object_get_boolean(value) ? request_set(request, id, NULL) : 0;
	case json_type_object:
		return json_object_object_length(value) ? request_set(request, id, text) : 0;
	case json_type_array:
		for (size_t i = 0; i < json_object_array_length(value); i++)
			if (read_argument(request, id, json_object_array_get_idx(value, i)) < 0)
				return -1;
		return 0;
	default:
		return *text ? request_set(request, id, text) : 0;
	}
}

static int read_arguments(struct request *request, json_object *arguments)
{
	for (enum run_option_id id = 0; id < RUN_OPTION_COUNT; id++)
		if (run_options[id].tool_help &&
		    read_argument(request, id, json_get(arguments, argument_name(id))) < 0)
			return error_wrap("%s", argument_name(id));
	return 0;
}

static void announce(struct buffer *text, const struct submission *submission)
{
	const struct ids *ids = &submission->ids;

	buffer_printf(text, "%s job%s",
		      submission->known ? "That key already belongs to" : "Started",
		      ids->count > 1 ? "s" : "");
	for (size_t i = 0; i < ids->count; i++)
		buffer_printf(text, "%s " JOB_ID, i ? "," : "", ids->items[i]);
	buffer_add_text(text, ".\n");
}

static int submit(struct invocation *invocation, const struct request *request)
{
	struct submission submission = { .request = request,
					 .hold = !tool_flag(invocation->arguments, "background") };
	struct target *targets = NULL;
	int status = submit_run(&submission, &invocation->caller);

	if (status == 0) {
		announce(&invocation->text, &submission);
		invocation_add_notes(invocation, &submission.notes);
		invocation_set_ids(invocation, &submission.ids);
		targets = submit_targets(&submission, &invocation->caller);
		status = targets ? invocation_follow(invocation, targets, submission.ids.count,
						     !submission.known)
				 : -1;
	}
	free(targets);
	submit_free(&submission);
	return status;
}

static int run(struct invocation *invocation)
{
	struct buffer prompt = { 0 };
	struct request request = { .prompt = &prompt };
	int status = -1;

	buffer_add_text(&prompt, tool_text(invocation->arguments, "prompt"));
	if (read_arguments(&request, invocation->arguments) == 0 &&
	    bounds_admit(&invocation->caller, &request.spec) == 0 &&
	    bounds_check_in(&invocation->caller, request.in) == 0)
		status = submit(invocation, &request);
	request_free(&request);
	buffer_free(&prompt);
	return status;
}

const struct tool run_tool = {
	.name = "run",
	.description =
		"Hand a task to another coding agent. It sees your files but none of this "
		"conversation, and without `ask` it cannot ask questions, so make the prompt complete. "
		"Waits for the answer for as long as your client allows; after that the job goes on. "
		"Start independent or long tasks with `background`.",
	.make_parameters = run_parameters,
	.run = run,
};

static int send_message(struct invocation *invocation, const struct job *job,
			struct steering *steering)
{
	struct buffer text = { 0 };
	struct list notes = { 0 };

	if (job_cancelled(job))
		return error_set("job " JOB_ID " was cancelled; start another with run", job->id);
	buffer_add_text(&text, tool_text(invocation->arguments, "message"));
	steering->id = job->id;
	steering->text = &text;
	steering->resume = job_settled(job) && job->stop.reason == REASON_INTERRUPT;

	int status = steer_send(steering, &invocation->caller, &notes);

	invocation_add_notes(invocation, &notes);
	list_free(&notes);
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
	return owned ? invocation_follow(invocation,
					 &(struct target){ target.id, steering.turn, true }, 1,
					 true)
		     : 0;
}

static const struct parameter steer_parameters[] = {
	{ "id", PARAMETER_JOB, true, "The job's id or name." },
	{ "message", PARAMETER_TEXT, true, "A correction, or a follow-up task." },
	INVOCATION_BACKGROUND,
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
