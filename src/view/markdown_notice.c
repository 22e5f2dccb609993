#include "view/markdown_notice.h"

#include <string.h>

#include "base/json.h"
#include "base/units.h"
#include "view/facts.h"
#include "view/markdown_question.h"
#include "view/markdown_text.h"
#include "view/phrase.h"

enum {
	LINE_EXCERPT = 160,
	HEADING_EXCERPT = 48,
	ROOMY_BODY = 2048 /* a smaller body does not spend its bytes on the path of the result */
};

struct body {
	struct buffer *out;
	const struct report *report;
	const struct notice *notice;
	enum voice voice;
	size_t budget;
};

/* What the name of a reason would not tell a model; or NULL. */
static const char *explanation(const struct job *job, size_t turn)
{
	enum job_reason reason = job_turn(job, turn)->outcome.reason;

	if (reason == REASON_OWNER)
		return job_parent(job) ? "it was stopped along with the job that started it"
				       : "it was stopped because the session that started it ended";
	if (reason == REASON_HALT)
		return "it was not started, because another job of its group failed";
	return reason == REASON_SHUTDOWN ? "it was stopped because errand was shut down" : NULL;
}

static void add_ending_line(struct buffer *out, const struct job *job, size_t turn)
{
	const struct outcome *outcome = &job_turn(job, turn)->outcome;
	size_t start = out->length;

	for (size_t limit = LINE_EXCERPT; limit > 0; limit /= 2) {
		buffer_truncate(out, start);
		buffer_add_text(out, "- ");
		phrase_ending(out, VOICE_MARKDOWN, job, turn);
		if (outcome->work.commit)
			buffer_printf(out,
				      ", %" PRId64 " file%s changed (+%" PRId64 " -%" PRId64 ")",
				      outcome->work.files, PLURAL(outcome->work.files),
				      outcome->work.added, outcome->work.removed);
		markdown_title(out, job, limit);
		if (explanation(job, turn))
			buffer_printf(out, "; %s", explanation(job, turn));
		else
			markdown_excerpt(out, "; error ", outcome->error, limit);
		buffer_add_char(out, '\n');
		if (out->length - start < ROOM_LEAST / 2)
			return;
	}

	/* An item of --each that is full of backticks leaves no room for more than this. */
	buffer_truncate(out, start);
	buffer_add_text(out, "- job ");
	phrase_id(out, job->id, turn);
	buffer_add_char(out, ' ');
	phrase_outcome(out, outcome);
	buffer_add_char(out, '\n');
}

void markdown_notice_line(struct buffer *out, const struct notice *notice)
{
	if (notice_kind(notice) == NOTICE_QUESTION)
		markdown_question_line(out, notice);
	else if (notice_kind(notice) == NOTICE_QUIESCENT)
		buffer_printf(out, "- notice q" JOB_ID ": the team is quiet\n", notice->job->id);
	else
		add_ending_line(out, notice->job, notice->turn);
}

static size_t cost_of(const struct body *body, const struct buffer *text)
{
	return room_cost(body->report->room, text);
}

/* What the body may still use, if `kept` is set aside for what comes later. */
static size_t left_of(const struct body *body, size_t kept)
{
	size_t used = cost_of(body, body->out) + kept;

	return body->budget > used ? body->budget - used : 0;
}

static void add_item(struct list *details, const char *name, const char *text, size_t limit)
{
	struct buffer line = { 0 };

	if (!text)
		return;
	buffer_add_text(&line, name);
	markdown_excerpt(&line, ": ", text, limit);
	list_add_owned(details, buffer_take(&line));
}

static void add_attempts(struct list *details, const struct job *job, const struct turn *turn)
{
	struct buffer line = { 0 };
	size_t count = 0, rounds = 0;

	buffer_add_text(&line, "attempts: ");
	for (size_t i = 0; i < turn->attempt_count; i++) {
		const struct attempt *attempt = &job->attempts[turn->first_attempt + i];

		if (attempt->kind != ATTEMPT_WORK)
			continue;
		rounds += attempt->cause == CAUSE_CHECK;
		if (count++)
			buffer_printf(&line, "; %s ", cause_names[attempt->cause]);
		phrase_outcome(&line, &attempt->outcome);
		markdown_excerpt(&line, " on ", attempt->model, MARKDOWN_EXCERPT);
		if (attempt->outcome.fault != FAULT_NONE)
			buffer_printf(&line, ", %s", fault_names[attempt->outcome.fault]);
	}

	/* The notice's line counts the rounds of a check. */
	if (count > rounds + 1)
		list_add(details, line.data);
	buffer_free(&line);
}

