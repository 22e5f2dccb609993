/* The verbs for warnings, errors and usage limits. */
#include "agent/driver/diagnosis.h"
#include "agent/driver/verbs.h"

enum {
	DETAIL_LIMIT = 16
};

#define TIME_LIMIT (100000 * DAY)

void events_warn(struct stream *stream, const char *text, size_t length)
{
	if (!length)
		return;
	buffer_truncate(&stream->warning, 0);
	diagnosis_add_line(&stream->warning, text, length);
	verb_emit(stream, STREAM_WARNING, NULL, &stream->warning);
}

VERB(warning)
{
	const struct buffer *text = verb_value(stream, argument->value, event);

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
	int64_t status = verb_amount(argument, event, 1);

	stream->status = status >= 100 && status <= 599 ? (int)status : 0;
}

VERB(detail)
{
	const struct buffer *text = verb_value(stream, argument->value, event);
	struct buffer line = { 0 };

	if (!text->length || stream->details.count == DETAIL_LIMIT)
		return;
	diagnosis_add_line(&line, text->data, text->length);
	list_add_once(&stream->details, buffer_text(&line));
	buffer_free(&line);
}

static msec time_of(const struct argument *argument, json_object *event, msec unit)
{
	msec time = verb_amount(argument, event, unit);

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
