#include "ops/answer.h"

#include <string.h>

#include "base/log.h"
#include "cli/printer.h"
#include "cli/stdin.h"
#include "cmd/table.h"

static int run(struct call *call)
{
	struct buffer text = { 0 };
	struct answering answering = { .question = call->operands.items[0] };
	int status = stdin_message(&text, list_view(&call->operands), 1);

	answering.text = buffer_text(&text);
	if (status == 0 && strlen(answering.text) < text.length)
		status = error_set("the answer has NUL bytes in it; save it as UTF-8");
	if (status == 0)
		status = answer_send(&answering, &call->caller);
	buffer_free(&text);
	if (status < 0)
		return -1;
	if (answering.implied)
		log_say("the request was denied, with your text as the reason");
	return printer_job(call, answering.id.record);
}

const struct command answer_command = {
	.name = "answer",
	.synopsis = "[OPTION...] ID allow|deny|TEXT [-]",
	.summary = "Answer a question from a job that was run with --ask",
	.least = 2,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