static void add_follow_up(struct list *details, enum voice voice, const struct job *job,
			  size_t turn)
{
	struct buffer line = { 0 };

	if (!job->spec.steerable || (voice == VOICE_TOOLS && job_cancelled(job))) {
		add_item(details, "session", facts_session(job, turn), MARKDOWN_EXCERPT);
		return;
	}
	if (voice == VOICE_TOOLS)
		buffer_printf(&line, "follow up: `steer` job " JOB_ID, job->id);
	else
		buffer_printf(&line, "follow up: `errand resume " JOB_ID " TEXT`", job->id);
	markdown_excerpt(&line, ", session ", facts_session(job, turn), MARKDOWN_EXCERPT);
	list_add_owned(details, buffer_take(&line));
}

/* The details that matter most come first, since those that do not fit are left out. */
static void list_details(struct list *details, const struct body *body)
{
	const struct notice *notice = body->notice;
	const struct job *job = notice->job;
	const struct turn *turn = job_turn(job, notice->turn);
	const char *error = turn->outcome.error;
	size_t limit = body->budget / 6;

	/* The notice's line has a short error whole. */
	if (error && strlen(error) > LINE_EXCERPT && limit > LINE_EXCERPT)
		add_item(details, "error", error, limit);
	if (explanation(job, notice->turn))
		list_add(details, "it did not finish; start it again if you still need it");
	if (turn->outcome.reason == REASON_CHECK)
		add_item(details, "the check that failed", job->spec.check, limit);
	phrase_remarks(details, body->voice, job, notice->turn);
	add_attempts(details, job, turn);
	for (size_t i = 0; i < notice->unread.count; i++)
		add_item(details, "unread", notice->unread.items[i], MARKDOWN_EXCERPT);
	add_item(details, "intent", job->spec.intent, limit);
	for (size_t i = 0; i < job->spec.context.count; i++)
		add_item(details, "context", job->spec.context.items[i], limit);
	if (notice->handover == HANDOVER_SUPERSEDED)
		list_add(details, "its push was withdrawn and will not come");
	add_follow_up(details, body->voice, job, notice->turn);
}

/* Appends "`result` with id 3.1 and offset 400", or the command that does the same. */
static void add_result_call(struct buffer *out, const struct body *body, int64_t offset)
{
	bool tools = body->voice == VOICE_TOOLS;

	buffer_add_text(out, tools ? "`result` with id " : "`errand result ");
	buffer_printf(out, JOB_ID ".%zu", body->notice->job->id, body->notice->turn);
	if (offset)
		buffer_printf(out, tools ? " and offset %" PRId64 : " --offset %" PRId64, offset);
	if (!tools && body->report->room.bytes)
		buffer_printf(out, " --format markdown --max-bytes %zu", body->report->room.bytes);
	if (!tools)
		buffer_add_char(out, '`');
}

/* The last line of a body that was cut. `offset` is how much of the result has been shown. */
static void add_read_on(struct buffer *out, const struct body *body, int64_t offset)
{
	const struct notice *notice = body->notice;

	if (offset >= notice->result_size) {
		buffer_add_text(out, "- cut to fit; for more: ");
		add_result_call(out, body, 0);
	} else {
		buffer_printf(out, "- cut at byte %" PRId64 " of %" PRId64 "; read on: ", offset,
			      notice->result_size);
		add_result_call(out, body, offset);
	}
	if (offset < notice->result_size && body->budget >= ROOMY_BODY)
		markdown_excerpt(out, "; all of it is in ", notice->result_path, MARKDOWN_EXCERPT);
	buffer_add_char(out, '\n');
}

/* The most that add_read_on() can cost, with the empty line before it. */
static size_t read_on_cost(const struct body *body)
{
	struct buffer line = { 0 };

	buffer_add_char(&line, '\n');
	add_read_on(&line, body, body->notice->result_size - 1);

	size_t cost = cost_of(body, &line);

	buffer_free(&line);
	return cost;
}

/* Each function that adds a part of the body returns whether all of that part fitted. */
static bool add_details(const struct body *body, size_t budget)
{
	struct list details = { 0 };
	struct buffer line = { 0 };
	bool whole = true;

	list_details(&details, body);
	for (size_t i = 0; i < details.count; i++) {
		buffer_truncate(&line, 0);
		buffer_printf(&line, "- %s\n", details.items[i]);
		if (room_spend(&budget, cost_of(body, &line)))
			buffer_add(body->out, line.data, line.length);
		else
			whole = false;
	}
	buffer_free(&line);
	list_free(&details);
	return whole;
}

/* Adds `caption`, which ends in an empty line, and the block. Returns how many bytes it shows. */
static size_t add_block(const struct body *body, const char *caption, struct fence fence)
{
	struct buffer block = { 0 };
	size_t shown = 0;

	buffer_add_text(&block, caption);
	fence.room = body->report->room;
	if (room_spend(&fence.budget, cost_of(body, &block)))
		shown = markdown_fence(&block, &fence);
	if (shown)
		buffer_add(body->out, block.data, block.length);
	buffer_free(&block);
	return shown;
}

