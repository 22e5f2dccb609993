#include "view/record.h"

#include <stdlib.h>
#include <string.h>

#include "base/shellword.h"
#include "base/units.h"
#include "view/facts.h"
#include "view/phrase.h"
#include "view/question.h"

enum {
	VALUE_COLUMN = 14,
	INDENT = 2
};

struct sheet {
	struct buffer *out;
	const struct style *style;
	int indent;
	struct buffer value; /* of the line being built; clean */
};

/* Ends the line being built. One with no value is left out. */
static void put(struct sheet *sheet, const char *key, enum colour colour)
{
	int blanks = VALUE_COLUMN - sheet->indent - (int)strlen(key);

	if (sheet->value.length == 0)
		return;
	buffer_printf(sheet->out, "%*s", sheet->indent, "");
	style_add(sheet->out, sheet->style, COLOUR_DIM, key, strlen(key));
	buffer_printf(sheet->out, "%*s", blanks > 1 ? blanks : 1, "");
	style_add(sheet->out, sheet->style, colour, sheet->value.data, sheet->value.length);
	buffer_add_char(sheet->out, '\n');
	buffer_truncate(&sheet->value, 0);
}

static void put_text(struct sheet *sheet, const char *key, const char *text)
{
	if (text)
		phrase_quote(&sheet->value, VOICE_PLAIN, text);
	put(sheet, key, COLOUR_NONE);
}

static void put_list(struct sheet *sheet, const char *key, const struct list_view *list)
{
	phrase_quote_list(&sheet->value, VOICE_PLAIN, list);
	put(sheet, key, COLOUR_NONE);
}

static void put_time(struct sheet *sheet, const char *key, msec when)
{
	if (when == 0)
		return;
	phrase_relative(&sheet->value, when, sheet->style->now);
	buffer_printf(&sheet->value, " (%s)", units_time(when).text);
	put(sheet, key, COLOUR_NONE);
}

/* Quoted as for a shell, so that where each argument ends can be seen. */
static void put_command(struct sheet *sheet, const char *key, const struct list_view *argv)
{
	struct buffer line = { 0 };

	for (size_t i = 0; i < argv->count; i++) {
		buffer_add(&line, " ", i > 0);
		shellword_add(&line, argv->items[i]);
	}
	put_text(sheet, key, line.data);
	buffer_free(&line);
}

static void put_names(struct sheet *sheet, const struct job *job)
{
	const struct job_spec *spec = &job->spec;
	char *title = job_title(job);

	put_text(sheet, "title", title);
	put_text(sheet, "name", spec->name);
	put_text(sheet, "key", spec->key);
	put_text(sheet, "intent", spec->intent);
	put_text(sheet, "category", spec->category);
	put_text(sheet, "owner", job->owner);
	if (job_parent(job))
		phrase_id(&sheet->value, job_parent(job), 1);
	put(sheet, "parent", COLOUR_NONE);
	for (size_t i = 0; i < spec->context.count; i++)
		put_text(sheet, "context", spec->context.items[i]);
	free(title);
}

static void add_limit(struct buffer *out, const char *name, int64_t value,
		      struct units_text (*spell)(int64_t))
{
	if (value <= 0)
		return;
	phrase_comma(out, 0);
	if (spell)
		buffer_printf(out, "%s %s", name, spell(value).text);
	else
		buffer_printf(out, "%s %" PRId64, name, value);
}

static void put_limits(struct sheet *sheet, const struct job_spec *spec)
{
	add_limit(&sheet->value, "timeout", spec->timeout, units_duration);
	add_limit(&sheet->value, "queue", spec->queue_timeout, units_duration);
	add_limit(&sheet->value, "stall", spec->stall.fail, units_duration);
	add_limit(&sheet->value, "retries", spec->retries, NULL);
	add_limit(&sheet->value, "rounds", spec->rounds, NULL);
	add_limit(&sheet->value, "cost", spec->max_cost, units_cost);
	add_limit(&sheet->value, "tool calls", spec->max_tool_calls, NULL);
	add_limit(&sheet->value, "wait for reset", spec->wait_for_reset, units_duration);
	add_limit(&sheet->value, "group slots", spec->group.slots, NULL);
	add_limit(&sheet->value, "group cost", spec->group.max_cost, units_cost);
	add_limit(&sheet->value, "group tokens", spec->group.max_tokens, NULL);
	add_limit(&sheet->value, "output", spec->max_output, units_size);
	put(sheet, "limits", COLOUR_NONE);
}

