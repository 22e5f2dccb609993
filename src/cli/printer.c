#include "cli/printer.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/call.h"
#include "cli/stdout.h"
#include "delivery/report.h"
#include "spool/files.h"
#include "spool/load.h"
#include "view/facts.h"
#include "view/json.h"
#include "view/phrase.h"
#include "view/plain.h"

#define CLEAR_LINE "\r\033[K"

enum {
	CHUNK = 128 * 1024,
	LONG_WAIT = SECOND
};

static void clear_line(struct printer *printer)
{
	if (printer->line_shown)
		stdout_write(STDERR_FILENO, CLEAR_LINE, sizeof(CLEAR_LINE) - 1);
	printer->line_shown = false;
}

static int copy_file(const struct spool *spool, struct spool_path path, int64_t offset, int to)
{
	static char chunk[CHUNK];
	int fd = files_open(spool, path), status = fd < 0 ? fd : 0;

	for (ssize_t got; status == 0 && (got = pread(fd, chunk, sizeof(chunk), offset)) != 0;
	     offset += got)
		status = got < 0 ? spool_fail(spool, "read", path.text)
				 : stdout_write(to, chunk, (size_t)got);
	file_close(&fd);
	return status;
}

/* An agent's answer is prose: it gets a final newline, and loses escapes on a terminal. */
static int print_answer(const struct spool *spool, struct spool_path path, int64_t offset)
{
	struct buffer answer = { 0 }, clean = { 0 };
	int status = files_read(spool, path, &answer);

	if (offset && (size_t)offset <= answer.length)
		buffer_consume(&answer, (size_t)offset);
	if (answer.length && answer.data[answer.length - 1] != '\n')
		buffer_add_char(&answer, '\n');
	if (isatty(STDOUT_FILENO)) {
		text_add_clean(&clean, answer.data, answer.length, true);
		buffer_free(&answer);
		answer = clean;
	}
	if (status == 0)
		status = stdout_finish(&answer);
	buffer_free(&answer);
	return status;
}

static int print_result(const struct printer *printer, const struct notice *notice)
{
	const struct spool *spool = &printer->call->caller.spool;
	const struct job *job = notice->job;
	const struct attempt *last = job_last_attempt(job, job_turn(job, notice->turn));
	int64_t size;
	struct spool_path path = files_result(spool, job, notice->turn, &size);

	if (printer->with_stderr && last && last->stderr_size)
		copy_file(spool, files_of_attempt(job->id, last, FILE_STDERR), 0, STDERR_FILENO);
	if (size == 0 || printer->streamed)
		return 0;

	int status = job->spec.driver
			     ? print_answer(spool, path, notice->result_offset)
			     : copy_file(spool, path, notice->result_offset, STDOUT_FILENO);

	if (status != SPOOL_MISSING)
		return status;
	log_say("the output of job " JOB_ID " has been deleted from the spool", job->id);
	return 0;
}

static bool is_ordinary(const struct notice *notice)
{
	const struct turn *turn = job_turn(notice->job, notice->turn);
	struct list remarks = { 0 };

	phrase_remarks(&remarks, VOICE_PLAIN, notice->job, notice->turn);

	bool ordinary =
		remarks.count == 0 && turn->attempt_count == 1 &&
		(turn->outcome.reason == REASON_NONE || turn->outcome.reason == REASON_EXIT);

	list_free(&remarks);
	return ordinary;
}

/* `run -w` passes on all of the job's stderr instead. */
static void print_stderr_tail(const struct printer *printer, const struct notice *notice)
{
	struct buffer tail = { 0 };

	if (printer->terse && printer->wait)
		return;
	text_add_clean(&tail, notice->stderr_tail.data, notice->stderr_tail.length, true);
	if (tail.length && tail.data[tail.length - 1] != '\n')
		buffer_add_char(&tail, '\n');
	stdout_write(STDERR_FILENO, tail.data, tail.length);
	buffer_free(&tail);
}

static int print_plain(const struct printer *printer, const struct notice *notice)
{
	struct buffer line = { 0 };

	if (print_result(printer, notice) < 0)
		return -1;

	bool silent = printer->terse && is_ordinary(notice);

	/* On a terminal, a result with no final newline would run into what follows on stderr. */
	if ((!silent || (notice->stderr_tail.length && !printer->wait)) &&
	    !notice->job->spec.driver && notice->result.length &&
	    notice->result_size == (int64_t)notice->result.length &&
	    notice->result.data[notice->result.length - 1] != '\n' && isatty(STDOUT_FILENO) &&
	    isatty(STDERR_FILENO))
		stdout_write(STDERR_FILENO, "\n", 1);
	print_stderr_tail(printer, notice);
	if (silent)
		return 0;
	view_status_line(&line, notice->job, notice->turn);
	log_say("%s", line.data);
	buffer_free(&line);
	return 0;
}

