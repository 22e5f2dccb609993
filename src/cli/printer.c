#include "cli/printer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/cli/agent_cli.h"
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
#include "view/question.h"
#include "view/width.h"

enum {
	CHUNK = 128 * 1024,
	SHELL_LINES = 1900 /* opencode and pi cut a shell command's output at 2,000 lines */
};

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
	const struct attempt *last = job_last_work(job, job_turn(job, notice->turn));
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
		remarks.count == 0 && job_shown_attempts(notice->job, turn) == 1 &&
		(turn->outcome.reason == REASON_NONE || turn->outcome.reason == REASON_EXIT);

	list_free(&remarks);
	return ordinary;
}

/* Adds the end of what a failed command or check printed. `run -w` has passed on all of that. */
static void add_complaint(struct buffer *out, const struct printer *printer,
			  const struct notice *notice)
{
	const char *check = notice_failed_check(notice);

	if (printer->terse && printer->wait)
		return;
	if (check)
		text_add_clean(out, check, strlen(check), true);
	else
		text_add_clean(out, notice->stderr_tail.data, notice->stderr_tail.length, true);
	if (out->length && out->data[out->length - 1] != '\n')
		buffer_add_char(out, '\n');
}

static int print_heading(struct printer *printer, const struct notice *notice)
{
	struct style style = style_of(STDOUT_FILENO);
	struct buffer text = { 0 }, fitted = { 0 }, out = { 0 };
	char *title = job_title(notice->job);

	buffer_add_text(&text, "==> ");
	phrase_ending(&text, VOICE_PLAIN, notice->job, notice->turn);
	buffer_add_text(&text, ": ");
	phrase_quote(&text, VOICE_PLAIN, title);
	width_add(&fitted, text.data, text.length,
		  style.columns ? (size_t)style.columns : SIZE_MAX);
	if (printer->headings++)
		buffer_add_char(&out, '\n');
	style_add(&out, &style,
		  phrase_state_colour(job_turn(notice->job, notice->turn)->outcome.state),
		  fitted.data, fitted.length);
	buffer_add_char(&out, '\n');
	buffer_free(&text);
	buffer_free(&fitted);
	free(title);
	return stdout_finish(&out);
}

/* Whether a command's output has left the cursor in the middle of a line. */
static bool ends_mid_line(const struct notice *notice)
{
	const struct buffer *result = &notice->result;

	return !notice->job->spec.driver && result->length && !facts_truncated(notice) &&
	       result->data[result->length - 1] != '\n';
}

/* In a batch, the exit status alone would not say which item failed. */
static bool is_failed_item(const struct notice *notice)
{
	return notice->job->spec.item &&
	       job_turn(notice->job, notice->turn)->outcome.state != STATE_COMPLETED;
}

/* A question is no result, so it stays out of stdout. */
static int print_question(const struct printer *printer, const struct notice *notice)
{
	struct buffer text = { 0 };

	if (printer->asks)
		return 0;
	view_question(&text, notice->job, notice->question);

	int status = stdout_write(STDERR_FILENO, text.data, text.length);

	buffer_truncate(&text, 0);
	view_question_remedy(&text, VOICE_PLAIN, notice->job, notice->question);
	log_say("%s", text.data);
	buffer_free(&text);
	return status;
}

/* Says what a heading leaves out, a line for each thing. */
static void say_remarks(const struct notice *notice)
{
	const struct outcome *outcome = &job_turn(notice->job, notice->turn)->outcome;
	struct list lines = { 0 };

	if (outcome->error && outcome->reason != REASON_EXIT)
		list_add_owned(&lines, text_clean(outcome->error));
	phrase_brief_remarks(&lines, notice->job, notice->turn);
	for (size_t i = 0; i < lines.count; i++)
		log_say("%s", lines.items[i]);
	list_free(&lines);
}

static void add_to_tally(struct printer *printer, const struct notice *notice)
{
	int64_t cost = job_progress(notice->job, notice->turn, notice->turn).usage.cost;

	ids_add(&printer->ended[turn_urgency(job_turn(notice->job, notice->turn))],
		notice->job->id);
	printer->cost += cost == UNKNOWN ? 0 : cost;
}

