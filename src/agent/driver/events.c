#include "agent/driver/events.h"

#include <stdlib.h>
#include <string.h>

#include "agent/driver/verbs.h"
#include "base/text.h"

/* Stores `name`, which it takes over, unless it is empty. Returns whether *slot changed. */
static bool replace_name(char **slot, char *name)
{
	bool changed = *name && !text_equal(*slot, name);

	free(changed ? *slot : name);
	if (changed)
		*slot = name;
	return changed;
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

static void note_taken(struct stream *stream)
{
	if (stream->taken && !stream->driver->traits.live)
		return;
	stream->taken = true;
	verb_emit(stream, STREAM_TAKEN, NULL, NULL);
}

void verb_note_content(struct stream *stream)
{
	stream->reply.has_content = stream->started = true;
	if (!stream->driver->confirms)
		note_taken(stream);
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
	if (!replace_name(&stream->session, verb_name(stream, argument->value, event)))
		return;
	stream->state.session = stream->session;
	verb_emit(stream, STREAM_SESSION, NULL,
		  &(struct buffer){ .data = stream->session, .length = strlen(stream->session) });
}

VERB(model)
{
	replace_name(&stream->model, verb_name(stream, argument->value, event));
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
	note_taken(stream);
}

VERB(request)
{
	char *id = verb_name(stream, argument->value, event);
	bool anonymous = !*id;

	if (!replace_name(&stream->request, id) && !anonymous)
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
		verb_emit(stream, STREAM_EMPTY, NULL, NULL);
	stream->reply.ended = true;
}

static bool is_blank(const struct buffer *text)
{
	return strspn(buffer_text(text), " \t\r\n") == text->length;
}

/* Drops the last reply from the answer, but not the text that `keep_answer` kept. */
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
	verb_note_content(stream);
	verb_emit(stream, STREAM_TEXT, NULL, text);
}

VERB(text_delta)
{
	add_text(stream, verb_value(stream, argument->value, event));
	stream->reply.streamed_text |= stream->value.length > 0;
}

VERB(text)
{
	if (!stream->reply.streamed_text)
		add_text(stream, verb_value(stream, argument->value, event));
}

static void add_thinking(struct stream *stream, const struct buffer *text)
{
	if (!text->length)
		return;
	verb_note_content(stream);
	verb_emit(stream, STREAM_THINKING, NULL, text);
}

VERB(thinking_delta)
{
	add_thinking(stream, verb_value(stream, argument->value, event));
	stream->reply.streamed_thinking |= stream->value.length > 0;
}

/* A whole thought ends its line, since another may follow. */
VERB(thinking)
{
	struct buffer *text = &stream->value;

	if (stream->reply.streamed_thinking || !verb_value(stream, argument->value, event)->length)
		return;
	if (text->data[text->length - 1] != '\n')
		buffer_add_char(text, '\n');
	add_thinking(stream, text);
}

VERB(working)
{
	verb_note_content(stream);
	verb_emit(stream, STREAM_THINKING, NULL, NULL);
}

VERB(answer)
{
	if (!verb_value(stream, argument->value, event)->length)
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
	verb_value(stream, argument->value, event);
	stream->structured = stream->value.length ? buffer_take(&stream->value) : NULL;
	stream->state.structured = stream->structured;
	stream->unanswered &= !stream->structured;
}

VERB(cut)
{
	stream->state.cut = true;
}

VERB(final)
{
	if (stream->finished && !stream->driver->traits.live)
		return;
	if (!stream->failed && !stream->driver->traits.live)
		note_taken(stream);
	stream->finished = true;
	end_retrying(stream);

	/* A run with no text may end on a tool call that never returns. That call is its answer. */
	if (stream->state.open_tools && !stream->state.answer.length)
		stream->unanswered = false;
	events_close_tools(stream);
	verb_publish_usage(stream);
	verb_emit(stream, STREAM_FINAL, NULL, NULL);
}

VERB(skip)
{
	stream->skipped = true;
}

void events_apply(struct stream *stream, json_object *event)
{
	stream->skipped = false;
	rule_run(stream->driver->events, event, stream);
	if (stream->driver->protocol_events && !stream->skipped)
		rule_run(stream->driver->protocol_events, event, stream);
	verb_publish_usage(stream);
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
	{ "tool_end", act_tool_end, OPERAND_MAP, { call_members, CALL_MEMBER_COUNT } },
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
