#include "top/preview.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "keeper/launch.h"
#include "spool/files.h"
#include "top/wrap.h"
#include "view/phrase.h"
#include "view/plain.h"
#include "view/question.h"
#include "view/record.h"
#include "view/transcript.h"

/* How much of a file's end is read. Events are many times the size of their transcript. */
enum {
	TEXT_TAIL = 128 * 1024,
	EVENT_TAIL = 1024 * 1024
};

const char *const page_names[PAGE_COUNT] = {
	[PAGE_OUTPUT] = "output", [PAGE_STDERR] = "stderr",	[PAGE_RECORD] = "record",
	[PAGE_DIFF] = "diff",	  [PAGE_QUESTION] = "question",
};

struct tail {
	int fd;
	off_t size;
	bool events;
};

static struct tail open_tail(const struct spool *spool, const struct job *job,
			     enum attempt_file file)
{
	const struct attempt *last =
		job->attempt_count ? &job->attempts[job->attempt_count - 1] : NULL;
	struct tail tail = { .fd = -1, .events = file == FILE_STDOUT && last && last->driver };

	if (last)
		tail.fd = files_open(spool, files_of_attempt(job->id, last, file));
	if (tail.fd >= 0)
		tail.size = lseek(tail.fd, 0, SEEK_END);
	return tail;
}

/* Returns whether the file's start was left out. */
static bool read_tail(const struct tail *tail, struct buffer *into)
{
	off_t limit = tail->events ? EVENT_TAIL : TEXT_TAIL;
	off_t start = tail->size > limit ? tail->size - limit : 0;
	size_t length = (size_t)(tail->size - start);
	ssize_t got = pread(tail->fd, buffer_reserve(into, length), length, start);

	buffer_truncate(into, got > 0 ? (size_t)got : 0);

	const char *newline = memchr(into->data, '\n', into->length);

	if (start > 0 && newline)
		buffer_consume(into, (size_t)(newline + 1 - into->data));
	return start > 0;
}

static void add_remark(struct buffer *out, const struct style *style, enum colour colour,
		       const char *remark)
{
	style_add(out, style, colour, remark, strlen(remark));
	buffer_add_char(out, '\n');
}

static void add_transcript(struct buffer *out, const struct spool *spool, const struct job *job,
			   const struct buffer *events, const struct style *style)
{
	struct driver *driver =
		launch_attempt_driver(spool, job, &job->attempts[job->attempt_count - 1]);

	if (!driver) {
		phrase_quote(out, VOICE_PLAIN, error_message());
		buffer_add_char(out, '\n');
		return;
	}

	struct transcript *transcript = transcript_new(driver, style, out);
	const char *newline = memrchr(events->data, '\n', events->length);

	/* The last event of a job that runs may be half written. */
	if (job_settled(job))
		transcript_feed(transcript, events->data, events->length);
	else if (newline)
		transcript_feed(transcript, events->data, (size_t)(newline + 1 - events->data));
	transcript_finish(transcript);
	driver_free(driver);
}

static void add_tail(struct buffer *out, const struct spool *spool, const struct job *job,
		     const struct tail *tail, const struct style *style)
{
	struct buffer bytes = { 0 }, ending = { 0 };

	if (tail->size > 0 && read_tail(tail, &bytes))
		add_remark(out, style, COLOUR_DIM, "(errand logs has what came before)");
	if (tail->events && bytes.length > 0)
		add_transcript(out, spool, job, &bytes, style);
	else
		wrap_add_output(out, &bytes);
	if (job_settled(job)) {
		view_status_line(&ending, job, job->turn_count);
		add_remark(out, style, phrase_state_colour(job_state(job)), ending.data);
	}
	buffer_free(&ending);
	buffer_free(&bytes);
}

static void take_diff(struct preview *preview, const struct job *job, const struct style *style)
{
	diff_page_want(&preview->diff, job, style);

	struct short_text source =
		text_printf("diff %zu %d", preview->diff.version, style->columns);

	if (strcmp(source.text, preview->source.text) == 0)
		return;
	list_free(&preview->rows);
	wrap_text(&preview->rows, &preview->diff.text, style);
	preview->source = source;
}

static void take_question(struct preview *preview, const struct job *job, const struct style *style)
{
	struct buffer text = { 0 };

	if (job->question_count)
		view_question(&text, job, job->question_count);
	list_free(&preview->rows);
	wrap_text(&preview->rows, &text, style);
	preview->source = text_printf("question");
	buffer_free(&text);
}

void preview_take(struct preview *preview, const struct spool *spool, const struct job *job,
		  enum page page, const struct style *style)
{
	if (page == PAGE_DIFF) {
		take_diff(preview, job, style);
		return;
	}
	if (page == PAGE_QUESTION) {
		take_question(preview, job, style);
		return;
	}

	struct tail tail = open_tail(spool, job, page == PAGE_OUTPUT ? FILE_STDOUT : FILE_STDERR);
	struct buffer text = { 0 };

	if (page == PAGE_OUTPUT && tail.size == 0) {
		file_close(&tail.fd);
		tail = open_tail(spool, job, FILE_STDERR);
	}

	struct short_text source = text_printf(JOB_ID " %zu %zu %d %d %lld %d", job->id,
					       job->turn_count, job->attempt_count, job_state(job),
					       page, (long long)tail.size, style->columns);

	if (page == PAGE_RECORD || strcmp(source.text, preview->source.text) != 0) {
		if (page == PAGE_RECORD)
			view_record(&text, job, job->turn_count, style);
		else
			add_tail(&text, spool, job, &tail, style);
		list_free(&preview->rows);
		wrap_text(&preview->rows, &text, style);
		preview->source = source;
	}
	buffer_free(&text);
	file_close(&tail.fd);
}

void preview_free(struct preview *preview)
{
	list_free(&preview->rows);
	diff_page_free(&preview->diff);
	*preview = (struct preview){ 0 };
}
