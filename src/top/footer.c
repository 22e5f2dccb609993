#include "top/footer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "top/screen.h"
#include "view/question.h"
#include "view/width.h"

enum {
	KILL_LINE = 'U' & 0x1f
};

static bool can_retry(const struct job *job)
{
	return job_settled(job) && job_state(job) != STATE_COMPLETED;
}

/* Why the prompt does not apply to the job, or NULL. */
static const char *objection(enum prompt prompt, const struct job *job)
{
	if (prompt == PROMPT_CANCEL && job_settled(job))
		return "has already settled";
	if (prompt == PROMPT_STEER && !job->spec.steerable)
		return "is a command with no prompt, and takes no message";
	if (prompt == PROMPT_APPLY && !job->spec.worktree.path)
		return "has no worktree";
	if ((prompt == PROMPT_APPLY || prompt == PROMPT_RETRY) && !job_settled(job))
		return "has not settled";
	return prompt == PROMPT_RETRY && !can_retry(job) ? "has completed" : NULL;
}

void footer_open(struct dashboard *dashboard, enum prompt prompt)
{
	const struct job *job = dashboard_selected(dashboard);

	if (job && objection(prompt, job)) {
		buffer_printf(&dashboard->message, "job " JOB_ID " %s", job->id,
			      objection(prompt, job));
		return;
	}
	dashboard->prompt = prompt;
	dashboard->denies = false;
	buffer_truncate(&dashboard->typed, 0);
	if (!job)
		return;
	free(dashboard->checkout);
	dashboard->checkout = xstrdup(job->spec.worktree.repository);
	dashboard->subject = job->id;
	dashboard->question = job->question_count;
}

static bool is_answering(const struct dashboard *dashboard)
{
	return dashboard->prompt == PROMPT_ALLOW || dashboard->prompt == PROMPT_ANSWER;
}

static void close_prompt(struct dashboard *dashboard)
{
	if (is_answering(dashboard)) {
		dashboard->zoomed = false;
		dashboard->page = PAGE_OUTPUT;
	}
	dashboard->prompt = PROMPT_NONE;
}

void footer_update(struct dashboard *dashboard)
{
	const struct job *job = dashboard_selected(dashboard);

	if (!is_answering(dashboard) ||
	    (job && job->id == dashboard->subject && job_open_question(job) &&
	     job->question_count == dashboard->question))
		return;

	/* The keys that were meant for the answer must not be taken for commands. */
	close_prompt(dashboard);
	dashboard->prompt = PROMPT_GONE;
}

/* Starts a command on the prompt's job, and says so. */
static void act(struct dashboard *dashboard, const char *doing, struct action action)
{
	action.id = dashboard->subject;
	buffer_printf(&dashboard->message, "%s job " JOB_ID, doing, action.id);
	dashboard->act(dashboard->context, action);
}

static void answer(struct dashboard *dashboard, const char *text)
{
	char *line = xasprintf("%s%s", dashboard->denies ? "deny " : "", text);

	dashboard->act(dashboard->context, (struct action){ .command = "answer",
							    .id = dashboard->subject,
							    .question = dashboard->question,
							    .text = line });
	free(line);
}

static void confirm(struct dashboard *dashboard, enum prompt prompt, int key)
{
	struct action apply = { .command = "apply",
				.option = key == 'c' ? "--commit" : NULL,
				.directory = dashboard->checkout };

	if (prompt == PROMPT_CANCEL && key == 'y')
		act(dashboard, "cancelling", (struct action){ .command = "cancel" });
	else if (prompt == PROMPT_RETRY && key == 'y')
		act(dashboard, "retrying", (struct action){ .command = "retry" });
	else if (prompt == PROMPT_APPLY && (key == 'y' || key == 'c'))
		act(dashboard, "applying", apply);
}

static bool press_allow(struct dashboard *dashboard, int key)
{
	if (key == 'w') {
		dashboard->prompt = PROMPT_ANSWER;
		dashboard->denies = true;
		return true;
	}
	if (key == 'y' || key == 'n')
		answer(dashboard, key == 'y' ? "allow" : "deny");
	else if (key != PRESS_ESCAPE && key != 'q')
		return false;
	close_prompt(dashboard);
	return true;
}

static void edit(struct buffer *typed, int key)
{
	if (key == PRESS_ERASE && typed->length > 0)
		buffer_truncate(typed, text_cut(typed->data, typed->length, typed->length - 1));
	else if (key == KILL_LINE)
		buffer_truncate(typed, 0);
	else
		screen_add_key(typed, key);
}

void footer_set_filter(struct dashboard *dashboard, const char *text)
{
	list_free(&dashboard->filter);
	list_split(&dashboard->filter, text, " ");
	dashboard->filter_changed = true;
}