static void put_request(struct sheet *sheet, const struct job_spec *spec)
{
	put_command(sheet, "command", &spec->argv);
	put_text(sheet, "agent", spec->agent);
	put_text(sheet, "driver", spec->driver);
	put_text(sheet, "prompt", spec->summary);
	put_list(sheet, "models", &spec->models);
	put_text(sheet, "access", spec->agent && spec->access ? access_names[spec->access] : NULL);
	put_text(sheet, "network", spec->network ? "yes" : NULL);
	put_list(sheet, "also in", &spec->add_dirs);
	put_text(sheet, "effort", spec->effort);
	put_command(sheet, "arguments", &spec->extra_args);
	put_list(sheet, "tools", &spec->tools);
	put_list(sheet, "denied tools", &spec->denied_tools);
	put_text(sheet, "directory", spec->directory);
	put_text(sheet, "worktree", spec->worktree.path);
	put_text(sheet, "branch", spec->worktree.branch);
	put_text(sheet, "base", spec->worktree.base);
	put_text(sheet, "setup", spec->worktree.setup);
	put_text(sheet, "check", spec->check);
	put_text(sheet, "group", spec->group.name);
	put_text(sheet, "priority",
		 spec->priority ? text_printf("%" PRId64, spec->priority).text : NULL);
	put_list(sheet, "fallbacks", &spec->fallbacks);
	put_text(sheet, "pool", spec->pool);
	for (size_t i = 0; i < spec->after.count; i++) {
		phrase_comma(&sheet->value, 0);
		buffer_printf(&sheet->value, JOB_ID, spec->after.items[i]);
		if (job_after_turn(spec, i))
			buffer_printf(&sheet->value, ".%zu", job_after_turn(spec, i));
		if ((int64_t)i < spec->input_count)
			buffer_add_text(&sheet->value, " (input)");
	}
	put(sheet, spec->always ? "always after" : "after", COLOUR_NONE);
	put_text(sheet, "via", spec->via);
	put_text(sheet, "notify", spec->notify);
	put_limits(sheet, spec);
}

static void put_progress(struct sheet *sheet, const struct job *job, size_t turn)
{
	struct progress progress = job_progress(job, 1, turn);
	const struct attempt *attempt = facts_live_attempt(job, turn);

	put_text(sheet, "session", facts_session(job, turn));
	phrase_progress(&sheet->value, VOICE_PLAIN, &progress);
	put(sheet, "progress", COLOUR_NONE);
	if (turn_settled(job_turn(job, turn)))
		return;
	put_text(sheet, "activity", progress.activity);
	put_time(sheet, "last active", progress.last_at);
	put_text(sheet, "waits for", job->waits_for);
	if (job->messages > job->taken)
		buffer_printf(&sheet->value, "%" PRId64 " waiting", job->messages - job->taken);
	put(sheet, "messages", COLOUR_NONE);
	if (attempt)
		buffer_printf(&sheet->value, "%" PRId64 " (keeper %" PRId64 ")", attempt->pid,
			      attempt->keeper_pid);
	put(sheet, "pid", COLOUR_NONE);
}

static void put_attempt(struct sheet *sheet, const struct attempt *attempt, int64_t number)
{
	struct buffer *value = &sheet->value;
	char *key = xasprintf("attempt %" PRId64, number);
	msec end = attempt->ended_at ? attempt->ended_at : sheet->style->now;

	if (attempt->kind != ATTEMPT_WORK)
		buffer_printf(value, "%s: ", attempt_kind_names[attempt->kind]);
	if (attempt->ended_at)
		phrase_outcome(value, &attempt->outcome);
	else
		phrase_state(value, STATE_RUNNING, REASON_NONE);
	buffer_printf(value, ", %s", units_duration(end - attempt->started_at).text);
	if (attempt->cause != CAUSE_FIRST)
		buffer_printf(value, ", %s", cause_names[attempt->cause]);
	if (attempt->model) {
		buffer_add_text(value, ", on ");
		phrase_quote(value, VOICE_PLAIN, attempt->model);
	}
	put(sheet, key, COLOUR_NONE);
	phrase_progress(value, VOICE_PLAIN, &attempt->progress);
	put(sheet, "", COLOUR_NONE);
	if (attempt->outcome.fault != FAULT_NONE && attempt->outcome.error)
		buffer_printf(value, "%s: ", fault_names[attempt->outcome.fault]);
	put_text(sheet, "", attempt->outcome.error);
	free(key);
}

