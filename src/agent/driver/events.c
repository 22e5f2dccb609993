#include "agent/driver/events.h"

#include <stdlib.h>
#include <string.h>

#include "agent/driver/diagnosis.h"
#include "agent/driver/engine.h"
#include "agent/driver/withheld.h"
#include "base/text.h"
#include "base/units.h"

enum {
	NAME_LIMIT = 1024, /* of a session, model, tool or call */
	LIST_LIMIT = 1024, /* of open tools, and of denied ones */
	DETAIL_LIMIT = 16
};

#define AMOUNT_LIMIT 1e18
#define TIME_LIMIT (100000 * DAY)

/* Defines act_NAME() for the table of verbs. The body sees `stream`, `argument` and `event`. */
#define UNUSED __attribute__((unused))
#define VERB(name)                                                                                 \
	static void do_##name(struct stream *, const struct argument *, json_object *);            \
	static void act_##name(void *stream, const struct argument *argument, json_object *event)  \
	{                                                                                          \
		do_##name(stream, argument, event);                                                \
	}                                                                                          \
	static void do_##name(struct stream *stream, UNUSED const struct argument *argument,       \
			      UNUSED json_object *event)

static void emit(struct stream *stream, enum stream_event_type type, const char *name,
		 const struct buffer *text)
{
	struct stream_event event = { type, name ? name : "", text ? buffer_text(text) : "",
				      text ? text->length : 0, NULL };

	if (stream->callback)
		stream->callback(stream->context, &event);
}

/* Valid until the next call. */
static const struct buffer *value_of(struct stream *stream, const struct template *template,
				     json_object *event)
{
	buffer_truncate(&stream->value, 0);
	template_expand(template, event, &stream->value);
	return &stream->value;
}

static char *name_of(struct stream *stream, const struct template *template, json_object *event)
{
	const struct buffer *value = value_of(stream, template, event);
	struct buffer name = { 0 };

	text_add_clean(&name, buffer_text(value),
		       text_cut(buffer_text(value), value->length, NAME_LIMIT), false);
	return buffer_take(&name);
}

/* Stores `name`, which it takes over, unless it is empty. Returns whether *slot changed. */
static bool rename_to(char **slot, char *name)
{
	bool changed = *name && !text_equal(*slot, name);

	free(changed ? *slot : name);
	if (changed)
		*slot = name;
	return changed;
}

static int64_t amount_of(const struct argument *argument, json_object *event, int64_t unit)
{
	double amount = template_number(argument->value, event, true) * (double)unit;

	return amount < 0 || amount > AMOUNT_LIMIT ? UNKNOWN : (int64_t)(amount + 0.5);
}

static void end_retrying(struct stream *stream)
{
	stream->state.waits = 0;
	stream->state.hopeless = false;
}

/* The CLI goes on, so an ending that it reported earlier no longer holds. */
static void clear_ending(struct stream *stream)
{
	stream->finished = stream->failed = stream->state.cut = false;
	stream->fault = FAULT_NONE;
	end_retrying(stream);
	list_free(&stream->details);
}

static void take(struct stream *stream)
{
	if (stream->taken && !stream->driver->traits.live)
		return;
	stream->taken = true;
	emit(stream, STREAM_TAKEN, NULL, NULL);
}

static void note_content(struct stream *stream)
{
	stream->reply.has_content = stream->started = true;
	if (!stream->driver->confirms)
		take(stream);
	if (!stream->failed) {
		buffer_truncate(&stream->error, 0);
		buffer_truncate(&stream->warning, 0);
		stream->status = 0;
		stream->state.resets_at = 0;
		end_retrying(stream);
	}
}

VERB(session)
{
	if (!rename_to(&stream->session, name_of(stream, argument->value, event)))
		return;
	stream->state.session = stream->session;
	emit(stream, STREAM_SESSION, NULL,
	     &(struct buffer){ .data = stream->session, .length = strlen(stream->session) });
}

VERB(model)
{
	rename_to(&stream->model, name_of(stream, argument->value, event));
	stream->state.model = stream->model;
}

VERB(begin)
{
	clear_ending(stream);
	stream->reply = (struct reply){ 0 };
}

