#include "top/dashboard.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/notice.h"
#include "top/screen.h"
#include "view/phrase.h"
#include "view/width.h"

#define KEYS_OF_TREE "j/k move  Enter view  Tab stderr/record  / filter  s steer  c cancel  q quit"
#define KEYS_OF_PAGE "j/k scroll  g/G start/end  Tab stderr/record  s steer  c cancel  q back"
#define WORKTREE_KEYS_OF_TREE                                                                      \
	"j/k move  Enter view  Tab page  d diff  a apply  s steer  c cancel  q quit"
#define WORKTREE_KEYS_OF_PAGE                                                                      \
	"j/k scroll  g/G start/end  Tab page  d diff  a apply  s steer  c cancel  q back"

enum {
	FRAME_ROWS = 4, /* the counts, the headings, the page's title and the keys */
	KILL_LINE = 'U' & 0x1f
};

static const struct job *selected_job(const struct dashboard *dashboard)
{
	return dashboard->tree.count ? &dashboard->tree.jobs[dashboard->selected] : NULL;
}

static size_t at_most(size_t value, size_t limit)
{
	return value < limit ? value : limit;
}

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
	const struct job *job = selected_job(dashboard);
	size_t position = job ? tree_find(tree, job->id) : first_choice(tree);

	if (job && position == tree->count) {
		position = dashboard->selected;
		dashboard->zoomed = false;
	}
	dashboard->selected = at_most(position, less(tree->count, 1));
	tree_free(&dashboard->tree);
	dashboard->tree = *tree;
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
	preview_take(&dashboard->preview, dashboard->spool, selected_job(dashboard),
		     dashboard->page, &style);
	dashboard->scroll =
		moved(dashboard->scroll, last_scroll(dashboard), rows_for_page(dashboard), key);
	if (dashboard->scroll == last_scroll(dashboard) && dashboard->page != PAGE_DIFF)
		dashboard->scroll = SIZE_MAX;
}

static void turn_to(struct dashboard *dashboard, enum page page)
{
	dashboard->page = page;
	dashboard->scroll = page == PAGE_RECORD || page == PAGE_DIFF ? 0 : SIZE_MAX;
}

static void ask(struct dashboard *dashboard, enum question question)
{
	const struct job *job = selected_job(dashboard);

	if (question == QUESTION_CANCEL && job_settled(job)) {
		buffer_printf(&dashboard->message, "job " JOB_ID " has already settled", job->id);
	} else if (question == QUESTION_STEER && !job->spec.steerable) {
		buffer_printf(&dashboard->message,
			      "job " JOB_ID " is a command with no prompt, and takes no message",
			      job->id);
	} else if (question == QUESTION_APPLY && !job->spec.worktree.path) {
		buffer_printf(&dashboard->message, "job " JOB_ID " has no worktree", job->id);
	} else if (question == QUESTION_APPLY && !job_settled(job)) {
		buffer_printf(&dashboard->message, "job " JOB_ID " has not settled", job->id);
	} else {
		free(dashboard->checkout);
		dashboard->checkout = xstrdup(job->spec.worktree.repository);
		dashboard->question = question;
		dashboard->subject = job->id;
		buffer_truncate(&dashboard->answer, 0);
	}
}

static void answer_cancel(struct dashboard *dashboard, int key)
{
	dashboard->question = QUESTION_NONE;
	if (key != 'y' && key != 'Y')
		return;
	buffer_printf(&dashboard->message, "cancelling job " JOB_ID, dashboard->subject);
	dashboard->act(dashboard->context,
		       (struct action){ .command = "cancel", .id = dashboard->subject });
}

static void answer_apply(struct dashboard *dashboard, int key)
{
	struct action action = { .command = "apply",
				 .id = dashboard->subject,
				 .directory = dashboard->checkout };

	dashboard->question = QUESTION_NONE;
	if (key == 'c' || key == 'C')
		action.option = "--commit";
	else if (key != 'y' && key != 'Y')
		return;
	buffer_printf(&dashboard->message, "applying job " JOB_ID, dashboard->subject);
	dashboard->act(dashboard->context, action);
}

static void edit_answer(struct buffer *answer, int key)
{
	if (key == PRESS_ERASE && answer->length > 0)
		buffer_truncate(answer, text_cut(answer->data, answer->length, answer->length - 1));
	else if (key == KILL_LINE)
		buffer_truncate(answer, 0);
	else
		screen_add_key(answer, key);
}

static void answer_steer(struct dashboard *dashboard, int key)
{
	struct buffer *answer = &dashboard->answer;

	if (key == PRESS_ENTER || key == PRESS_ESCAPE)
		dashboard->question = QUESTION_NONE;
	if (key == PRESS_ENTER && answer->length > 0) {
		buffer_printf(&dashboard->message, "sent to job " JOB_ID, dashboard->subject);
		dashboard->act(dashboard->context, (struct action){ .command = "steer",
								    .id = dashboard->subject,
								    .text = answer->data });
	} else {
		edit_answer(answer, key);
	}
}

