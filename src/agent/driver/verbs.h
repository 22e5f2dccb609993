/* The verbs of a driver's `events` rules, and what they share. events.c has their table. */
#ifndef AGENT_DRIVER_VERBS_H
#define AGENT_DRIVER_VERBS_H

#include "agent/driver/engine.h"
#include "agent/driver/events.h"

#define AMOUNT_LIMIT 1e18
#define UNUSED __attribute__((unused))

/* Defines act_NAME() for the table of verbs. The body sees `stream`, `argument` and `event`. */
#define VERB(name)                                                                                 \
	static void do_##name(struct stream *, const struct argument *, json_object *);            \
	void act_##name(void *stream, const struct argument *argument, json_object *event)         \
	{                                                                                          \
		do_##name(stream, argument, event);                                                \
	}                                                                                          \
	static void do_##name(struct stream *stream, UNUSED const struct argument *argument,       \
			      UNUSED json_object *event)

typedef void event_verb(void *stream, const struct argument *argument, json_object *event);

/* events.c */
event_verb act_session, act_model, act_begin, act_taken, act_request, act_reply_end, act_text_delta,
	act_text, act_thinking_delta, act_thinking, act_working, act_answer, act_keep_answer,
	act_structured, act_cut, act_final, act_skip;

/* verbs_tools.c */
event_verb act_tool_start, act_tool_output, act_tool_end, act_denied, act_outside;

/* verbs_usage.c */
event_verb act_input_tokens, act_output_tokens, act_cost, act_turn_tokens, act_turn_cost,
	act_session_tokens, act_session_cost, act_context_tokens, act_context_window;

/* verbs_errors.c */
event_verb act_warning, act_error, act_status, act_detail, act_resets_at, act_waits, act_give_up,
	act_fault;

/* The members of `tool_start` and `tool_end`. */
enum call_member {
	CALL_ID,
	CALL_NAME,
	CALL_INPUT,
	CALL_OUTPUT,
	CALL_IGNORE,
	CALL_MEMBER_COUNT
};

extern const char *const call_members[CALL_MEMBER_COUNT];

/* Passes an event to the stream's callback. `name` and `text` may be NULL. */
void verb_emit(struct stream *stream, enum stream_event_type type, const char *name,
	       const struct buffer *text);

/* The template's text, which is valid until the next call. */
const struct buffer *verb_value(struct stream *stream, const struct template *template,
				json_object *event);

/* The template's text as one short, clean line; allocated. */
char *verb_name(struct stream *stream, const struct template *template, json_object *event);

/* The argument's number times `unit`, or UNKNOWN if it is negative or absurd. */
int64_t verb_amount(const struct argument *argument, json_object *event, int64_t unit);

/* Notes that the model has produced something, so an earlier warning no longer holds. */
void verb_note_content(struct stream *stream);

/* Copies the meters' totals into the stream's state. */
void verb_publish_usage(struct stream *stream);

#endif