static bool add_tail(const struct body *body, const char *caption, const char *text, size_t length,
		     size_t budget)
{
	struct fence fence = {
		.bytes = text, .length = length, .keep_end = true, .budget = budget
	};

	return add_block(body, caption, fence) == length;
}

/* Whether the CLI gave the structured answer apart from a reply in prose. */
static bool data_is_apart(const struct notice *notice)
{
	const char *result = buffer_text(&notice->result);
	json_object *value = NULL;

	if (!notice->structured_path || (notice->structured && strstr(result, notice->structured)))
		return false;

	/* A reply that was cut cannot be parsed, so its first character has to tell. */
	bool prose = facts_truncated(notice)
			     ? !strchr("[{", *result)
			     : json_parse(result, notice->result.length, &value) < 0;

	json_object_put(value);
	return prose;
}

/* Part of a JSON value is of no use, so the structured answer is shown whole or only named. */
static bool add_data(const struct body *body, size_t budget)
{
	const char *data = body->notice->structured;
	struct fence fence = { .language = "json", .bytes = data, .budget = budget };
	size_t before = body->out->length;

	if (!data_is_apart(body->notice))
		return true;
	fence.length = data ? strlen(data) : 0;
	if (data && add_block(body, "\nIts structured answer:\n\n", fence) == fence.length)
		return true;
	buffer_truncate(body->out, before);
	markdown_excerpt(body->out, "- its structured answer is in ", body->notice->structured_path,
			 MARKDOWN_EXCERPT);
	buffer_add_char(body->out, '\n');
	if (left_of(body, read_on_cost(body)) == 0)
		buffer_truncate(body->out, before);
	return false;
}

/* The budget for a part that comes before the result: half, or more if the result is short. */
static size_t budget_before_result(const struct body *body)
{
	size_t left = left_of(body, read_on_cost(body));
	size_t result =
		cost_of(body, &body->notice->result) + 16 + 3 * room_blank_cost(body->report->room);

	return result < left / 2 ? left - result : left / 2;
}

static bool add_all_but_result(const struct body *body)
{
	const struct buffer *errors = &body->notice->stderr_tail;
	const char *check = notice_failed_check(body->notice);
	bool whole =
		add_details(body, budget_before_result(body) / (errors->length || check ? 2 : 1));

	whole &= add_data(body, budget_before_result(body));
	whole &= add_tail(body, "\nThe end of its stderr:\n\n", errors->data, errors->length,
			  budget_before_result(body));
	if (check)
		whole &= add_tail(body, "\nThe end of the check's output:\n\n", check,
				  strlen(check), budget_before_result(body));
	return whole;
}

static void add_result(const struct body *body, bool whole_so_far)
{
	const struct notice *notice = body->notice;
	struct fence fence = { .bytes = notice->result.data,
			       .length = notice->result.length,
			       .budget = left_of(body, read_on_cost(body)) };
	bool follows_block =
		notice->stderr_tail.length || notice_failed_check(notice) || data_is_apart(notice);
	const char *caption = notice->result_offset || !follows_block ? "\n"
			      : notice->job->spec.agent		      ? "\nIts reply:\n\n"
								      : "\nIts stdout:\n\n";
	int64_t end = notice->result_offset + (int64_t)add_block(body, caption, fence);

	if (end < notice->result_size || !whole_so_far) {
		buffer_add_char(body->out, '\n');
		add_read_on(body->out, body, end);
	} else if (!notice->result_size && !notice->structured && !follows_block) {
		buffer_add_text(body->out, "- no output\n");
	}
}

static void add_heading(const struct body *body)
{
	const struct notice *notice = body->notice;

	buffer_add_text(body->out, "### job ");
	phrase_id(body->out, notice->job->id, notice->turn);
	if (body->report->notice_count > 1)
		markdown_title(body->out, notice->job, HEADING_EXCERPT);
	if (notice->result_offset)
		buffer_printf(body->out, ", from byte %" PRId64, notice->result_offset);
	buffer_add_char(body->out, '\n');
}

void markdown_notice_body(struct buffer *out, const struct report *report,
			  const struct notice *notice, size_t budget)
{
	struct body body = { out, report, notice, report->tools ? VOICE_TOOLS : VOICE_MARKDOWN,
			     budget };

	if (notice_kind(notice) == NOTICE_QUESTION) {
		markdown_question_body(out, report, notice, budget);
		return;
	}
	if (notice_kind(notice) == NOTICE_QUIESCENT) {
		buffer_add_text(out, PHRASE_QUIESCENT "\n");
		return;
	}
	add_heading(&body);
	if (notice->on_its_way) {
		buffer_add_text(out,
				"- its result is on its way to you, in a message of its own\n");
	} else if (notice->handover == HANDOVER_ALREADY && !report->repeat) {
		buffer_add_text(out, "- you were given its result before; to read it again: ");
		add_result_call(out, &body, 0);
		buffer_add_char(out, '\n');
	} else {
		add_result(&body, notice->result_offset || add_all_but_result(&body));
	}
}
