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

struct printing {
	const struct log_printer *printer;
	struct call *call;
	struct driver *driver;
	struct transcript *transcript;
	struct style style;
	struct buffer text; /* yet to be printed */
};

/* Prints one JSON object for each line. A very long line is split between characters. */
static int print_json(struct printing *printing, const struct job *job,
		      const struct attempt *attempt, enum attempt_file file, bool at_end)
{
	struct buffer *text = &printing->text, out = { 0 };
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
	return stdout_finish(&out);
}

static int transcribe(struct printing *printing, const struct job *job, const char *bytes,
		      size_t length)
{
	if (!printing->driver &&
	    !(printing->driver = launch_driver(&printing->call->caller.spool, job)))
		return -1;
	if (!printing->transcript)
		printing->transcript =
			transcript_new(printing->driver, &printing->style, &printing->text);
	if (length) {
		transcript_feed(printing->transcript, bytes, length);
	} else {
		transcript_finish(printing->transcript);
		printing->transcript = NULL;
	}
	return 0;
}

static int take(void *context, const struct job *job, const struct attempt *attempt,
		enum attempt_file file, const char *bytes, size_t length)
{
	struct printing *printing = context;
	bool json = printing->call->format == FORMAT_JSON;

	if (file == FILE_STDERR && printing->printer->apart) {
		stdout_write(STDERR_FILENO, bytes, length);
		return 0;
	}
	if (file == FILE_STDOUT && job->spec.driver && !printing->printer->raw) {
		if (transcribe(printing, job, bytes, length) < 0)
			return -1;
	} else if (json) {
		buffer_add(&printing->text, bytes, length);
	} else {
		return stdout_write(STDOUT_FILENO, bytes, length);
	}
	return json ? print_json(printing, job, attempt, file, length == 0)
		    : stdout_finish(&printing->text);
}

int log_printer_run(const struct log_printer *printer, struct call *call)
{
	struct printing printing = { .printer = printer, .call = call };
	struct follow follow = printer->follow;

	if (call->format == FORMAT_TEXT)
		printing.style = style_of(STDOUT_FILENO);
	follow.take = take;
	follow.context = &printing;

	int status = follow_run(&follow, &call->caller);

	if (printing.transcript)
		transcript_finish(printing.transcript);
	if (printing.driver)
		driver_free(printing.driver);
	buffer_free(&printing.text);
	return status;
}
