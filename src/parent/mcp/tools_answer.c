/* The tool that replies to a job's question: answer. */
#include <string.h>

#include "ops/answer.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/invocation.h"

static void announce(struct buffer *text, const struct job *job, const struct answering *answering)
{
	buffer_printf(text, "Question %s is %s%s. Job " JOB_ID " goes on.\n",
		      notice_id_text(job, answering->id).text,
		      question_state_names[answering->state],
		      answering->implied ? ", with your text as the reason" : "", job->id);
}

static int send_answer(struct invocation *invocation, const struct job *job)
{
	struct caller *caller = &invocation->caller;
	struct answering answering = { .question = tool_text(invocation->arguments, "id"),
				       .text = tool_text(invocation->arguments, "answer"),
				       .ceiling = bounds_ceiling(caller) };

	/* Any text reaches the agent as a message would, so it is held to the bounds of `steer`. */
	if (strcmp(answering.text, "deny") != 0 && bounds_check_job(caller, job) < 0)
		return error_wrap("the only answer that you can give here is deny, with no reason");
	if (answer_send(&answering, caller) < 0)
		return -1;
	announce(&invocation->text, job, &answering);
	return 0;
}

static int answer(struct invocation *invocation)
{
	struct target target;
	struct job job;

	if (invocation_find_asker(invocation, PURPOSE_CONTROL, &target, &job) < 0)
		return -1;

	int status = send_answer(invocation, &job);
	bool owned = scope_owns(&invocation->caller, &job);

	job_free(&job);
	target.pinned = true;
	return status == 0 && owned ? invocation_follow(invocation, &target, 1, true) : status;
}

static const struct parameter answer_parameters[] = {
	{ "id", PARAMETER_JOB, true, "The question's id, such as 3.q1." },
	{ "answer", PARAMETER_TEXT, true,
	  "To a request for permission: allow, or deny and then a reason, which the agent reads. "
	  "To any other question: your answer, or the number of an option." },
	INVOCATION_BACKGROUND,
	{ 0 },
};

const struct tool answer_tool = {
	.name = "answer",
	.description =
		"Answer a question from a job that was run with `ask`, and then wait for the job as "
		"`run` does. Allow only what your user would let you do yourself; if in doubt, ask "
		"your user first.",
	.parameters = answer_parameters,
	.run = answer,
};
