#include "cli/log_printer.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/stdout.h"
#include "keeper/launch.h"
#include "view/transcript.h"

enum {
	JSON_TEXT_LIMIT = 64 * 1024
};

struct relaying {
	const struct relay *relay;
	struct call *call;
	struct driver *driver;
	struct transcript *transcript;
	struct style style;
	struct buffer text; /* yet to be printed */
};

/* A line to an object, and a long one in pieces that are cut between characters. */
static int print_json(struct relaying *relaying, const struct job *job,
		      const struct attempt *attempt, enum attempt_file file, bool at_end)
{
	struct buffer *text = &relaying->text, out = { 0 };
	size_t done = 0;

	while (done < text->length) {
		const char *start = text->data + done;
		size_t left = text->length - done, length = text_cut(start, left, JSON_TEXT_LIMIT);
		const char *newline = memchr(start, '\n', length);

		if (!newline && length == left && !at_end)
			break;
		length = newline ? (size_t)(newline - start) + 1 : length;
		done += length;

		json_object *line = json_new_object();

		json_set_id(line, "id", job->id);
		json_set_count(line, "turn", attempt->turn);
		json_set_count(line, "attempt", attempt->number);
		json_set_text(line, "stream", file == FILE_STDOUT ? "stdout" : "stderr");
		json_set(line, "text", json_new_bytes(start, length));
		json_print_line(&out, line);
	}
	buffer_consume(text, done);
	return output_finish(&out);
}

static int transcribe(struct relaying *relaying, const struct job *job, const char *bytes,
		      size_t length)
{
	if (!relaying->driver &&
	    !(relaying->driver = launch_driver(&relaying->call->session.spool, job)))
		return -1;
	if (!relaying->transcript)
		relaying->transcript =
			transcript_new(relaying->driver, &relaying->style, &relaying->text);
	if (length) {
		transcript_feed(relaying->transcript, bytes, length);
	} else {
		transcript_finish(relaying->transcript);
		relaying->transcript = NULL;
	}
	return 0;
}

static int take(void *context, const struct job *job, const struct attempt *attempt,
		enum attempt_file file, const char *bytes, size_t length)
{
	struct relaying *relaying = context;
	bool json = relaying->call->format == FORMAT_JSON;

	if (file == FILE_STDERR && relaying->relay->apart) {
		output_write(STDERR_FILENO, bytes, length);
		return 0;
	}
	if (file == FILE_STDOUT && job->spec.driver && !relaying->relay->raw) {
		if (transcribe(relaying, job, bytes, length) < 0)
			return -1;
	} else if (json) {
		buffer_add(&relaying->text, bytes, length);
	} else {
		return output_write(STDOUT_FILENO, bytes, length);
	}
	return json ? print_json(relaying, job, attempt, file, length == 0)
		    : output_finish(&relaying->text);
}

int relay_run(const struct relay *relay, struct call *call)
{
	struct relaying relaying = { .relay = relay, .call = call };
	struct follow follow = relay->follow;

	if (call->format == FORMAT_TEXT)
		relaying.style = style_of(STDOUT_FILENO);
	follow.take = take;
	follow.context = &relaying;

	int status = follow_run(&follow, &call->session);

	if (relaying.transcript)
		transcript_finish(relaying.transcript);
	if (relaying.driver)
		driver_free(relaying.driver);
	buffer_free(&relaying.text);
	return status;
}
