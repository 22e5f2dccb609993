/*
 * The name of a built-in driver on one line, and then what its CLI prints under --ask. The length
 * of each line decides how errand answers what is asked, and whether it cancels the turn.
 */
#include "fuzz.h"

#include "agent/driver/stream.h"
#include "agent/protocol/protocol.h"

static bool take_output(void *stream, const char *bytes, size_t length)
{
	stream_feed(stream, bytes, length);
	return length % 2;
}

static void require_json_lines(struct buffer *sent)
{
	for (const char *line = buffer_text(sent), *end; *line; line = end + 1) {
		json_object *value;

		end = strchr(line, '\n');
		REQUIRE(end && json_parse(line, (size_t)(end - line), &value) == 0);
		json_object_put(value);
	}
	buffer_free(sent);
}

static void react(struct protocol *protocol, size_t choice)
{
	for (; protocol->inquiries && choice % 4; choice /= 2) {
		REQUIRE(protocol->inquiries->text);
		protocol_answer(protocol, &(struct inquiry_answer){ .allowed = choice % 3,
								    .text = "1, \"x",
								    .explained = choice % 5 });
	}
	if (choice % 61 == 60)
		protocol_cancel(protocol);
	REQUIRE(!protocol->finished || !protocol->inquiries);
}

static void converse(const struct driver *driver, const char *bytes, size_t length)
{
	struct stream *stream = stream_new(driver, NULL, NULL, NULL);
	struct buffer sent = { 0 };
	struct protocol *protocol = protocol_new(&(struct protocol_setup){
		.driver = driver,
		.access = ACCESS_EDIT,
		.ask = true,
		.directory = "/d",
		.session = length % 3 ? NULL : "s",
		.effort = length % 7 ? NULL : "high",
		.to_agent = &sent,
		.on_output = take_output,
		.context = stream,
	});

	protocol_send(protocol, "text", 4, true);
	while (length) {
		const char *end = memchr(bytes, '\n', length);
		size_t piece = end ? (size_t)(end + 1 - bytes) : length;

		protocol_receive(protocol, bytes, piece);
		react(protocol, piece);
		require_json_lines(&sent);
		bytes += piece;
		length -= piece;
	}
	protocol_receive(protocol, "", 0);
	free(protocol_explain(protocol));
	stream_flush(stream);
	protocol_free(protocol);
	stream_free(stream);
	buffer_free(&sent);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "claude", "codex", "copilot", "gemini",
					     "kilo",   "qwen",	"opencode" };
	static struct driver *drivers[COUNT_OF(names)];

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		size_t length = strlen(names[i]);

		if (!drivers[i])
			driver_enable_ask(drivers[i] = memory_check(driver_load(names[i])));
		if (size > length && memcmp(data, names[i], length) == 0)
			converse(drivers[i], (const char *)data + length, size - length);
	}
	return 0;
}