VERB(taken)
{
	if (stream->driver->traits.live) {
		stream->finished = false;
		stream->kept = 0;
	}
	take(stream);
}

VERB(request)
{
	char *id = name_of(stream, argument->value, event);
	bool anonymous = !*id;

	if (!rename_to(&stream->request, id) && !anonymous)
		return;

	/* A CLI may print a reply's text after its call, but that text is no answer to the call. */
	stream->unanswered |= stream->reply.has_call && !stream->kept;
	act_begin(stream, NULL, NULL);
	stream->started = true;
	stream->state.usage.requests = usage_sum(stream->state.usage.requests, 1);
}

VERB(reply_end)
{
	if (!stream->reply.has_content && !stream->reply.ended)
		emit(stream, STREAM_EMPTY, NULL, NULL);
	stream->reply.ended = true;
}

static bool is_blank(const struct buffer *text)
{
	return strspn(buffer_text(text), " \t\r\n") == text->length;
}

/* Makes room for a new reply, after whatever is kept. */
static void restart_answer(struct stream *stream)
{
	if (stream->kept) {
		buffer_truncate(&stream->state.answer, stream->kept);
		buffer_add_text(&stream->state.answer, "\n\n");
	} else {
		buffer_free(&stream->state.answer);
	}
}

static void add_text(struct stream *stream, const struct buffer *text)
{
	if (!text->length)
		return;
	if (!stream->reply.is_answer) {
		restart_answer(stream);
		free(stream->structured);
		stream->state.structured = stream->structured = NULL;
	}
	stream->reply.is_answer = true;
	stream->unanswered &= is_blank(text);
	buffer_add(&stream->state.answer, text->data, text->length);
	note_content(stream);
	emit(stream, STREAM_TEXT, NULL, text);
}

VERB(text_delta)
{
	add_text(stream, value_of(stream, argument->value, event));
	stream->reply.streamed_text |= stream->value.length > 0;
}

VERB(text)
{
	if (!stream->reply.streamed_text)
		add_text(stream, value_of(stream, argument->value, event));
}

static void add_thinking(struct stream *stream, const struct buffer *text)
{
	if (!text->length)
		return;
	note_content(stream);
	emit(stream, STREAM_THINKING, NULL, text);
}

VERB(thinking_delta)
{
	add_thinking(stream, value_of(stream, argument->value, event));
	stream->reply.streamed_thinking |= stream->value.length > 0;
}

/* A whole thought ends its line, since another may follow. */
VERB(thinking)
{
	struct buffer *text = &stream->value;

	if (stream->reply.streamed_thinking || !value_of(stream, argument->value, event)->length)
		return;
	if (text->data[text->length - 1] != '\n')
		buffer_add_char(text, '\n');
	add_thinking(stream, text);
}

VERB(working)
{
	note_content(stream);
	emit(stream, STREAM_THINKING, NULL, NULL);
}

VERB(answer)
{
	if (!value_of(stream, argument->value, event)->length)
		return;
	stream->reply.is_answer = false;
	stream->unanswered &= is_blank(&stream->value);

	/* The CLI's own idea of the answer is its last reply, which lacks what is kept. */
	if (stream->kept)
		return;
	buffer_free(&stream->state.answer);
	stream->state.answer = stream->value;
	stream->value = (struct buffer){ 0 };
}

VERB(keep_answer)
{
	if (stream->unanswered)
		return;
	stream->kept = stream->state.answer.length;
	stream->reply.is_answer = false;
}

VERB(structured)
{
	free(stream->structured);
	value_of(stream, argument->value, event);
	stream->structured = stream->value.length ? buffer_take(&stream->value) : NULL;
	stream->state.structured = stream->structured;
	stream->unanswered &= !stream->structured;
}

VERB(cut)
{
	stream->state.cut = true;
}

enum call_member {
	CALL_ID,
	CALL_NAME,
	CALL_INPUT,
	CALL_OUTPUT,
	CALL_IGNORE
};

static const char *const call_members[] = { "id", "name", "input", "output", "ignore" };

static struct open_tool *find_tool(struct stream *stream, const char *id)
{
	for (size_t i = 0; i < stream->state.open_tools; i++)
		if (strcmp(stream->tools[i].id, id) == 0)
			return &stream->tools[i];
	return NULL;
}

