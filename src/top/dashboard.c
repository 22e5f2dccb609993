#include "top/dashboard.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/notice.h"
#include "top/footer.h"
#include "top/screen.h"
#include "view/phrase.h"
#include "view/width.h"

enum {
	FRAME_ROWS = 4 /* the counts, the headings, the page's title and the keys */
};

const struct job *dashboard_selected(const struct dashboard *dashboard)
{
	return dashboard->tree.count ? &dashboard->tree.jobs[dashboard->selected] : NULL;
}

size_t dashboard_asker(const struct dashboard *dashboard)
{
	const struct tree *tree = &dashboard->tree;
	size_t position = 0;

	if (tree->count && job_open_question(dashboard_selected(dashboard)))
		return dashboard->selected;
	while (position < tree->count && !job_open_question(&tree->jobs[position]))
		position++;
	return position;
}

static size_t at_most(size_t value, size_t limit)
{
	return value < limit ? value : limit;
}

/* Subtracts, but stops at 0. */
static size_t less(size_t value, size_t by)
{
	return value > by ? value - by : 0;
}

/* Selects the first running job, as the likeliest to be wanted, or else the last job. */
static size_t first_choice(const struct tree *tree)
{
	size_t position = 0;

	while (position < tree->count && job_state(&tree->jobs[position]) != STATE_RUNNING)
		position++;
	return position;
}

void dashboard_update(struct dashboard *dashboard, struct tree *tree)
{
	const struct job *job = dashboard_selected(dashboard);
	size_t position = job ? tree_find(tree, job->id) : first_choice(tree);

	if (job && position == tree->count) {
		position = dashboard->selected;
		dashboard->zoomed = false;
	}
	dashboard->selected = at_most(position, less(tree->count, 1));
	tree_free(&dashboard->tree);
	dashboard->tree = *tree;
	footer_update(dashboard);
}

/* The tree gets what it needs, up to a little over half of the screen. */
static size_t rows_for_tree(const struct dashboard *dashboard)
{
	size_t rows = less((size_t)screen_rows(), FRAME_ROWS);

	return at_most(dashboard->tree.count, rows - rows * 2 / 5);
}

static size_t rows_for_page(const struct dashboard *dashboard)
{
	size_t rows = (size_t)screen_rows();

	return dashboard->zoomed ? less(rows, 2)
				 : less(rows, FRAME_ROWS + rows_for_tree(dashboard));
}

