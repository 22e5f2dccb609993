#include "cmd/console.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/notice.h"
#include "view/phrase.h"
#include "view/screen.h"
#include "view/width.h"

#define KEYS_OF_TREE "j/k move  Enter view  Tab stderr/record  s steer  c cancel  q quit"
#define KEYS_OF_PAGE "j/k scroll  g/G start/end  Tab stderr/record  s steer  c cancel  q back"

enum {
	FRAME_ROWS = 4, /* the counts, the headings, the page's title and the keys */
	KILL_LINE = 'U' & 0x1f
};

static const struct job *selected_job(const struct console *console)
{
	return console->forest.count ? &console->forest.jobs[console->selected] : NULL;
}

static size_t at_most(size_t value, size_t limit)
{
	return value < limit ? value : limit;
}

static size_t less(size_t value, size_t by)
{
	return value > by ? value - by : 0;
}

/* The first job that runs is the likeliest to be wanted; else the last. */
static size_t first_choice(const struct forest *forest)
{
	size_t position = 0;

	while (position < forest->count && job_state(&forest->jobs[position]) != STATE_RUNNING)
		position++;
	return position;
}

void console_update(struct console *console, struct forest *forest)
{
	const struct job *job = selected_job(console);
	size_t position = job ? forest_find(forest, job->id) : first_choice(forest);

	if (job && position == forest->count) {
		position = console->selected;
		console->zoomed = false;
	}
	console->selected = at_most(position, less(forest->count, 1));
	forest_free(&console->forest);
	console->forest = *forest;
}

/* The tree gets what it needs, up to a little over half of the screen. */
static size_t tree_rows(const struct console *console)
{
	size_t rows = less((size_t)screen_rows(), FRAME_ROWS);

	return at_most(console->forest.count, rows - rows * 2 / 5);
}

static size_t page_rows(const struct console *console)
{
	size_t rows = (size_t)screen_rows();

	return console->zoomed ? less(rows, 2) : less(rows, FRAME_ROWS + tree_rows(console));
}

static size_t last_scroll(const struct console *console)
{
	return less(console->glimpse.rows.count, page_rows(console));
}

static size_t moved(size_t position, size_t last, size_t page, int key)
{
	position = at_most(position, last);
	switch (key) {
	case 'k':
	case PRESS_UP:
		return less(position, 1);
	case 'j':
	case PRESS_DOWN:
		return at_most(position + 1, last);
	case 'b':
	case PRESS_PAGE_UP:
		return less(position, page);
	case ' ':
	case PRESS_PAGE_DOWN:
		return at_most(position + page, last);
	case 'g':
	case PRESS_HOME:
		return 0;
	case 'G':
	case PRESS_END:
		return last;
	default:
		return position;
	}
}

static void move(struct console *console, int key)
{
	struct style style = screen_style();

	if (!console->zoomed) {
		console->selected = moved(console->selected, console->forest.count - 1,
					  tree_rows(console), key);
		return;
	}

	/* Keys that are typed ahead may have turned to a page that has not been drawn yet. */
	glimpse_take(&console->glimpse, console->spool, selected_job(console), console->page,
		     &style);
	console->scroll = moved(console->scroll, last_scroll(console), page_rows(console), key);
	if (console->scroll == last_scroll(console))
		console->scroll = SIZE_MAX;
}

static void turn_to(struct console *console, enum page page)
{
	console->page = page;
	console->scroll = page == PAGE_RECORD ? 0 : SIZE_MAX;
}

static void ask(struct console *console, enum question question)
{
	const struct job *job = selected_job(console);

	if (question == QUESTION_CANCEL && job_settled(job)) {
		buffer_printf(&console->message, "job " JOB_ID " has already settled", job->id);
	} else if (question == QUESTION_STEER && !job->spec.steerable) {
		buffer_printf(&console->message,
			      "job " JOB_ID " is a command with no prompt, and takes no message",
			      job->id);
	} else {
		console->question = question;
		console->subject = job->id;
		buffer_truncate(&console->answer, 0);
	}
}

static void answer_cancel(struct console *console, int key)
{
	console->question = QUESTION_NONE;
	if (key != 'y' && key != 'Y')
		return;
	buffer_printf(&console->message, "cancelling job " JOB_ID, console->subject);
	console->act(console->context, "cancel", console->subject, NULL);
}

static void answer_steer(struct console *console, int key)
{
	struct buffer *answer = &console->answer;

	if (key == PRESS_ENTER || key == PRESS_ESCAPE)
		console->question = QUESTION_NONE;
	if (key == PRESS_ENTER && answer->length > 0) {
		buffer_printf(&console->message, "sent to job " JOB_ID, console->subject);
		console->act(console->context, "steer", console->subject, answer->data);
	} else if (key == PRESS_ERASE && answer->length > 0) {
		buffer_truncate(answer, text_cut(answer->data, answer->length, answer->length - 1));
	} else if (key == KILL_LINE) {
		buffer_truncate(answer, 0);
	} else {
		screen_add_key(answer, key);
	}
}

static void obey(struct console *console, int key)
{
	if (key == 'q' || key == PRESS_ESCAPE) {
		console->done = key == 'q' && !console->zoomed;
		console->zoomed = false;
	} else if (!selected_job(console)) {
		return;
	} else if (key == PRESS_ENTER || key == 'v') {
		console->zoomed = !console->zoomed;
		turn_to(console, console->page);
	} else if (key == '\t') {
		turn_to(console, (console->page + 1) % PAGE_COUNT);
	} else if (key == 'c' || key == 's') {
		ask(console, key == 'c' ? QUESTION_CANCEL : QUESTION_STEER);
	} else {
		move(console, key);
	}
}