struct room printer_room(const struct call *call)
{
	return (struct room){ .bytes = (size_t)call_number(call, "max-bytes", 0) };
}

/* Replaces a report with a line of JSON that holds it, and the ids to acknowledge. */
static void wrap_report(struct buffer *out, const struct notice *notices, size_t count)
{
	json_object *line = json_new_object();
	struct list ids = { 0 };

	for (size_t i = 0; i < count; i++)
		list_add_owned(&ids, facts_notice_id(notices[i].job, notices[i].turn));
	json_set_list(line, "ids", list_view(&ids));
	json_set(line, "text", json_new_bytes(out->data, out->length));
	buffer_truncate(out, 0);
	json_print_line(out, line);
	list_free(&ids);
}

static int print_report(const struct printer *printer, const struct notice *notices, size_t count)
{
	const struct wait *wait = printer->wait;
	struct report report = { .notices = notices,
				 .notice_count = count,
				 .room = printer_room(printer->call),
				 .repeat = printer->repeat,
				 .tools = printer->for_plugin,
				 .unasked = printer->for_plugin,
				 .woken = printer->for_plugin && call_has(printer->call, "follow"),
				 .timed_out = wait && wait->result == WAIT_TIMED_OUT,
				 .left_out = wait ? wait->left_out : 0 };
	struct buffer out = { 0 };

	if (report_write(&out, &printer->call->caller, report, EXTENT_OPEN) < 0)
		return -1;
	if (printer->for_plugin)
		wrap_report(&out, notices, count);
	return stdout_finish(&out);
}

int printer_take(void *context, const struct notice *notices, size_t count)
{
	struct printer *printer = context;
	int status = 0;

	clear_line(printer);
	if (printer->call->format == FORMAT_MARKDOWN)
		return print_report(printer, notices, count);
	for (size_t i = 0; i < count && status == 0; i++)
		status = printer->call->format == FORMAT_JSON
				 ? stdout_json(view_json_notice(&notices[i]))
				 : print_plain(printer, &notices[i]);
	return status;
}

struct receiver printer_receiver(struct printer *printer)
{
	return (struct receiver){ .take = printer_take,
				  .context = printer,
				  .room = printer_room(printer->call),
				  .counts = printer->call->format == FORMAT_JSON,
				  .together = printer->call->format == FORMAT_MARKDOWN };
}

static msec show_line(void *context, size_t settled, size_t total)
{
	struct printer *printer = context;
	msec elapsed = clock_steady() - printer->started_at;
	struct buffer line = { 0 };

	/* A background command must not write over the prompt. */
	if (elapsed >= LONG_WAIT && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
		buffer_printf(&line, CLEAR_LINE "waiting: %zu of %zu settled, %s", settled, total,
			      units_duration(elapsed - elapsed % SECOND).text);
		stdout_write(STDERR_FILENO, line.data, line.length);
		printer->line_shown = true;
	}
	buffer_free(&line);
	return printer->started_at + elapsed - elapsed % SECOND + SECOND;
}

int printer_wait(struct printer *printer, struct wait *wait)
{
	printer->wait = wait;
	printer->started_at = clock_steady();
	wait->receiver = printer_receiver(printer);
	wait->tick = style_of(STDERR_FILENO).columns && !text_equal(getenv("TERM"), "dumb")
			     ? show_line
			     : NULL;

	int status = wait_run(wait, &printer->call->caller);

	clear_line(printer);
	if (status < 0)
		return -1;
	if (wait->result == WAIT_TIMED_OUT)
		log_say("timed out; the jobs go on, and errand wait can be run again");
	if (wait->result == WAIT_NOTHING)
		log_say("there is nothing to wait for");
	return wait->result == WAIT_DONE      ? wait->exit_status
	       : wait->result == WAIT_NOTHING ? EXIT_NOTHING
					      : EXIT_TIMED_OUT;
}

int printer_job(struct call *call, job_id id)
{
	struct job job;

	if (call->format != FORMAT_JSON)
		return 0;
	if (load_job(&job, &call->caller.spool, id, RECORD_PEEK) < 0)
		return -1;

	int status = stdout_json(view_json_job(&job, job.turn_count));

	job_free(&job);
	return status;
}

void printer_others(const struct call *call, size_t count)
{
	if (count && call->format != FORMAT_MARKDOWN)
		log_say("%zu %s for other owners; errand jobs -A lists %s", count,
			count == 1 ? "job runs" : "jobs run", count == 1 ? "it" : "them");
}
