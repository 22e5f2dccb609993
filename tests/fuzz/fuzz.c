#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/driver/stream.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "view/transcript.h"

const char *fuzz_file(const uint8_t *data, size_t size)
{
	static char *path;

	if (!path)
		path = xasprintf("%s/input.md", getenv("HOME"));

	/* Some file systems flush a file that is truncated and written again. */
	unlink(path);
	REQUIRE(file_write(AT_FDCWD, path, data, size, false) == 0);
	return path;
}

void fuzz_require_json(struct buffer *text)
{
	json_object *value;

	REQUIRE(!strchr(buffer_text(text), '\n'));
	REQUIRE(json_parse(text->data, text->length, &value) == 0);
	json_object_put(value);
	buffer_free(text);
}

static void take_event(void *context, const struct stream_event *event)
{
	REQUIRE(event->name && event->text);
	buffer_add(context, event->text, event->length);
}

/* Returns the verdict, and adds the text of each event to `told`. */
static enum fault read_events(const struct driver *driver, const char *bytes, size_t length,
			      size_t cut, struct buffer *told)
{
	struct stream *stream = stream_new(driver, NULL, take_event, told);
	const char *error = NULL;

	stream_feed(stream, bytes, cut);
	stream_feed(stream, bytes + cut, length - cut);
	stream_flush(stream);

	enum fault fault = stream_fault(stream, 0, "", &error);

	REQUIRE(fault == FAULT_NONE || error);
	stream_free(stream);
	return fault;
}

void fuzz_events(const struct driver *driver, const char *bytes, size_t length)
{
	struct buffer whole = { 0 }, pieces = { 0 }, shown = { 0 };
	struct style style = { .columns = 40 };
	struct transcript *transcript = transcript_new(driver, &style, &shown);

	REQUIRE(read_events(driver, bytes, length, 0, &whole) ==
		read_events(driver, bytes, length, length / 2, &pieces));
	REQUIRE(whole.length == pieces.length &&
		memcmp(buffer_text(&whole), buffer_text(&pieces), whole.length) == 0);

	transcript_feed(transcript, bytes, length);
	transcript_finish(transcript);
	REQUIRE(!memchr(buffer_text(&shown), '\033', shown.length));
	buffer_free(&whole);
	buffer_free(&pieces);
	buffer_free(&shown);
}
