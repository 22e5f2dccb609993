#include "view/transcript.h"

#include <stdlib.h>
#include <string.h>

#include "agent/driver/stream.h"
#include "base/memory.h"
#include "base/text.h"
#include "view/width.h"

enum {
	OUTPUT_LINES = 5,   /* how many lines of a tool's output are shown */
	LINE_COLUMNS = 200, /* the width of a tool's call and output, if not on a terminal */
	LONGEST_HELD = 64   /* the longest unfinished escape sequence that is held back */
};

enum prose {
	PROSE_NONE,
	PROSE_REPLY,
	PROSE_THOUGHT
};

struct transcript {
	struct stream *stream;
	struct style style;
	struct buffer *out;

	enum prose prose;   /* what the last delta was part of */
	struct buffer held; /* an unfinished character or escape sequence at that delta's end */
	bool mid_line;
};

/* Where an escape sequence or a character starts that the bytes leave unfinished, or `length`. */
static size_t finished_length(const char *bytes, size_t length)
{
	size_t at = length;

	while (at > 0 && length - at < LONGEST_HELD && bytes[at - 1] >= 0x20 &&
	       bytes[at - 1] < 0x40)
		at--;
	if (at >= 2 && bytes[at - 1] == '[' && bytes[at - 2] == '\033')
		return at - 2;
	if (length > 0 && bytes[length - 1] == '\033')
		return length - 1;

	for (size_t back = 1; back < 4 && back <= length; back++) {
		unsigned char lead = (unsigned char)bytes[length - back];
		size_t size = 1 + (size_t)(lead >= 0xc0) + (size_t)(lead >= 0xe0) +
			      (size_t)(lead >= 0xf0);

		if ((lead & 0xc0) != 0x80)
			return size > back ? length - back : length;
	}
	return length;
}

static void release(struct transcript *transcript, size_t length)
{
	struct buffer clean = { 0 };

	text_add_clean(&clean, transcript->held.data, length, true);
	buffer_consume(&transcript->held, length);
	style_add(transcript->out, &transcript->style,
		  transcript->prose == PROSE_THOUGHT ? COLOUR_DIM : COLOUR_NONE, clean.data,
		  clean.length);
	if (clean.length > 0)
		transcript->mid_line = clean.data[clean.length - 1] != '\n';
	buffer_free(&clean);
}

static void end_prose(struct transcript *transcript)
{
	release(transcript, transcript->held.length);
	if (transcript->mid_line)
		buffer_add_char(transcript->out, '\n');
	transcript->mid_line = false;
	transcript->prose = PROSE_NONE;
}

static void add_prose(struct transcript *transcript, enum prose prose,
		      const struct stream_event *event)
{
	struct buffer *held = &transcript->held;

	if (event->length == 0)
		return;
	if (prose != transcript->prose) {
		end_prose(transcript);
		transcript->prose = prose;
		if (prose == PROSE_THOUGHT)
			buffer_add_text(held, "(thinking) ");
	}
	buffer_add(held, event->text, event->length);
	release(transcript, finished_length(held->data, held->length));
}

static void add_line(struct transcript *transcript, enum colour colour, const char *lead,
		     const char *bytes, size_t length, size_t columns)
{
	struct buffer clean = { 0 }, line = { 0 };

	end_prose(transcript);
	text_add_clean(&clean, lead, strlen(lead), false);
	text_add_clean(&clean, bytes, length, false);
	width_add(&line, clean.data, clean.length, columns);
	style_add(transcript->out, &transcript->style, colour, line.data, line.length);
	buffer_add_char(transcript->out, '\n');
	buffer_free(&clean);
	buffer_free(&line);
}

static size_t line_columns(const struct transcript *transcript)
{
	return transcript->style.columns > 0 ? (size_t)transcript->style.columns : LINE_COLUMNS;
}

static void add_call(struct transcript *transcript, const struct stream_event *event)
{
	char *lead = xasprintf("> %s%s", event->name, event->length ? " " : "");

	add_line(transcript, COLOUR_BOLD, lead, event->text, event->length,
		 line_columns(transcript));
	free(lead);
}

static void add_output(struct transcript *transcript, const struct stream_event *event)
{
	size_t lines = 0;

	for (size_t at = 0, length; at < event->length; at += length + 1) {
		const char *line = event->text + at, *end = memchr(line, '\n', event->length - at);

		length = end ? (size_t)(end - line) : event->length - at;
		if (++lines <= OUTPUT_LINES)
			add_line(transcript, COLOUR_DIM, "  | ", line, length,
				 line_columns(transcript));
	}
	if (lines > OUTPUT_LINES) {
		char *rest = xasprintf("  (%zu lines in all)", lines);

		add_line(transcript, COLOUR_DIM, rest, "", 0, SIZE_MAX);
		free(rest);
	}
}

static void on_event(void *context, const struct stream_event *event)
{
	struct transcript *transcript = context;

	switch (event->type) {
	case STREAM_TEXT:
		/* If this text is the whole answer so far, it starts a new reply. */
		if (stream_state(transcript->stream)->answer.length == event->length)
			end_prose(transcript);
		add_prose(transcript, PROSE_REPLY, event);
		break;
	case STREAM_THINKING:
		add_prose(transcript, PROSE_THOUGHT, event);
		break;
	case STREAM_TOOL_START:
		add_call(transcript, event);
		break;
	case STREAM_TOOL_END:
		add_output(transcript, event);
		break;
	case STREAM_WARNING:
		add_line(transcript, COLOUR_WARN, "! ", event->text, event->length, SIZE_MAX);
		break;
	case STREAM_TAKEN:
	case STREAM_FINAL:
		end_prose(transcript);
		break;
	default:
		break;
	}
}

struct transcript *transcript_new(const struct driver *driver, const struct style *style,
				  struct buffer *out)
{
	struct transcript *transcript = xcalloc(1, sizeof(*transcript));

	transcript->style = *style;
	transcript->out = out;
	transcript->stream = stream_new(driver, NULL, on_event, transcript);
	return transcript;
}

void transcript_feed(struct transcript *transcript, const char *bytes, size_t length)
{
	stream_feed(transcript->stream, bytes, length);
}

void transcript_finish(struct transcript *transcript)
{
	stream_flush(transcript->stream);
	end_prose(transcript);
	stream_free(transcript->stream);
	buffer_free(&transcript->held);
	free(transcript);
}
