#include "cli/log_printer.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/stdout.h"
#include "keeper/launch.h"
#include "view/phrase.h"
#include "view/transcript.h"

enum {
	LONGEST_PIECE = 64 * 1024 /* a longer line is printed in pieces */
};

struct printing {
	const struct log_printer *printer;
	struct call *call;
	struct driver *driver;
	struct transcript *transcript;
	struct style style;
	struct buffer text; /* yet to be printed */
	bool in_step;	    /* a check or a setup has had its heading, but not its ending */
	bool mid_line;	    /* the last byte printed was not a newline */
};

/*
 * The length of the line that starts at `from`, or 0 if more of it may be on its way. A very long
 * line is split between characters.
 */
static size_t next_line(const struct buffer *text, size_t from, bool at_end)
{
	const char *start = buffer_text(text) + from;
	size_t left = text->length - from, length = text_cut(start, left, LONGEST_PIECE);
	const char *newline = memchr(start, '\n', length);

	if (newline)
		return (size_t)(newline - start) + 1;
	return length < left || at_end ? length : 0;
}

static int print_json(struct printing *printing, const struct job *job,
		      const struct attempt *attempt, enum attempt_file file, bool at_end)
{
	struct buffer *text = &printing->text, out = { 0 };
	size_t done = 0;

	for (size_t length; (length = next_line(text, done, at_end)); done += length) {
		json_object *line = json_new_object();

		json_set_id(line, "id", job->id);
		json_set_count(line, "turn", attempt->turn);
		json_set_count(line, "attempt", job_shown_number(job, attempt));
		if (attempt->kind != ATTEMPT_WORK)
			json_set_text(line, "kind", attempt_kind_names[attempt->kind]);
		json_set_text(line, "stream", file == FILE_STDOUT ? "stdout" : "stderr");
		json_set(line, "text", json_new_bytes(text->data + done, length));
		json_print_line(&out, line);
	}
	buffer_consume(text, done);
	return stdout_finish(&out);
}

/* "--- check: make test" before the output, and "--- check failed (exit 2)" after it. */
static void add_step_line(struct buffer *out, const struct style *style, const struct job *job,
			  const struct attempt *attempt, bool ending)
{
	const char *command =
		attempt->kind == ATTEMPT_CHECK ? job->spec.check : job->spec.worktree.setup;
	bool passed = attempt->outcome.reason == REASON_NONE;
	struct buffer line = { 0 };

	buffer_printf(&line, "--- %s", attempt_kind_names[attempt->kind]);
	if (!ending && command) {
		buffer_add_text(&line, ": ");
		phrase_quote(&line, VOICE_PLAIN, command);
	} else if (ending && passed) {
		buffer_add_text(&line, attempt->kind == ATTEMPT_CHECK ? " passed" : " done");
	} else if (ending && attempt->outcome.exit_code > 0) {
		buffer_printf(&line, " failed (exit %" PRId64 ")", attempt->outcome.exit_code);
	} else if (ending && attempt->outcome.signal > 0 &&
		   (attempt->outcome.reason == REASON_CHECK ||
		    attempt->outcome.reason == REASON_SETUP)) {
		buffer_printf(&line, " failed (signal %" PRId64 ")", attempt->outcome.signal);
	} else if (ending) {
		buffer_add_char(&line, ' ');
		phrase_outcome(&line, &attempt->outcome);
	}
	style_add(out, style,
		  !ending  ? COLOUR_BOLD
		  : passed ? COLOUR_GOOD
			   : COLOUR_BAD,
		  line.data, line.length);
	buffer_add_char(out, '\n');
	buffer_free(&line);
}

/* Prints what a check or a setup has written, as clean text between two lines that name it. */
static int print_step(struct printing *printing, const struct job *job,
		      const struct attempt *attempt, bool at_end)
{
	int fd = printing->printer->apart ? STDERR_FILENO : STDOUT_FILENO;
	struct style style = style_of(fd);
	struct buffer *text = &printing->text, out = { 0 };
	size_t done = 0;

	if (!printing->in_step) {
		buffer_add(&out, "\n", printing->mid_line);
		add_step_line(&out, &style, job, attempt, false);
	}
	printing->in_step = !at_end;
	printing->mid_line = false;
	for (size_t length; (length = next_line(text, done, at_end)); done += length) {
		text_add_clean(&out, text->data + done, length, true);
		buffer_add(&out, "\n", text->data[done + length - 1] != '\n');
	}
	buffer_consume(text, done);
	if (at_end && attempt->ended_at)
		add_step_line(&out, &style, job, attempt, true);

	int status = stdout_write(fd, out.data, out.length);

	buffer_free(&out);
	return status;
}

static void end_transcript(struct printing *printing)
{
	if (printing->transcript)
		transcript_finish(printing->transcript);
	driver_free(printing->driver);
	printing->transcript = NULL;
	printing->driver = NULL;
}

/* Each attempt is read with its own driver, since --fallback can change it. */
static int transcribe(struct printing *printing, const struct job *job,
		      const struct attempt *attempt, const char *bytes, size_t length)
{
	if (length == 0) {
		end_transcript(printing);
		return 0;
	}
	if (!printing->transcript) {
		printing->driver =
			launch_attempt_driver(&printing->call->caller.spool, job, attempt);
		if (!printing->driver)
			return -1;
		printing->transcript =
			transcript_new(printing->driver, &printing->style, &printing->text);
	}
	transcript_feed(printing->transcript, bytes, length);
	return 0;
}

static int copy(struct printing *printing, int fd, const char *bytes, size_t length)
{
	if (length)
		printing->mid_line = bytes[length - 1] != '\n';
	return stdout_write(fd, bytes, length);
}

static int take(void *context, const struct job *job, const struct attempt *attempt,
		enum attempt_file file, const char *bytes, size_t length)
{
	struct printing *printing = context;
	bool json = printing->call->format == FORMAT_JSON;

	if (attempt->kind != ATTEMPT_WORK && (!json || printing->printer->apart)) {
		buffer_add(&printing->text, bytes, length);
		return print_step(printing, job, attempt, length == 0);
	}
	if (file == FILE_STDERR && printing->printer->apart) {
		copy(printing, STDERR_FILENO, bytes, length);
		return 0;
	}
	if (file == FILE_STDOUT && job->spec.driver && !printing->printer->raw) {
		if (transcribe(printing, job, attempt, bytes, length) < 0)
			return -1;
	} else if (json) {
		buffer_add(&printing->text, bytes, length);
	} else {
		return copy(printing, STDOUT_FILENO, bytes, length);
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

	end_transcript(&printing);
	buffer_free(&printing.text);
	return status;
}
