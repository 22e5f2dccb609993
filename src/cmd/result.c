#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/printer.h"
#include "cmd/table.h"
#include "spool/files.h"
#include "view/json.h"

static int64_t end_of(const struct notice *notice)
{
	return notice->result_offset + (int64_t)notice->result.length;
}

static int print_json(struct call *call, struct notice *notice)
{
	struct remaining remaining = { .caller = &call->caller };

	notice->remaining = remaining_count(&remaining);
	remaining_free(&remaining);

	json_object *object = view_json_notice(notice);

	json_set_count(object, "next_offset",
		       end_of(notice) < notice->result_size ? end_of(notice) : UNKNOWN);
	return stdout_json(object);
}

/* Nothing is added to a piece, so that the pieces can be joined again. */
static int print_piece(const struct notice *notice)
{
	struct buffer piece = { 0 };

	if (notice->job->spec.driver && isatty(STDOUT_FILENO))
		text_add_clean(&piece, notice->result.data, notice->result.length, true);
	else
		buffer_add(&piece, notice->result.data, notice->result.length);
	if (stdout_finish(&piece) < 0)
		return -1;
	if (isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))
		stdout_write(STDERR_FILENO, "\n", 1);
	log_say("cut at byte %" PRId64 " of %" PRId64 "; read on with errand result " JOB_ID
		".%zu --offset %" PRId64,
		end_of(notice), notice->result_size, notice->job->id, notice->turn, end_of(notice));
	return 0;
}

static int print(struct call *call, struct notice *notice)
{
	struct printer printer = { .call = call, .repeat = true, .terse = true };

	if (call->format == FORMAT_JSON)
		return print_json(call, notice);
	if (call->format == FORMAT_TEXT && call_has(call, "max-bytes") &&
	    end_of(notice) < notice->result_size)
		return print_piece(notice);
	return printer_take(&printer, notice, 1);
}

static int show(struct call *call, const struct job *job, size_t number)
{
	const struct turn *turn = job_turn(job, number);
	struct notice notice = { .job = job, .turn = number };
	struct notice_part part = {
		.offset = call_number(call, "offset", 0),
		.limit = (size_t)call_number(call, "max-bytes", NOTICE_RESULT_LIMIT),
		.brief = call->format == FORMAT_MARKDOWN,
	};

	if (!turn_settled(turn))
		return error_set("job " JOB_ID " is still %s; wait for it with errand wait " JOB_ID,
				 job->id, state_names[turn->outcome.state], job->id);
	if (files_load_part(&call->caller.spool, &notice, part) < 0)
		return -1;

	int status = print(call, &notice);

	notice_free(&notice);
	return status < 0 ? -1 : job_exit_status(job, turn);
}

static int run(struct call *call)
{
	struct target target;
	struct job job;

	if (scope_find(&call->caller, call->operands.items[0], PURPOSE_LOOK, &target, &job) < 0)
		return -1;

	int status = show(call, &job, target.turn);

	job_free(&job);
	return status;
}

static const struct flag flags[] = {
	{ "offset", 0, VALUE_SIZE, "N", "start at this byte of the result" },
	{ 0 },
};

const struct command result_command = {
	.name = "result",
	.synopsis = "[OPTION...] ID",
	.summary = "Print a job's result, without marking it as delivered",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_JOB,
	.scoped = true,
	.markdown = true,
	.cuts_text = true,
	.run = run,
};