static void free_tool(struct open_tool *tool)
{
	free(tool->id);
	free(tool->name);
	free(tool->input);
}

/* Takes the tool off the list, for the caller to free. */
static struct open_tool close_tool(struct stream *stream, struct open_tool *tool)
{
	struct open_tool closed = *tool;

	*tool = stream->tools[--stream->state.open_tools];
	return closed;
}

void events_close_tools(struct stream *stream)
{
	for (size_t i = 0; i < stream->state.open_tools; i++)
		free_tool(&stream->tools[i]);
	stream->state.open_tools = 0;
	free(stream->tools);
	stream->tools = NULL;
}

static struct open_tool *open_tool(struct stream *stream, const struct argument *call,
				   json_object *event)
{
	char *id = name_of(stream, rule_member(call, CALL_ID), event);
	struct open_tool *tool = find_tool(stream, id);

	if (tool) {
		free(id);
		return tool;
	}
	if (stream->state.open_tools == LIST_LIMIT) {
		free_tool(stream->tools);
		close_tool(stream, stream->tools);
	}
	stream->tools = xreallocarray(stream->tools, stream->state.open_tools + 1, sizeof(*tool));
	tool = &stream->tools[stream->state.open_tools++];
	*tool = (struct open_tool){ id, name_of(stream, rule_member(call, CALL_NAME), event),
				    NULL };
	tool->input = xstrdup(buffer_text(value_of(stream, rule_member(call, CALL_INPUT), event)));
	stream->reply.has_call = true;
	stream->unanswered = !stream->kept;
	stream->state.usage.tool_calls = usage_sum(stream->state.usage.tool_calls, 1);
	note_content(stream);
	emit(stream, STREAM_TOOL_START, tool->name, &stream->value);
	return tool;
}

VERB(tool_start)
{
	open_tool(stream, argument, event);
}

VERB(tool_output)
{
	if (value_of(stream, argument->value, event)->length)
		emit(stream, STREAM_TOOL_OUTPUT, NULL, NULL);
}

/* Removes the last line of `output` that begins with `start`. */
static void drop_line(struct buffer *output, const char *start)
{
	size_t length = strlen(start);

	for (size_t at = output->length; length && at-- > 0;) {
		if ((at == 0 || output->data[at - 1] == '\n') &&
		    !strncmp(output->data + at, start, length)) {
			const char *end = memchr(output->data + at, '\n', output->length - at);
			size_t rest = end ? output->length - (size_t)(end + 1 - output->data) : 0;

			memmove(output->data + at, output->data + output->length - rest, rest);
			buffer_truncate(output, at + rest);
			return;
		}
	}
}

VERB(tool_end)
{
	struct open_tool tool = close_tool(stream, open_tool(stream, argument, event));

	/* Where the CLI does not mark its requests, the end of a tool is the only sign of one. */
	if (stream->state.usage.requests == UNKNOWN)
		stream->reply = (struct reply){ 0 };

	char *ignored =
		xstrdup(buffer_text(value_of(stream, rule_member(argument, CALL_IGNORE), event)));

	value_of(stream, rule_member(argument, CALL_OUTPUT), event);
	drop_line(&stream->value, ignored);
	free(ignored);
	withheld_scan(&stream->state, stream->driver, tool.name, &stream->value);
	if (stream->callback)
		stream->callback(stream->context,
				 &(struct stream_event){ STREAM_TOOL_END, tool.name,
							 buffer_text(&stream->value),
							 stream->value.length, tool.input });
	free_tool(&tool);
}

VERB(denied)
{
	struct list *denied = &stream->state.denied;
	char *given = name_of(stream, argument->value, event);
	const struct open_tool *tool = find_tool(stream, given);
	const char *name = tool ? tool->name : given;

	if (*name && denied->count < LIST_LIMIT && !list_has(denied, name)) {
		char *warning = xasprintf("%s was denied", name);

		list_add(denied, name);
		events_warn(stream, warning, strlen(warning));
		free(warning);
	}
	free(given);
}