static void set_filter(struct dashboard *dashboard, const char *text)
{
	list_free(&dashboard->filter);
	list_split(&dashboard->filter, text, " ");
	dashboard->filter_changed = true;
}

/* The filter takes effect as it is typed. */
static void answer_filter(struct dashboard *dashboard, int key)
{
	if (key == PRESS_ENTER || key == PRESS_ESCAPE)
		dashboard->question = QUESTION_NONE;
	edit_answer(&dashboard->answer, key == PRESS_ESCAPE ? KILL_LINE : key);
	set_filter(dashboard, buffer_text(&dashboard->answer));
}

static void run_key(struct dashboard *dashboard, int key)
{
	if (key == '/' && !dashboard->zoomed) {
		dashboard->question = QUESTION_FILTER;
		buffer_truncate(&dashboard->answer, 0);
	} else if (key == PRESS_ESCAPE && !dashboard->zoomed) {
		set_filter(dashboard, "");
	} else if (key == 'q' || key == PRESS_ESCAPE) {
		dashboard->done = key == 'q' && !dashboard->zoomed;
		dashboard->zoomed = false;
	} else if (!selected_job(dashboard)) {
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
	} else if (key == 'a') {
		ask(dashboard, QUESTION_APPLY);
	} else if (key == 'c' || key == 's') {
		ask(dashboard, key == 'c' ? QUESTION_CANCEL : QUESTION_STEER);
	} else {
		move(dashboard, key);
	}
}

void dashboard_press(struct dashboard *dashboard, int key)
{
	buffer_truncate(&dashboard->message, 0);
	if (dashboard->question == QUESTION_CANCEL)
		answer_cancel(dashboard, key);
	else if (dashboard->question == QUESTION_STEER)
		answer_steer(dashboard, key);
	else if (dashboard->question == QUESTION_APPLY)
		answer_apply(dashboard, key);
	else if (dashboard->question == QUESTION_FILTER)
		answer_filter(dashboard, key);
	else
		run_key(dashboard, key);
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

	preview_take(&dashboard->preview, dashboard->spool, selected_job(dashboard),
		     dashboard->page, style);
	if (row < screen_rows() - 1)
		draw_title(row++, selected_job(dashboard), dashboard->page, style);
	if (!dashboard->zoomed)
		turn_to(dashboard, dashboard->page);
	for (size_t i = at_most(dashboard->scroll, last_scroll(dashboard));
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

static const char *keys_of(const struct dashboard *dashboard)
{
	const struct job *job = selected_job(dashboard);

	if (job && job->spec.worktree.path)
		return dashboard->zoomed ? WORKTREE_KEYS_OF_PAGE : WORKTREE_KEYS_OF_TREE;
	return dashboard->zoomed ? KEYS_OF_PAGE : KEYS_OF_TREE;
}

static void draw_footer(const struct dashboard *dashboard, const struct style *style)
{
	const char *keys = keys_of(dashboard);
	struct buffer line = { 0 };

	if (dashboard->question == QUESTION_CANCEL) {
		buffer_printf(&line, "Cancel job " JOB_ID ", and the jobs that it started? [y/N] ",
			      dashboard->subject);
	} else if (dashboard->question == QUESTION_STEER) {
		buffer_printf(&line, "Message for job " JOB_ID ": ", dashboard->subject);
		add_answer(&line, &dashboard->answer, (size_t)style->columns);
	} else if (dashboard->question == QUESTION_APPLY) {
		buffer_printf(&line, "Apply job " JOB_ID " to the checkout ", dashboard->subject);
		phrase_quote(&line, VOICE_PLAIN, basename(dashboard->checkout));
		buffer_add_text(&line, "? [y, c to commit, N] ");
	} else if (dashboard->question == QUESTION_FILTER) {
		buffer_add_text(&line, "Filter by state, agent, owner or title: ");
		add_answer(&line, &dashboard->answer, (size_t)style->columns);
	} else if (dashboard->message.length > 0) {
		style_add(&line, style, COLOUR_WARN, dashboard->message.data,
			  dashboard->message.length);
	} else {
		style_add(&line, style, COLOUR_DIM, keys, strlen(keys));
	}
	draw_and_free(screen_rows() - 1, &line);
}

void dashboard_draw(struct dashboard *dashboard)
{
	const char *nothing =
		dashboard->filter.count
			? "No job matches. Esc shows them all again."
			: "No jobs yet. Those that errand run starts will appear here.";
	struct style style = screen_style();

	screen_erase();
	if (selected_job(dashboard)) {
		draw_page(dashboard, dashboard->zoomed ? 0 : draw_tree(dashboard, &style), &style);
	} else {
		draw_counts(dashboard, &style);
		screen_line(2, nothing, strlen(nothing));
	}
	draw_footer(dashboard, &style);
	screen_show(dashboard->question != QUESTION_NONE);
}

void dashboard_free(struct dashboard *dashboard)
{
	tree_free(&dashboard->tree);
	preview_free(&dashboard->preview);
	free(dashboard->checkout);
	list_free(&dashboard->filter);
	buffer_free(&dashboard->answer);
	buffer_free(&dashboard->message);
}
