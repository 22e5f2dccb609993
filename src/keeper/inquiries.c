#include "keeper/inquiries.h"

#include <stdlib.h>

#include "base/units.h"
#include "keeper/permission.h"

static int ask_owner(struct loop *loop, const struct inquiry *inquiry, enum access needs, msec now)
{
	struct buffer input = { 0 };

	if (inquiry->input)
		json_print(&input, inquiry->input);

	int status = question_ask(&loop->asking, loop->spool, loop->job.id,
				  (struct question){ .text = inquiry->text,
						     .tool = inquiry->tool,
						     .input = input.data,
						     .options = list_view(&inquiry->options),
						     .needs = needs },
				  now);

	if (status == 0)
		loop->inquiry = inquiry->number;
	buffer_free(&input);
	return status;
}

void inquiries_answer(struct loop *loop, msec now)
{
	struct protocol *protocol = loop->input.protocol;

	while (protocol->inquiries && !loop->asking.number) {
		struct arena arena = { 0 };
		struct ruling ruling = permission_judge(protocol->inquiries, &loop->launch,
							loop->spool, &loop->job, &arena);

		if (!loop->job.spec.ask || !ruling.may_ask || loop->sweep_at) {
			protocol_answer(protocol, &ruling.answer);
		} else if (ask_owner(loop, protocol->inquiries, ruling.needs, now) < 0) {
			ruling.answer.text =
				arena_printf(&arena, "nobody could be asked: %s", error_message());
			protocol_answer(protocol, &ruling.answer);
		}
		arena_free(&arena);
	}
}

/* The number keeps an answer from going to a later inquiry, once the agent has dropped its own. */
static bool agent_waits(const struct loop *loop)
{
	const struct inquiry *oldest = loop->input.protocol->inquiries;

	return oldest && oldest->number == loop->inquiry;
}

bool inquiries_close_overdue(struct loop *loop, msec now)
{
	if (!loop->asking.number)
		return false;
	if (loop->inquiry && !agent_waits(loop)) {
		loop->inquiry = 0;
		loop->asking.deadline = now;
	}
	if (now < loop->asking.deadline)
		return false;
	return question_close(&loop->asking, loop->spool, loop->job.id,
			      loop->inquiry ? QUESTION_EXPIRED : QUESTION_WITHDRAWN, now) == 0;
}

void inquiries_take_answer(struct loop *loop, const struct job *job)
{
	const struct question *question = question_take_closed(&loop->asking, job);

	/* A job that is being stopped gets no refusal, on which its model would only go on. */
	if (!question || !agent_waits(loop) || loop->told_to_stop)
		return;

	char *late =
		xasprintf("nobody answered within %s", units_duration(job->spec.ask_timeout).text);
	struct inquiry_answer answer = {
		.allowed = question->state == QUESTION_ALLOWED ||
			   (question->state == QUESTION_ANSWERED && !question->tool),
		.text = question->answer,
	};

	answer.explained = !answer.allowed && answer.text;
	if (!answer.allowed && !answer.text)
		answer.text =
			question->state == QUESTION_EXPIRED ? late : "the job's owner said no";
	protocol_answer(loop->input.protocol, &answer);
	free(late);
}