static size_t last_scroll(const struct dashboard *dashboard)
{
	return less(dashboard->preview.rows.count, rows_for_page(dashboard));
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

static void move(struct dashboard *dashboard, int key)
{
	struct style style = screen_style();

	if (!dashboard->zoomed) {
		dashboard->selected = moved(dashboard->selected, dashboard->tree.count - 1,
					    rows_for_tree(dashboard), key);
		return;
	}

	/* Keys that are typed ahead may have turned to a page that has not been drawn yet. */
	preview_take(&dashboard->preview, dashboard->spool, dashboard_selected(dashboard),
		     dashboard->page, &style);
	dashboard->scroll =
		moved(dashboard->scroll, last_scroll(dashboard), rows_for_page(dashboard), key);
	if (dashboard->scroll == last_scroll(dashboard) && dashboard->page != PAGE_DIFF)
		dashboard->scroll = SIZE_MAX;
}

static void turn_to(struct dashboard *dashboard, enum page page)
{
	dashboard->page = page;
	dashboard->scroll = page == PAGE_OUTPUT || page == PAGE_STDERR ? SIZE_MAX : 0;
}

/* The question gets the whole screen, since the person should see all that they allow. */
static void show_question(struct dashboard *dashboard)
{
	size_t asker = dashboard_asker(dashboard);

	if (asker == dashboard->tree.count) {
		buffer_add_text(&dashboard->message, "no job has a question");
		return;
	}

	/* A key that was typed before the question is on the screen cannot be its answer. */
	screen_drop_keys();
	dashboard->selected = asker;
	dashboard->zoomed = true;
	turn_to(dashboard, PAGE_QUESTION);
	footer_open(dashboard, job_open_question(dashboard_selected(dashboard))->tool
				       ? PROMPT_ALLOW
				       : PROMPT_ANSWER);
}

static void run_key(struct dashboard *dashboard, int key)
{
	if (key == '/' && !dashboard->zoomed) {
		footer_open(dashboard, PROMPT_FILTER);
	} else if (key == PRESS_ESCAPE && !dashboard->zoomed) {
		footer_set_filter(dashboard, "");
	} else if (key == 'q' || key == PRESS_ESCAPE) {
		dashboard->done = key == 'q' && !dashboard->zoomed;
		dashboard->zoomed = false;
	} else if (!dashboard_selected(dashboard)) {
		return;
	} else if (key == PRESS_ENTER || key == 'v') {
		dashboard->zoomed = !dashboard->zoomed;
		turn_to(dashboard, dashboard->page);
	} else if (key == '\t') {
		turn_to(dashboard,
			dashboard->page + 1 < PAGE_DIFF ? dashboard->page + 1 : PAGE_OUTPUT);
	} else if (key == 'd') {
		diff_page_expire(&dashboard->preview.diff);
		turn_to(dashboard, PAGE_DIFF);
	} else if (key == 'y') {
		show_question(dashboard);
	} else if (key == 'r') {
		footer_open(dashboard, PROMPT_RETRY);
	} else if (key == 'a') {
		footer_open(dashboard, PROMPT_APPLY);
	} else if (key == 'c' || key == 's') {
		footer_open(dashboard, key == 'c' ? PROMPT_CANCEL : PROMPT_STEER);
	} else {
		move(dashboard, key);
	}
}

void dashboard_press(struct dashboard *dashboard, int key)
{
	buffer_truncate(&dashboard->message, 0);
	if (dashboard->prompt == PROMPT_NONE)
		run_key(dashboard, key);
	else if (!footer_press(dashboard, key))
		move(dashboard, key);
}

static void draw_and_free(int row, struct buffer *line)
{
	screen_line(row, buffer_text(line), line->length);
	buffer_free(line);
}

static void draw_counts(const struct dashboard *dashboard, const struct style *style)
{
	const struct tree *tree = &dashboard->tree;
	size_t shown = rows_for_tree(dashboard);
	struct buffer line = { 0 };

	for (size_t i = 0; i < dashboard->filter.count; i++) {
		buffer_add_text(&line, i ? "" : "/");
		phrase_quote(&line, VOICE_PLAIN, dashboard->filter.items[i]);
		buffer_add_char(&line, ' ');
	}
	if (shown < tree->count)
		buffer_printf(&line, "%zu-%zu of ", dashboard->first + 1, dashboard->first + shown);
	totals_describe(&line, &tree->totals, style);
	if (tree->totals.undelivered)
		buffer_printf(&line, "; %zu undelivered", tree->totals.undelivered);
	draw_and_free(0, &line);
}

/* Returns the row below it. */
static int draw_tree(struct dashboard *dashboard, const struct style *style)
{
	size_t rows = rows_for_tree(dashboard);
	struct buffer table = { 0 };
	int row = 1;

	dashboard->first = at_most(dashboard->first, dashboard->tree.count - rows);
	dashboard->first = at_most(dashboard->first, dashboard->selected);
	if (dashboard->selected >= dashboard->first + rows)
		dashboard->first = dashboard->selected + 1 - rows;
	draw_counts(dashboard, style);
	tree_table(&table, &dashboard->tree, dashboard->first, rows, style);
	for (const char *line = buffer_text(&table), *end; (end = strchr(line, '\n')); row++) {
		bool chosen = row - 2 == (int)(dashboard->selected - dashboard->first);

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
	tree_progress(&line, job);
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

static void draw_page(struct dashboard *dashboard, int row, const struct style *style)
{
	const struct list *rows = &dashboard->preview.rows;

	preview_take(&dashboard->preview, dashboard->spool, dashboard_selected(dashboard),
		     dashboard->page, style);
	if (row < screen_rows() - 1)
		draw_title(row++, dashboard_selected(dashboard), dashboard->page, style);
	if (!dashboard->zoomed)
		turn_to(dashboard, dashboard->page);
	for (size_t i = at_most(dashboard->scroll, last_scroll(dashboard));
	     i < rows->count && row < screen_rows() - 1; i++)
		screen_line(row++, rows->items[i], strlen(rows->items[i]));
}

void dashboard_draw(struct dashboard *dashboard)
{
	const char *nothing =
		dashboard->filter.count
			? "No job matches. Esc shows them all again."
			: "No jobs yet. Those that errand run starts will appear here.";
	struct style style = screen_style();

	screen_erase();
	if (dashboard_selected(dashboard)) {
		draw_page(dashboard, dashboard->zoomed ? 0 : draw_tree(dashboard, &style), &style);
	} else {
		draw_counts(dashboard, &style);
		screen_line(2, nothing, strlen(nothing));
	}
	footer_draw(dashboard, &style);
	screen_show(dashboard->prompt != PROMPT_NONE);
}

void dashboard_free(struct dashboard *dashboard)
{
	tree_free(&dashboard->tree);
	preview_free(&dashboard->preview);
	free(dashboard->checkout);
	list_free(&dashboard->filter);
	buffer_free(&dashboard->typed);
	buffer_free(&dashboard->message);
}