static void put_delivery(struct sheet *sheet, const struct turn *turn)
{
	const struct delivery *delivery = &turn->delivery;

	if (delivery->state == DELIVERY_NONE)
		return;
	buffer_add_text(&sheet->value, delivery_names[delivery->state]);
	if (delivery->route != ROUTE_NONE)
		buffer_printf(&sheet->value, " by %s", route_names[delivery->route]);
	if (delivery->to) {
		buffer_add_text(&sheet->value, " to ");
		phrase_quote(&sheet->value, VOICE_PLAIN, delivery->to);
	}
	put(sheet, "delivery", turn_undelivered(turn) ? COLOUR_WARN : COLOUR_NONE);
	phrase_push_trouble(&sheet->value, VOICE_PLAIN, delivery, sheet->style->now);
	put(sheet, "", COLOUR_WARN);
}

static void put_question(struct sheet *sheet, const struct job *job, size_t number)
{
	const struct question *question = &job->questions[number - 1];

	view_question_line(&sheet->value, VOICE_PLAIN, question);
	put(sheet, text_printf("question %zu", number).text, COLOUR_NONE);
	if (question->state == QUESTION_OPEN)
		view_question_remedy(&sheet->value, VOICE_PLAIN, job, number);
	else
		buffer_add_text(&sheet->value, question_state_names[question->state]);
	if (question->answer) {
		buffer_add_text(&sheet->value, ": ");
		phrase_quote(&sheet->value, VOICE_PLAIN, question->answer);
	}
	put(sheet, "", question->state == QUESTION_OPEN ? COLOUR_WARN : COLOUR_NONE);
	phrase_push_trouble(&sheet->value, VOICE_PLAIN, &question->delivery, sheet->style->now);
	put(sheet, "", COLOUR_WARN);
}

static void put_turn(struct sheet *sheet, const struct job *job, size_t number)
{
	const struct turn *turn = job_turn(job, number);
	char *key = xasprintf("turn %zu", number);
	struct list remarks = { 0 };

	buffer_add_char(sheet->out, '\n');
	phrase_standing(&sheet->value, job, number);
	put(sheet, key, phrase_state_colour(turn->outcome.state));
	sheet->indent = INDENT;
	put_text(sheet, "error", turn->outcome.error);
	put_time(sheet, "queued", turn->started_at ? 0 : turn->queued_at);
	put_time(sheet, "started", turn->started_at);
	put_time(sheet, "ended", turn->ended_at);
	for (size_t i = 0; i < turn->attempt_count; i++) {
		const struct attempt *attempt = &job->attempts[turn->first_attempt + i];

		if (job_shown_number(job, attempt))
			put_attempt(sheet, attempt, job_shown_number(job, attempt));
	}
	for (size_t i = 0; i < job->question_count; i++)
		if (job->questions[i].turn == number)
			put_question(sheet, job, i + 1);
	if (turn_settled(turn))
		phrase_remarks(&remarks, VOICE_PLAIN, job, number);
	for (size_t i = 0; i < remarks.count; i++)
		put_text(sheet, "note", remarks.items[i]);
	put_delivery(sheet, turn);
	sheet->indent = 0;
	list_free(&remarks);
	free(key);
}

void view_record(struct buffer *out, const struct job *job, size_t turn, const struct style *style)
{
	struct sheet sheet = { .out = out, .style = style };

	phrase_id(&sheet.value, job->id, 1);
	put(&sheet, "job", COLOUR_BOLD);
	phrase_standing(&sheet.value, job, turn);
	put(&sheet, "state", phrase_state_colour(job_turn(job, turn)->outcome.state));
	put_names(&sheet, job);
	put_request(&sheet, &job->spec);
	put_time(&sheet, "created", job->created_at);
	put_progress(&sheet, job, turn);
	for (size_t number = 1; number <= turn; number++)
		put_turn(&sheet, job, number);
	buffer_free(&sheet.value);
}
