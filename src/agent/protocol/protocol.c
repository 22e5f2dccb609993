#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "agent/protocol/type.h"
#include "base/text.h"

enum {
	INQUIRY_LIMIT = 64,
	BACKLOG_LIMIT = 1024 * 1024, /* bytes of answers that the agent has not read */
	ESCAPE_LENGTH = 6	     /* the most that one byte of a message takes in JSON */
};

void protocol_send_line(struct protocol *protocol, const char *text, size_t length, bool first)
{
	driver_encode(protocol->setup.driver, text, length, first, protocol->setup.to_agent);
}

static const struct protocol_type stream_protocol = {
	.size = sizeof(struct protocol),
	.send = protocol_send_line,
};

struct protocol *protocol_new(const struct protocol_setup *setup)
{
	static const struct protocol_type *const types[PROTOCOL_COUNT] = {
		[PROTOCOL_STREAM] = &stream_protocol,
		[PROTOCOL_ACP] = &acp_protocol,
		[PROTOCOL_CLAUDE] = &claude_protocol,
		[PROTOCOL_CODEX] = &codex_protocol,
	};
	const struct protocol_type *type = types[driver_traits(setup->driver)->protocol.kind];
	struct protocol *protocol = xcalloc(1, type->size);

	protocol->type = type;
	protocol->setup = *setup;
	return protocol;
}

static struct inquiry *unlink_inquiry(struct inquiry **link)
{
	struct inquiry *inquiry = *link;

	*link = inquiry->next;
	return inquiry;
}

static void drop_inquiries(struct protocol *protocol)
{
	while (protocol->inquiries)
		inquiry_free(unlink_inquiry(&protocol->inquiries));
}

void protocol_free(struct protocol *protocol)
{
	if (!protocol)
		return;
	if (protocol->type->release)
		protocol->type->release(protocol);
	drop_inquiries(protocol);
	jsonrpc_reader_free(&protocol->reader);
	free(protocol->explanation);
	free(protocol);
}

bool protocol_is_two_way(const struct protocol *protocol)
{
	return protocol->type->take != NULL;
}

void protocol_send(struct protocol *protocol, const char *text, size_t length, bool first)
{
	protocol->message_bytes += length;
	protocol->type->send(protocol, text, length, first);
}

/*
 * A line that does not start as an object is a banner or a log, which many CLIs let slip. A last
 * line that is cut short is no fault either: the CLI died, and its exit says why.
 */
static void take_line(struct protocol *protocol, const char *line, size_t length, bool is_last)
{
	bool is_object = line[strspn(line, " \t")] == '{';
	json_object *value = NULL;

	if (length > RPC_LINE_LIMIT)
		protocol_fail(protocol, "other", "sent a line of more than %d MiB",
			      RPC_LINE_LIMIT >> 20);
	else if (protocol->setup.to_agent->length >
		 protocol->message_bytes * ESCAPE_LENGTH + BACKLOG_LIMIT)
		protocol_fail(protocol, "other", "keeps asking, and does not read the answers");
	else if (is_object && json_parse(line, length, &value) == 0)
		protocol->type->take(protocol, value, line, length + 1);
	else if (is_object && !is_last)
		protocol_fail(protocol, "other", "sent broken JSON: %.*s",
			      (int)text_cut(line, length, PROTOCOL_QUOTE_LIMIT), line);
	else
		protocol_output(protocol, line, length + 1);
	json_object_put(value);
}

static void receive_lines(struct protocol *protocol, const char *bytes, size_t length)
{
	struct jsonrpc_reader *reader = &protocol->reader;
	bool at_end = length == 0;
	const char *line;

	if (!at_end)
		jsonrpc_reader_add(reader, bytes, length);
	else if (reader->start < reader->bytes.length)
		jsonrpc_reader_add(reader, "\n", 1);
	while (!protocol->finished && jsonrpc_reader_next(reader, &line, &length))
		take_line(protocol, line, length, at_end);
}

void protocol_receive(struct protocol *protocol, const char *bytes, size_t length)
{
	if (!protocol_is_two_way(protocol) && length)
		protocol_output(protocol, bytes, length);
	else if (protocol_is_two_way(protocol) && !protocol->finished)
		receive_lines(protocol, bytes, length);
}

static bool next_is_about(const struct protocol *protocol, const json_object *request)
{
	return protocol->inquiries && protocol->inquiries->request == request;
}

