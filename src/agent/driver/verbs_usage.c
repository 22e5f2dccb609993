/* The verbs that count tokens and cost. */
#include "agent/driver/verbs.h"
#include "base/units.h"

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
	count_tokens(stream, &stream->reply.input_tokens, verb_amount(argument, event, 1));
}

VERB(output_tokens)
{
	count_tokens(stream, &stream->reply.output_tokens, verb_amount(argument, event, 1));
}

VERB(cost)
{
	raise_to(&stream->cost, &stream->reply.cost, verb_amount(argument, event, DOLLAR));
}

VERB(turn_tokens)
{
	meter_turn(&stream->tokens, verb_amount(argument, event, 1));
}

VERB(turn_cost)
{
	meter_turn(&stream->cost, verb_amount(argument, event, DOLLAR));
}

VERB(session_tokens)
{
	meter_session(&stream->tokens, verb_amount(argument, event, 1));
}

VERB(session_cost)
{
	meter_session(&stream->cost, verb_amount(argument, event, DOLLAR));
}

VERB(context_tokens)
{
	int64_t tokens = verb_amount(argument, event, 1);

	if (tokens > 0)
		stream->state.usage.context_tokens = tokens;
}

VERB(context_window)
{
	double window = template_number(argument->value, event, false);

	if (window > 0 && window < AMOUNT_LIMIT)
		stream->state.usage.context_window = (int64_t)window;
}

void verb_publish_usage(struct stream *stream)
{
	struct stream_state *state = &stream->state;
	bool changed = stream->tokens.total > 0 && stream->tokens.total != state->usage.tokens;

	state->usage.tokens = stream->tokens.total;
	state->usage.cost = stream->cost.total;
	state->baseline.tokens = meter_baseline(&stream->tokens);
	state->baseline.cost = meter_baseline(&stream->cost);
	if (changed && stream->reply.has_content)
		verb_emit(stream, STREAM_USAGE, NULL, NULL);
}
