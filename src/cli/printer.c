#include "cli/printer.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/stdout.h"
#include "delivery/report.h"
#include "spool/files.h"
#include "spool/load.h"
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

static int copy_file(const struct spool *spool, struct spool_path path, int to)
{
	static char chunk[CHUNK];
	int fd = files_open(spool, path), status = fd < 0 ? fd : 0;

	for (ssize_t got; status == 0 && (got = read(fd, chunk, sizeof(chunk))) != 0;)
		status = got < 0 ? spool_fail(spool, "read", path.text)
				 : stdout_write(to, chunk, (size_t)got);
	file_close(&fd);
	return status;
}

/* An agent's answer is prose: it gets a final newline, and loses escapes on a terminal. */
static int print_answer(const struct spool *spool, struct spool_path path)
{
	struct buffer answer = { 0 }, clean = { 0 };
	int status = files_read(spool, path, &answer);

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
		copy_file(spool, files_of_attempt(job->id, last, FILE_STDERR), STDERR_FILENO);
	if (size == 0 || printer->streamed)
		return 0;

	int status = job->spec.driver ? print_answer(spool, path)
				      : copy_file(spool, path, STDOUT_FILENO);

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

static int print_plain(const struct printer *printer, const struct notice *notice)
{
	struct buffer line = { 0 };

	if (print_result(printer, notice) < 0)
		return -1;
	if (printer->terse && is_ordinary(notice))
		return 0;

	/* On a terminal, a result with no final newline would run into its status line. */
	if (!notice->job->spec.driver && notice->result.length &&
	    notice->result_size == (int64_t)notice->result.length &&
	    notice->result.data[notice->result.length - 1] != '\n' && isatty(STDOUT_FILENO) &&
	    isatty(STDERR_FILENO))
		stdout_write(STDERR_FILENO, "\n", 1);
	view_status_line(&line, notice->job, notice->turn);
	log_say("%s", line.data);
	buffer_free(&line);
	return 0;
}

int printer_take(void *context, const struct notice *notices, size_t count)
{
	struct printer *printer = context;
	struct buffer out = { 0 };
	int status = 0;

	clear_line(printer);
	if (printer->call->format == FORMAT_MARKDOWN) {
		struct report report = { .notices = notices,
					 .notice_count = count,
					 .repeat = printer->repeat,
					 .timed_out = printer->wait &&
						      printer->wait->result == WAIT_TIMED_OUT };

		status = report_write(&out, &printer->call->caller, report, EXTENT_OPEN);
		return status < 0 ? -1 : stdout_finish(&out);
	}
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
