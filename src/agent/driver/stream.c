#include "agent/driver/stream.h"

#include <stdlib.h>
#include <string.h>

#include "agent/driver/diagnosis.h"
#include "agent/driver/engine.h"
#include "agent/driver/events.h"
#include "agent/driver/reset_time.h"
#include "base/memory.h"
#include "base/units.h"

enum {
	/* A buffer that one long line grew past this is not kept for the next. */
	KEPT_CAPACITY = 256 * 1024
};

struct stream *stream_new(const struct driver *driver, const struct usage *baseline,
			  stream_callback *callback, void *context)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	stream->driver = driver;
	stream->callback = callback;
	stream->context = context;
	stream->state.usage = USAGE_UNKNOWN;
	stream->state.baseline = baseline ? *baseline : USAGE_UNKNOWN;
	if (driver_traits(driver)->reports_tools)
		stream->state.usage.tool_calls = 0;

	/* A killed first run reported tokens but no cost, so this run counts the cost of both. */
	if (stream->state.baseline.tokens != UNKNOWN && stream->state.baseline.cost == UNKNOWN &&
	    driver_traits(driver)->reports_cost)
		stream->state.baseline.cost = 0;
	stream->tokens = meter_start(stream->state.baseline.tokens);
	stream->cost = meter_start(stream->state.baseline.cost);
	return stream;
}

void stream_free(struct stream *stream)
{
	if (!stream)
		return;
	events_close_tools(stream);
	buffer_free(&stream->state.answer);
	list_free(&stream->state.denied);
	list_free(&stream->state.refused_paths);
	for (size_t i = 0; i < OBSTACLE_COUNT; i++)
		free(stream->state.obstacles[i]);
	list_free(&stream->details);
	buffer_free(&stream->line);
	buffer_free(&stream->value);
	buffer_free(&stream->error);
	buffer_free(&stream->warning);
	buffer_free(&stream->fault_text);
	free(stream->session);
	free(stream->model);
	free(stream->structured);
	free(stream->request);
	free(stream);
}

void stream_require_answer(struct stream *stream)
{
	stream->unanswered = true;
}

/* Returns whether the line was an event. */
static bool read_line(struct stream *stream, const char *line, size_t length)
{
	json_object *event = NULL;

	/* A wrapper may leave a byte-order mark or a terminal sequence before an event. */
	const char *start = length ? memchr(line, '{', length) : NULL;

	if (start && (*line == '{' || strchr(" \t\r\033\357", *line)))
		event = json_filter_parse(&stream->driver->filter, start,
					  length - (size_t)(start - line));
	if (stream->line.capacity > KEPT_CAPACITY)
		buffer_free(&stream->line);
	else
		buffer_truncate(&stream->line, 0);

	bool is_event = event != NULL;

	if (event)
		events_apply(stream, event);
	json_object_put(event);
	if (stream->value.capacity > KEPT_CAPACITY)
		buffer_free(&stream->value);
	return is_event;
}

static void read_piece(struct stream *stream, const char *bytes, size_t length, bool ends_line)
{
	static const char too_long[] = "skipped a line of output longer than 128 MiB";

	if (!stream->skipping && length > STREAM_LINE_LIMIT - stream->line.length) {
		buffer_free(&stream->line);
		stream->skipping = true;
		events_warn(stream, too_long, strlen(too_long));
	}
	if (stream->skipping) {
		stream->skipping = !ends_line;
	} else if (ends_line && !stream->line.length) {
		read_line(stream, bytes, length);
	} else {
		buffer_add(&stream->line, bytes, length);
		if (ends_line)
			read_line(stream, stream->line.data, stream->line.length);
	}
}

void stream_feed(struct stream *stream, const char *bytes, size_t length)
{
	while (length) {
		const char *newline = memchr(bytes, '\n', length);
		size_t piece = newline ? (size_t)(newline - bytes) : length;

		read_piece(stream, bytes, piece, newline != NULL);
		bytes += piece + (newline != NULL);
		length -= piece + (newline != NULL);
	}
}

void stream_flush(struct stream *stream)
{
	stream->skipping = false;
	if (stream->line.length)
		stream->truncated = !read_line(stream, stream->line.data, stream->line.length);
}

const struct stream_state *stream_state(const struct stream *stream)
{
	return &stream->state;
}

/* Describes a failure for which the CLI gave no clear reason. */
static void describe_ending(struct stream *stream, int exit_code, const char *last_words)
{
	buffer_printf(&stream->fault_text, "%s ", driver_traits(stream->driver)->name);
	if (stream->failed)
		buffer_add_text(&stream->fault_text, "reported a failure");
	else
		buffer_printf(&stream->fault_text, "exited with %d %s", exit_code,
			      stream->finished ? "after its answer" : "before it finished");
	if (*last_words)
		buffer_printf(&stream->fault_text, ": %s", last_words);
}

enum fault stream_fault(struct stream *stream, int exit_code, const char *stderr_tail,
			const char **error)
{
	bool succeeded = stream->finished && !stream->failed;
	struct buffer cause = { 0 };
	struct symptoms symptoms = {
		.error = !succeeded && stream->error.length ? stream->error.data : NULL,
		.status = succeeded ? 0 : stream->status,
		.details = list_view(&stream->details),
		.stderr_tail = stderr_tail,
		.exit_code = exit_code,
		.started = stream->started,
		.truncated = stream->truncated,
		.unanswered = stream->unanswered,
	};

	if (succeeded && exit_code == 0) {
		*error = stream->unanswered ? "it stopped after a tool call, with no answer" : NULL;
		return stream->unanswered ? FAULT_EMPTY : FAULT_NONE;
	}

	enum fault fault = diagnosis_find(stream->driver, &symptoms, &cause);

	/* The CLI did answer. A class taken from an old line on stderr would repeat its work. */
	if (succeeded)
		fault = FAULT_OTHER;
	buffer_free(&stream->fault_text);
	if (cause.length && (symptoms.error || fault != FAULT_OTHER))
		buffer_add_text(&stream->fault_text, cause.data);
	else
		describe_ending(stream, exit_code, buffer_text(&cause));
	buffer_free(&cause);
	*error = stream->fault_text.data;
	return stream->fault ? stream->fault : fault;
}

enum fault stream_retry_fault(struct stream *stream, const char **error)
{
	const struct symptoms symptoms = { .error = buffer_text(&stream->warning),
					   .details = list_view(&stream->details) };

	buffer_free(&stream->fault_text);
	if (!stream->state.hopeless)
		buffer_printf(&stream->fault_text,
			      "%s was told to wait for %s: ", driver_traits(stream->driver)->name,
			      units_duration(stream->state.waits).text);

	enum fault fault = diagnosis_find(stream->driver, &symptoms, &stream->fault_text);

	*error = stream->fault_text.data;

	/* Whatever its words, a provider that names a time to come back is imposing a limit. */
	return stream->state.hopeless || fault == FAULT_QUOTA ? fault : FAULT_RATE_LIMIT;
}

msec stream_resets_at(const struct stream *stream, msec now, const char *zone)
{
	msec at = stream->state.resets_at;

	for (size_t i = 0; !at && i < stream->details.count; i++)
		at = reset_time_find(stream->details.items[i], now, zone);
	return at ? at : reset_time_find(buffer_text(&stream->fault_text), now, zone);
}
