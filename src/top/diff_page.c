#include "top/diff_page.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "os/process.h"
#include "os/spawn.h"

enum {
	SHOWN_LIMIT = 1024 * 1024
};

static void add_line(struct diff_page *page, const struct style *style, enum colour colour,
		     const char *text, size_t length)
{
	struct buffer clean = { 0 };

	text_add_clean(&clean, text, length, true);
	style_add(&page->text, style, colour, buffer_text(&clean), clean.length);
	buffer_add_char(&page->text, '\n');
	buffer_free(&clean);
}

static void add_remark(struct diff_page *page, const struct style *style, const char *remark)
{
	add_line(page, style, COLOUR_DIM, remark, strlen(remark));
}

static void clear(struct diff_page *page)
{
	buffer_truncate(&page->text, 0);
	page->version++;
}

static void close_file(struct diff_page *page)
{
	if (page->file)
		fclose(page->file);
	page->file = NULL;
	page->pid = 0;
}

static int start(struct diff_page *page, job_id id)
{
	struct list argv = { 0 };

	if (!(page->file = tmpfile()))
		return error_system("cannot make a temporary file");
	list_split(&argv, "errand diff --all-owners", " ");
	list_printf(&argv, JOB_ID, id);
	page->pid = spawn_start(&(struct spawn){ .argv = argv.items,
						 .program = process_self(),
						 .out = fileno(page->file),
						 .err = fileno(page->file) });
	list_free(&argv);
	return page->pid < 0 ? -1 : 0;
}

void diff_page_want(struct diff_page *page, const struct job *job, const struct style *style)
{
	if (page->subject.id == job->id && page->subject.attempts == job->attempt_count &&
	    page->subject.state == job_state(job))
		return;
	clear(page);
	if (page->pid) {
		diff_page_expire(page);
		return;
	}
	page->subject.id = job->id;
	page->subject.attempts = job->attempt_count;
	page->subject.state = job_state(job);
	if (start(page, job->id) < 0) {
		close_file(page);
		add_remark(page, style, error_message());
	}
}

void diff_page_expire(struct diff_page *page)
{
	page->subject.id = 0;
}

/* `in_header` is true from a file's first line until its first hunk. */
static enum colour colour_of(const char *line, bool *in_header)
{
	if (text_after(line, "diff ") || line[0] == '@')
		*in_header = line[0] != '@';
	if (*in_header)
		return COLOUR_BOLD;
	return line[0] == '+'	? COLOUR_GOOD
	       : line[0] == '-' ? COLOUR_BAD
	       : line[0] == '@' ? COLOUR_DIM
				: COLOUR_NONE;
}

void diff_page_reaped(struct diff_page *page, pid_t pid, const struct style *style)
{
	struct buffer diff = { 0 };
	bool in_header = false;

	if (pid != page->pid)
		return;

	ssize_t got = pread(fileno(page->file), buffer_reserve(&diff, SHOWN_LIMIT), SHOWN_LIMIT, 0);

	close_file(page);
	clear(page);
	buffer_truncate(&diff, got > 0 ? (size_t)got : 0);
	for (const char *line = diff.data, *end;
	     (end = memchr(line, '\n', diff.length - (size_t)(line - diff.data))); line = end + 1)
		add_line(page, style, colour_of(line, &in_header), line, (size_t)(end - line));
	if (diff.length == 0)
		add_remark(page, style, "(it has changed no file)");
	if (diff.length == SHOWN_LIMIT)
		add_remark(page, style, "(errand diff has the rest)");
	buffer_free(&diff);
}

void diff_page_free(struct diff_page *page)
{
	close_file(page);
	buffer_free(&page->text);
}