VERB(outside)
{
	char *path = name_of(stream, argument->value, event);

	if (*path && stream->state.refused_paths.count < LIST_LIMIT)
		list_add_once(&stream->state.refused_paths, path);
	free(path);
}

/* A request's figure may be given again and again as it grows. */
static void raise_to(struct meter *meter, int64_t *counted, int64_t amount)
{
	if (amount < *counted)
		return;
	meter_add(meter, amount - *counted);
	*counted = amount;
}

static void count_tokens(struct stream *stream, int64_t *counted, int64_t amount)
{
	raise_to(&stream->tokens, counted, amount);
	if (amount > 0)
		stream->state.usage.context_tokens =
			stream->reply.input_tokens + stream->reply.output_tokens;
}

VERB(input_tokens)
{
	count_tokens(stream, &stream->reply.input_tokens, amount_of(argument, event, 1));
}

VERB(output_tokens)
{
	count_tokens(stream, &stream->reply.output_tokens, amount_of(argument, event, 1));
}

VERB(cost)
{
	raise_to(&stream->cost, &stream->reply.cost, amount_of(argument, event, DOLLAR));
}

VERB(turn_tokens)
{
	meter_turn(&stream->tokens, amount_of(argument, event, 1));
}

VERB(turn_cost)
{
	meter_turn(&stream->cost, amount_of(argument, event, DOLLAR));
}

VERB(session_tokens)
{
	meter_session(&stream->tokens, amount_of(argument, event, 1));
}

VERB(session_cost)
{
	meter_session(&stream->cost, amount_of(argument, event, DOLLAR));
}

VERB(context_tokens)
{
	int64_t tokens = amount_of(argument, event, 1);

	if (tokens > 0)
		stream->state.usage.context_tokens = tokens;
}

VERB(context_window)
{
	double window = template_number(argument->value, event, false);

	if (window > 0 && window < AMOUNT_LIMIT)
		stream->state.usage.context_window = (int64_t)window;
}

void events_warn(struct stream *stream, const char *text, size_t length)
{
	if (!length)
		return;
	buffer_truncate(&stream->warning, 0);
	diagnosis_add_line(&stream->warning, text, length);
	emit(stream, STREAM_WARNING, NULL, &stream->warning);
}

VERB(warning)
{
	const struct buffer *text = value_of(stream, argument->value, event);

	events_warn(stream, text->data, text->length);
}

VERB(error)
{
	act_warning(stream, argument, event);
	stream->failed = true;
	stream->status = 0;
	buffer_truncate(&stream->error, 0);
	buffer_add_text(&stream->error, buffer_text(&stream->warning));
}

VERB(status)
{
	int64_t status = amount_of(argument, event, 1);

	stream->status = status >= 100 && status <= 599 ? (int)status : 0;
}

VERB(detail)
{
	const struct buffer *text = value_of(stream, argument->value, event);
	struct buffer line = { 0 };

	if (!text->length || stream->details.count == DETAIL_LIMIT)
		return;
	diagnosis_add_line(&line, text->data, text->length);
	list_add_once(&stream->details, buffer_text(&line));
	buffer_free(&line);
}

static msec time_of(const struct argument *argument, json_object *event, msec unit)
{
	msec time = amount_of(argument, event, unit);

	return time > 0 && time < TIME_LIMIT ? time : 0;
}

VERB(resets_at)
{
	stream->state.resets_at = time_of(argument, event, SECOND);
}

VERB(waits)
{
	stream->state.waits = time_of(argument, event, 1);
}

VERB(give_up)
{
	act_warning(stream, argument, event);
	stream->state.hopeless = true;
}

VERB(fault)
{
	stream->failed = true;
	stream->fault = argument->word;
}

static void publish_usage(struct stream *stream)
{
	struct stream_state *state = &stream->state;
	bool changed = stream->tokens.total > 0 && stream->tokens.total != state->usage.tokens;

	state->usage.tokens = stream->tokens.total;
	state->usage.cost = stream->cost.total;
	state->baseline.tokens = meter_baseline(&stream->tokens);
	state->baseline.cost = meter_baseline(&stream->cost);
	if (changed && stream->reply.has_content)
		emit(stream, STREAM_USAGE, NULL, NULL);
}