void protocol_answer(struct protocol *protocol, const struct inquiry_answer *answer)
{
	struct inquiry *inquiry = unlink_inquiry(&protocol->inquiries);

	if (answer->text)
		protocol->message_bytes += strlen(answer->text);
	if (inquiry->key && answer->allowed)
		json_set_text(inquiry->answers, inquiry->key, answer->text ? answer->text : "");
	while (!answer->allowed && next_is_about(protocol, inquiry->request))
		inquiry_free(unlink_inquiry(&protocol->inquiries));
	if (!next_is_about(protocol, inquiry->request))
		protocol->type->answer(protocol, inquiry, answer);
	inquiry_free(inquiry);
}

static char *explain_now(const struct protocol *protocol)
{
	return !protocol->finished && protocol->type->explain ? protocol->type->explain(protocol)
							      : NULL;
}

bool protocol_cancel(struct protocol *protocol)
{
	free(protocol->explanation);
	protocol->explanation = explain_now(protocol);

	bool asked =
		!protocol->finished && protocol->type->cancel && protocol->type->cancel(protocol);

	drop_inquiries(protocol);
	return asked;
}

char *protocol_explain(const struct protocol *protocol)
{
	return protocol->explanation ? xstrdup(protocol->explanation) : explain_now(protocol);
}

bool protocol_output(struct protocol *protocol, const char *bytes, size_t length)
{
	return protocol->setup.on_output(protocol->setup.context, bytes, length);
}

json_object *protocol_new_note(const char *kind)
{
	json_object *note = json_new_object();

	json_set_text(note, "errand", kind);
	return note;
}

void protocol_note(struct protocol *protocol, json_object *note)
{
	struct buffer line = { 0 };

	json_print_line(&line, note);
	protocol_output(protocol, line.data, line.length);
	buffer_free(&line);
}

void protocol_end(struct protocol *protocol, json_object *note)
{
	protocol->finished = true;
	protocol->announced_tools = 0;
	drop_inquiries(protocol);
	protocol_note(protocol, note);
}

void protocol_fail(struct protocol *protocol, const char *fault, const char *format, ...)
{
	json_object *note = protocol_new_note("end");
	struct buffer text = { 0 };
	va_list arguments;

	buffer_printf(&text, "%s ", driver_traits(protocol->setup.driver)->name);
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	json_set_text(json_set(note, "error", json_new_object()), "message", text.data);
	json_set_text(note, "fault", fault);
	protocol_end(protocol, note);
	buffer_free(&text);
}

void protocol_note_denial(struct protocol *protocol, const struct inquiry *inquiry,
			  const struct inquiry_answer *answer)
{
	json_object *note = protocol_new_note("denied");

	json_set_text(note, "name", inquiry->tool);
	json_set_text(note, "path", answer->path);
	protocol_note(protocol, note);
}

struct inquiry *protocol_add_inquiry(struct protocol *protocol, json_object *request)
{
	struct inquiry **link = &protocol->inquiries;
	json_object *answers = NULL;
	size_t count = 0;

	for (; *link; link = &(*link)->next, count++)
		if ((*link)->request == request)
			answers = (*link)->answers;
	if (count == INQUIRY_LIMIT)
		protocol_fail(protocol, "other", "asked more than %d things at once",
			      INQUIRY_LIMIT);
	if (protocol->finished)
		return NULL;
	*link = xcalloc(1, sizeof(**link));
	(*link)->number = ++protocol->inquiries_made;
	(*link)->request = json_object_get(request);
	(*link)->answers = answers ? json_object_get(answers) : json_new_object();
	return *link;
}

struct inquiry *protocol_add_question(struct protocol *protocol, json_object *request,
				      const char *key, const char *text)
{
	struct inquiry *inquiry = protocol_add_inquiry(protocol, request);

	if (inquiry) {
		inquiry->key = xstrdup(key ? key : "");
		inquiry->text = xstrdup(text && *text ? text : "(no text)");
	}
	return inquiry;
}

void protocol_add_questions(struct protocol *protocol, json_object *request, json_object *questions,
			    const char *key)
{
	for (size_t i = 0; i < json_length(questions) && !protocol->finished; i++) {
		json_object *question = json_object_array_get_idx(questions, i);
		struct inquiry *inquiry = protocol_add_question(
			protocol, request,
			key ? json_get_text(question, key) : text_printf("%zu", i).text,
			json_get_text(question, "question"));

		if (inquiry)
			inquiry_add_options(inquiry, json_get(question, "options"), "label");
	}
}

void protocol_withdraw(struct protocol *protocol, const char *key, json_object *id)
{
	for (struct inquiry **link = &protocol->inquiries; *link;) {
		if (json_object_equal(json_get((*link)->request, key), id))
			inquiry_free(unlink_inquiry(link));
		else
			link = &(*link)->next;
	}
}
