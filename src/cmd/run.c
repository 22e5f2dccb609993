#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/printer.h"
#include "cli/run_hints.h"
#include "cli/run_wait.h"
#include "cli/stdin.h"
#include "cmd/table.h"
#include "ops/each.h"
#include "ops/submit.h"

/* A request, and the input that it points to. */
struct submission_input {
	struct request request;
	struct buffer prompt;
	struct list lines;
};

static int read_schema(struct request *request, const char *path)
{
	struct buffer text = { 0 };
	int status = file_read(AT_FDCWD, path, &text, SCHEMA_SIZE_LIMIT);

	if (status == 0 && strlen(buffer_text(&text)) < text.length)
		status = error_set("%s has NUL bytes in it; save it as UTF-8", path);
	if (status == 0 && request_set(request, RUN_SCHEMA, buffer_text(&text)) < 0)
		status = error_wrap("%s", path);
	buffer_free(&text);
	return status;
}

static int read_options(struct request *request, const struct call *call)
{
	for (const struct given *given = call->given; given < call->given + call->given_count;
	     given++) {
		enum run_option_id id = run_option_of(given->flag);

		if (id == RUN_SCHEMA && read_schema(request, given->text) < 0)
			return -1;
		if (id == RUN_SCHEMA || id == RUN_OPTION_COUNT)
			continue;

		/* After "-a claude, codex", the second name would become part of the prompt. */
		if (id == RUN_AGENT && *given->text && given->text[strlen(given->text) - 1] == ',')
			return error_set(
				"-a %s ends in a comma; write the names with no space between",
				given->text);

		/* Of several uses of -a, the last counts. */
		if (id == RUN_AGENT)
			list_free(&request->lists[id]);
		if (request_set(request, id, given->text) < 0)
			return error_wrap("--%s", given->flag->name);
	}
	return 0;
}

static int read_work(struct submission_input *input, const struct call *call)
{
	struct request *request = &input->request;
	struct list_view words = list_view(&call->operands);

	if (request->agents.count && request->command_input && words.count)
		return call_misuse(call,
				   "an agent's prompt was given twice, by -p and as an argument");
	if (!request->agents.count)
		request->spec.argv = words;
	if (request->command_input)
		words = (struct list_view){ (char *const *)&request->command_input, 1 };
	else if (!request->agents.count)
		return 0;
	if (request->each && words.count && strcmp(words.items[words.count - 1], "-") == 0)
		return error_set("--each and - would both read stdin; give the prompt as text");
	request->prompt = &input->prompt;
	return stdin_message(&input->prompt, words, 0);
}

static int read_lines(struct submission_input *input, const struct call *call)
{
	const struct request *request = &input->request;
	struct buffer text = { 0 };

	if (!request->each)
		return request->null_separated ? call_misuse(call, "-0 goes with --each") : 0;

	int status = stdin_read(&text, EACH_INPUT_LIMIT, "the input of --each");

	if (status == 0)
		status = each_split(&text, request->null_separated, &input->lines);
	if (status == 0 && input->lines.count == 0)
		log_say("the input has no lines, so no job was queued");
	buffer_free(&text);
	return status;
}

static int print_ids(struct call *call, const struct ids *ids)
{
	struct buffer out = { 0 };
	int status = 0;

	for (size_t i = 0; i < ids->count && status == 0; i++) {
		if (call->format == FORMAT_JSON)
			status = printer_job(call, ids->items[i]);
		else
			buffer_printf(&out, JOB_ID "\n", ids->items[i]);
	}
	if (status == 0 && stdout_finish(&out) == 0)
		return 0;
	return error_wrap("job " JOB_ID " is queued, but its id was not printed", ids->items[0]);
}

static int wait_for_jobs(struct call *call, const struct submission *submission, int signals)
{
	struct target *targets = submit_targets(submission, &call->caller);
	int status = targets ? run_wait_finish(call, targets, submission->ids.count,
					       !submission->known, signals)
			     : -1;

	free(targets);
	return status;
}

static int submit(const struct submission_input *input, struct call *call)
{
	const struct request *request = &input->request;
	struct submission submission = { .request = request,
					 .lines = request->each ? &input->lines : NULL,
					 .hold = run_wait_wanted(call) };
	int signals = submission.hold ? run_wait_begin() : 0;
	int status = signals < 0 ? -1 : submit_run(&submission, &call->caller);

	if (status == 0) {
		log_each(&submission.notes);
		run_hints_say(call, request);
	}
	if (status == 0)
		status = submission.hold ? wait_for_jobs(call, &submission, signals)
					 : print_ids(call, &submission.ids);
	submit_free(&submission);
	return status;
}

static int run(struct call *call)
{
	struct submission_input input = { 0 };
	int status = -1;

	if (read_options(&input.request, call) == 0 && read_work(&input, call) == 0 &&
	    read_lines(&input, call) == 0)
		status = submit(&input, call);
	request_free(&input.request);
	list_free(&input.lines);
	buffer_free(&input.prompt);
	return status;
}

static const struct flag flags[] = {
	RUN_WAIT_FLAGS,
	{ 0 },
};

const struct command run_command = {
	.name = "run",
	.synopsis = "[OPTION...] [--] COMMAND [ARGUMENT...]\n[OPTION...] -a AGENT PROMPT [-]",
	.summary = "Queue a command or an agent, and print its id",
	.flags = flags,
	.run_options = true,
	.most = OPERANDS_ANY,
	.operand = VALUE_PROGRAM,
	.runs_program = true,
	.markdown = true,
	.no_recovery = true,
	.run = run,
};