VERB(final)
{
	if (stream->finished && !stream->driver->traits.live)
		return;
	if (!stream->failed && !stream->driver->traits.live)
		take(stream);
	stream->finished = true;
	end_retrying(stream);

	/* A run with no words may end on a call that never returns, which is then its answer. */
	if (stream->state.open_tools && !stream->state.answer.length)
		stream->unanswered = false;
	events_close_tools(stream);
	publish_usage(stream);
	emit(stream, STREAM_FINAL, NULL, NULL);
}

VERB(skip)
{
	stream->skipped = true;
}

void events_apply(struct stream *stream, json_object *event)
{
	stream->skipped = false;
	rule_run(stream->driver->events, event, stream);
	if (!stream->skipped)
		rule_run(stream->driver->protocol_events, event, stream);
	publish_usage(stream);
}

static const struct verb verbs[] = {
	{ "session", act_session, OPERAND_TEXT, { 0 } },
	{ "model", act_model, OPERAND_TEXT, { 0 } },
	{ "begin", act_begin, OPERAND_SWITCH, { 0 } },
	{ "taken", act_taken, OPERAND_SWITCH, { 0 } },
	{ "request", act_request, OPERAND_TEXT, { 0 } },
	{ "reply_end", act_reply_end, OPERAND_SWITCH, { 0 } },
	{ "text_delta", act_text_delta, OPERAND_TEXT, { 0 } },
	{ "text", act_text, OPERAND_TEXT, { 0 } },
	{ "thinking_delta", act_thinking_delta, OPERAND_TEXT, { 0 } },
	{ "thinking", act_thinking, OPERAND_TEXT, { 0 } },
	{ "working", act_working, OPERAND_SWITCH, { 0 } },
	{ "answer", act_answer, OPERAND_TEXT, { 0 } },
	{ "keep_answer", act_keep_answer, OPERAND_SWITCH, { 0 } },
	{ "structured", act_structured, OPERAND_TEXT, { 0 } },
	{ "cut", act_cut, OPERAND_SWITCH, { 0 } },
	{ "tool_start", act_tool_start, OPERAND_MAP, { call_members, CALL_OUTPUT } },
	{ "tool_output", act_tool_output, OPERAND_TEXT, { 0 } },
	{ "tool_end", act_tool_end, OPERAND_MAP, { call_members, COUNT_OF(call_members) } },
	{ "denied", act_denied, OPERAND_TEXT, { 0 } },
	{ "outside", act_outside, OPERAND_TEXT, { 0 } },
	{ "input_tokens", act_input_tokens, OPERAND_SUM, { 0 } },
	{ "output_tokens", act_output_tokens, OPERAND_SUM, { 0 } },
	{ "cost", act_cost, OPERAND_SUM, { 0 } },
	{ "turn_tokens", act_turn_tokens, OPERAND_SUM, { 0 } },
	{ "turn_cost", act_turn_cost, OPERAND_SUM, { 0 } },
	{ "session_tokens", act_session_tokens, OPERAND_SUM, { 0 } },
	{ "session_cost", act_session_cost, OPERAND_SUM, { 0 } },
	{ "context_tokens", act_context_tokens, OPERAND_SUM, { 0 } },
	{ "context_window", act_context_window, OPERAND_SUM, { 0 } },
	{ "warning", act_warning, OPERAND_TEXT, { 0 } },
	{ "error", act_error, OPERAND_TEXT, { 0 } },
	{ "status", act_status, OPERAND_SUM, { 0 } },
	{ "detail", act_detail, OPERAND_TEXT, { 0 } },
	{ "resets_at", act_resets_at, OPERAND_SUM, { 0 } },
	{ "waits", act_waits, OPERAND_SUM, { 0 } },
	{ "give_up", act_give_up, OPERAND_TEXT, { 0 } },
	{ "fault", act_fault, OPERAND_WORD, { fault_names, FAULT_COUNT } },
	{ "final", act_final, OPERAND_SWITCH, { 0 } },
	{ "skip", act_skip, OPERAND_SWITCH, { 0 } },
};

const struct grammar events_grammar = { verbs, COUNT_OF(verbs), { 0 } };