/* A filter takes effect as it is typed. Any other line is sent by Enter. */
static void press_in_line(struct dashboard *dashboard, int key)
{
	struct buffer *typed = &dashboard->typed;
	enum prompt prompt = dashboard->prompt;

	edit(typed, key == PRESS_ESCAPE ? KILL_LINE : key);
	if (prompt == PROMPT_FILTER)
		footer_set_filter(dashboard, buffer_text(typed));
	if (key != PRESS_ENTER && key != PRESS_ESCAPE)
		return;
	if (prompt == PROMPT_STEER && typed->length)
		act(dashboard, "sent to",
		    (struct action){ .command = "steer", .text = typed->data });
	if (prompt == PROMPT_ANSWER && typed->length)
		answer(dashboard, typed->data);
	close_prompt(dashboard);
}

bool footer_press(struct dashboard *dashboard, int key)
{
	enum prompt prompt = dashboard->prompt;
	int letter = key >= 'A' && key <= 'Z' ? tolower(key) : key;

	if (prompt == PROMPT_ALLOW)
		return press_allow(dashboard, letter);
	if (prompt == PROMPT_CANCEL || prompt == PROMPT_RETRY || prompt == PROMPT_APPLY) {
		close_prompt(dashboard);
		confirm(dashboard, prompt, letter);
	} else {
		press_in_line(dashboard, key);
	}
	return true;
}

/* Of a long line, the end is shown, since that is where the person types. */
static void add_typed(struct buffer *line, const struct buffer *typed, size_t columns)
{
	char *clean = text_clean(buffer_text(typed));
	size_t length = strlen(clean), width = width_of(clean, length);
	size_t room = columns > line->length + 2 ? columns - line->length - 2 : 0;

	buffer_add_text(line, clean + width_fit(clean, length, width > room ? width - room : 0));
	free(clean);
}

static void add_prompt(struct buffer *line, const struct dashboard *dashboard)
{
	job_id id = dashboard->subject;

	switch (dashboard->prompt) {
	case PROMPT_CANCEL:
		buffer_printf(line, "Cancel job " JOB_ID ", and the jobs that it started? [y/N] ",
			      id);
		break;
	case PROMPT_RETRY:
		buffer_printf(line,
			      "Retry job " JOB_ID
			      ", and the jobs that failed for want of it? [y/N] ",
			      id);
		break;
	case PROMPT_APPLY:
		buffer_printf(line, "Apply job " JOB_ID " to the checkout ", id);
		phrase_quote(line, VOICE_PLAIN, basename(dashboard->checkout));
		buffer_add_text(line, "? [y, c to commit, N] ");
		break;
	case PROMPT_STEER:
		buffer_printf(line, "Message for job " JOB_ID ": ", id);
		break;
	case PROMPT_ALLOW:
		buffer_add_text(
			line, "Allow it? [y, n, w to say why not, j/k to scroll, Esc for later] ");
		break;
	case PROMPT_ANSWER:
		buffer_add_text(line, dashboard->denies ? "Why not: " : "Your answer: ");
		break;
	case PROMPT_GONE:
		buffer_add_text(line, "That question no longer waits for you. Press Enter. ");
		break;
	default:
		buffer_add_text(line, "Filter by state, agent, owner or title: ");
	}
}

/* The keys that apply to the selected job. The line must fit in 80 columns. */
static void add_keys(struct buffer *line, const struct dashboard *dashboard)
{
	const struct job *job = dashboard_selected(dashboard);

	buffer_add_text(line, dashboard->zoomed ? "j/k scroll  g/G ends" : "j/k move  Enter view");
	if (job && job->spec.worktree.path)
		buffer_add_text(line, "  Tab page  d diff  a apply");
	else
		buffer_add_text(line, dashboard->zoomed ? "  Tab stderr/record"
							: "  Tab stderr/record  / filter");
	buffer_printf(line, "  s steer  %s  q %s", job && can_retry(job) ? "r retry" : "c cancel",
		      dashboard->zoomed ? "back" : "quit");
}

void footer_draw(const struct dashboard *dashboard, const struct style *style)
{
	size_t asker = dashboard_asker(dashboard);
	struct buffer text = { 0 }, line = { 0 };

	if (dashboard->prompt != PROMPT_NONE) {
		add_prompt(&line, dashboard);
		if (dashboard->prompt != PROMPT_GONE)
			add_typed(&line, &dashboard->typed, (size_t)style->columns);
	} else if (dashboard->message.length > 0) {
		style_add(&line, style, COLOUR_WARN, dashboard->message.data,
			  dashboard->message.length);
	} else if (asker < dashboard->tree.count) {
		const struct job *job = &dashboard->tree.jobs[asker];

		buffer_printf(&text, "y to answer: job " JOB_ID " ", job->id);
		view_question_line(&text, VOICE_PLAIN, job_open_question(job));
		style_add(&line, style, COLOUR_WARN, text.data, text.length);
	} else {
		add_keys(&text, dashboard);
		style_add(&line, style, COLOUR_DIM, text.data, text.length);
	}
	screen_line(screen_rows() - 1, buffer_text(&line), line.length);
	buffer_free(&text);
	buffer_free(&line);
}