/* After many results, the early failures have scrolled out of sight. */
static void say_tally(const struct printer *printer)
{
	static const char *const words[URGENCY_COUNT] = { [URGENCY_FAILED] = "failed",
							  [URGENCY_CANCELLED] = "cancelled",
							  [URGENCY_COMPLETED] = "completed" };
	struct buffer line = { 0 };

	for (enum urgency urgency = URGENCY_COUNT; urgency-- > 0;) {
		const struct ids *ids = &printer->ended[urgency];

		if (!ids->count)
			continue;
		phrase_comma(&line, 0);
		buffer_printf(&line, "%zu %s", ids->count, words[urgency]);
		if (urgency != URGENCY_FAILED)
			continue;
		buffer_add_text(&line, " (");
		phrase_ids(&line, ids);
		buffer_add_char(&line, ')');
	}
	if (printer->cost)
		buffer_printf(&line, "; %s", units_cost(printer->cost).text);
	stdout_write(STDERR_FILENO, "\n", 1);
	log_say("%s", buffer_text(&line));
	buffer_free(&line);
}

/* On a terminal a heading says how the job ended, and takes the place of the status line. */
static int print_plain(struct printer *printer, const struct notice *notice)
{
	bool terminal = isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
	bool headed = terminal && !printer->terse && notice_kind(notice) == NOTICE_RESULT;
	bool silent = headed || (printer->terse && !is_failed_item(notice) && is_ordinary(notice));
	struct buffer text = { 0 };

	if ((headed && print_heading(printer, notice) < 0) || print_result(printer, notice) < 0)
		return -1;
	add_complaint(&text, printer, notice);
	if (terminal && (headed || text.length || !silent) && ends_mid_line(notice))
		stdout_write(STDERR_FILENO, "\n", 1);
	stdout_write(STDERR_FILENO, text.data, text.length);
	buffer_free(&text);
	if (headed)
		say_remarks(notice);
	if (headed && printer->wait)
		add_to_tally(printer, notice);
	if (silent)
		return 0;
	view_status_line(&text, notice->job, notice->turn);
	log_say("%s", text.data);
	buffer_free(&text);
	return 0;
}

const struct agent_cli *printer_agent_cli(const struct call *call)
{
	const char *owner = call->caller.owner, *colon = owner ? strchr(owner, ':') : NULL;
	char *name = colon ? xstrndup(owner, (size_t)(colon - owner)) : NULL;
	const struct agent_cli *cli = name ? agent_cli_find(name) : NULL;

	free(name);
	return cli;
}

struct room printer_room(const struct call *call)
{
	const struct agent_cli *cli = printer_agent_cli(call);

	if (!cli || call_has(call, "max-bytes"))
		return (struct room){ .bytes = (size_t)call_number(call, "max-bytes", 0) };
	return (struct room){ cli->limits.hook_bytes, SHELL_LINES };
}

/* Replaces a report with a line of JSON that holds it, and the ids to acknowledge. */
static void wrap_report(struct buffer *out, const struct notice *notices, size_t count)
{
	json_object *line = json_new_object();
	struct list ids = { 0 };

	for (size_t i = 0; i < count; i++)
		list_add(&ids, notice_id_text(notices[i].job, notice_id(&notices[i])).text);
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

	progress_line_clear(&printer->line);
	if (printer->call->format == FORMAT_MARKDOWN)
		return print_report(printer, notices, count);
	for (size_t i = 0; i < count && status == 0; i++)
		status = printer->call->format == FORMAT_JSON
				 ? stdout_json(view_json_notice(&notices[i]))
			 : notices[i].question ? print_question(printer, &notices[i])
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

static msec tick(void *context, struct wait_set *set)
{
	struct printer *printer = context;

	return progress_line_draw(&printer->line, set);
}

int printer_wait(struct printer *printer, struct wait *wait)
{
	printer->wait = wait;
	printer->line = (struct progress_line){ .started_at = clock_steady() };
	wait->receiver = printer_receiver(printer);
	wait->tick = progress_line_wanted() ? tick : NULL;

	int status = wait_run(wait, &printer->call->caller);

	progress_line_clear(&printer->line);
	if (status == 0 && printer->headings > 1)
		say_tally(printer);
	for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++)
		ids_free(&printer->ended[urgency]);
	if (status < 0)
		return -1;
	if (wait->result == WAIT_TIMED_OUT)
		log_say("timed out; the jobs go on, and errand wait can be run again");
	if (wait->result == WAIT_NOTHING)
		log_say("there is nothing to wait for");
	if (wait->result == WAIT_ASKED)
		return EXIT_ASKED;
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