void console_press(struct console *console, int key)
{
	buffer_truncate(&console->message, 0);
	if (console->question == QUESTION_CANCEL)
		answer_cancel(console, key);
	else if (console->question == QUESTION_STEER)
		answer_steer(console, key);
	else
		obey(console, key);
}

static void draw_and_free(int row, struct buffer *line)
{
	screen_line(row, buffer_text(line), line->length);
	buffer_free(line);
}

static void draw_counts(const struct console *console)
{
	const struct forest *forest = &console->forest;
	size_t shown = tree_rows(console);
	struct buffer line = { 0 };

	buffer_printf(&line, "errand: %zu running, %zu queued, %zu undelivered", forest->running,
		      forest->queued, forest->undelivered);
	if (shown < forest->count)
		buffer_printf(&line, "; rows %zu-%zu of %zu", console->first + 1,
			      console->first + shown, forest->count);
	draw_and_free(0, &line);
}

/* Returns the row below it. */
static int draw_tree(struct console *console, const struct style *style)
{
	size_t rows = tree_rows(console);
	struct buffer table = { 0 };
	int row = 1;

	console->first = at_most(console->first, console->forest.count - rows);
	console->first = at_most(console->first, console->selected);
	if (console->selected >= console->first + rows)
		console->first = console->selected + 1 - rows;
	draw_counts(console);
	forest_table(&table, &console->forest, console->first, rows, style);
	for (const char *line = buffer_text(&table), *end; (end = strchr(line, '\n')); row++) {
		bool chosen = row - 2 == (int)(console->selected - console->first);

		(chosen ? screen_bar : screen_line)(row, line, (size_t)(end - line));
		line = end + 1;
	}
	buffer_free(&table);
	return row;
}

static void draw_title(int row, const struct job *job, enum page page, const struct style *style)
{
	struct buffer text = { 0 }, line = { 0 };
	char *title = job_title(job);

	buffer_printf(&text, "-- %s of job " JOB_ID, page_names[page], job->id);
	forest_progress(&line, job);
	if (line.length > 0)
		buffer_printf(&text, " (%s)", line.data);
	buffer_truncate(&line, 0);
	buffer_add_text(&text, ": ");
	phrase_quote(&text, VOICE_PLAIN, title);
	buffer_add_char(&text, ' ');
	for (size_t width = width_add(&line, text.data, text.length, (size_t)style->columns);
	     width < (size_t)style->columns; width++)
		buffer_add_char(&line, '-');
	buffer_truncate(&text, 0);
	style_add(&text, style, COLOUR_BOLD, line.data, line.length);
	draw_and_free(row, &text);
	buffer_free(&line);
	free(title);
}

static void draw_page(struct console *console, int row, const struct style *style)
{
	const struct list *rows = &console->glimpse.rows;

	glimpse_take(&console->glimpse, console->spool, selected_job(console), console->page,
		     style);
	if (row < screen_rows() - 1)
		draw_title(row++, selected_job(console), console->page, style);
	if (!console->zoomed)
		turn_to(console, console->page);
	for (size_t i = at_most(console->scroll, last_scroll(console));
	     i < rows->count && row < screen_rows() - 1; i++)
		screen_line(row++, rows->items[i], strlen(rows->items[i]));
}

/* Of a long answer, the end is what is being typed. */
static void add_answer(struct buffer *line, const struct buffer *answer, size_t columns)
{
	char *clean = text_clean(buffer_text(answer));
	size_t length = strlen(clean), room = less(columns, line->length + 2);
	size_t hidden = width_fit(clean, length, less(width_of(clean, length), room));

	buffer_add_text(line, clean + hidden);
	free(clean);
}

static void draw_footer(const struct console *console, const struct style *style)
{
	const char *keys = console->zoomed ? KEYS_OF_PAGE : KEYS_OF_TREE;
	struct buffer line = { 0 };

	if (console->question == QUESTION_CANCEL) {
		buffer_printf(&line, "Cancel job " JOB_ID ", and the jobs that it started? [y/N] ",
			      console->subject);
	} else if (console->question == QUESTION_STEER) {
		buffer_printf(&line, "Message for job " JOB_ID ": ", console->subject);
		add_answer(&line, &console->answer, (size_t)style->columns);
	} else if (console->message.length > 0) {
		style_add(&line, style, COLOUR_WARN, console->message.data,
			  console->message.length);
	} else {
		style_add(&line, style, COLOUR_DIM, keys, strlen(keys));
	}
	draw_and_free(screen_rows() - 1, &line);
}

void console_draw(struct console *console)
{
	static const char nothing[] = "No jobs yet. Those that errand run starts will appear here.";
	struct style style = screen_style();

	screen_erase();
	if (selected_job(console)) {
		draw_page(console, console->zoomed ? 0 : draw_tree(console, &style), &style);
	} else {
		draw_counts(console);
		screen_line(2, nothing, strlen(nothing));
	}
	draw_footer(console, &style);
	screen_show(console->question != QUESTION_NONE);
}

void console_free(struct console *console)
{
	forest_free(&console->forest);
	glimpse_free(&console->glimpse);
	buffer_free(&console->answer);
	buffer_free(&console->message);
}
