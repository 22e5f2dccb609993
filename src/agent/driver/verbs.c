#include "agent/driver/verbs.h"

#include "base/text.h"

enum {
	NAME_LIMIT = 1024 /* of a session, model, tool or call */
};

void verb_emit(struct stream *stream, enum stream_event_type type, const char *name,
	       const struct buffer *text)
{
	struct stream_event event = { type, name ? name : "", text ? buffer_text(text) : "",
				      text ? text->length : 0, NULL };

	if (stream->callback)
		stream->callback(stream->context, &event);
}

const struct buffer *verb_value(struct stream *stream, const struct template *template,
				json_object *event)
{
	buffer_truncate(&stream->value, 0);
	template_expand(template, event, &stream->value);
	return &stream->value;
}

char *verb_name(struct stream *stream, const struct template *template, json_object *event)
{
	const struct buffer *value = verb_value(stream, template, event);
	struct buffer name = { 0 };

	text_add_clean(&name, buffer_text(value),
		       text_cut(buffer_text(value), value->length, NAME_LIMIT), false);
	return buffer_take(&name);
}

int64_t verb_amount(const struct argument *argument, json_object *event, int64_t unit)
{
	double amount = template_number(argument->value, event, true) * (double)unit;

	return amount < 0 || amount > AMOUNT_LIMIT ? UNKNOWN : (int64_t)(amount + 0.5);
}
