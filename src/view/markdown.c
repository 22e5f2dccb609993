#include "view/markdown.h"

#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "view/facts.h"
#include "view/phrase.h"

enum {
	SHORTEST_FENCE = 3,
	OTHERS_LISTED = 5,
	QUEUED_LISTED = 100, /* a long queue would fill a model's context */
	EXCERPT_LIMIT = 300
};

struct page {
	struct buffer *out;
	size_t start; /* of the report within `out` */
	const struct report *report;
	struct index reported; /* by id and turn: the notices in it */
	enum voice voice;
	const char *heading; /* of a section that has nothing in it yet */
};

/* Leaves one blank line after whatever came before. */
static void begin_block(struct page *page)
{
	struct buffer *out = page->out;

	if (out->length > page->start && strcmp(out->data + out->length - 2, "\n\n") != 0)
		buffer_add_char(out, '\n');
}

/* A section's heading waits for its first entry, so that an empty section costs nothing. */
static void begin_entry(struct page *page)
{
	if (!page->heading)
		return;
	begin_block(page);
	buffer_printf(page->out, "## %s\n\n", page->heading);
	page->heading = NULL;
}

/* `lead`, and then the text if it is short or else its start. Nothing if there is no text. */
static void add_excerpt(struct buffer *out, const char *lead, const char *text)
{
	if (!text)
		return;

	size_t length = text_cut(text, strlen(text), EXCERPT_LIMIT);
	char *excerpt = xasprintf("%.*s%s", (int)length, text, text[length] ? "..." : "");

	buffer_add_text(out, lead);
	phrase_quote(out, VOICE_MARKDOWN, excerpt);
	free(excerpt);
}

static void add_title(struct buffer *out, const struct job *job)
{
	char *title = job_title(job);

	add_excerpt(out, ": ", title);
	free(title);
}

static void add_item(struct buffer *out, const char *name, const char *text)
{
	if (!text)
		return;
	buffer_printf(out, "- %s: ", name);
	phrase_quote(out, VOICE_MARKDOWN, text);
	buffer_add_char(out, '\n');
}

static void add_fenced(struct page *page, const char *language, const char *bytes, size_t length)
{
	struct buffer text = { 0 }, fence = { 0 };

	text_add_clean(&text, bytes, length, true);
	if (text.length == 0 || text.data[text.length - 1] != '\n')
		buffer_add_char(&text, '\n');

	size_t longest = phrase_backticks(text.data);

	while (fence.length < SHORTEST_FENCE || fence.length <= longest)
		buffer_add_char(&fence, '`');
	begin_block(page);
	buffer_printf(page->out, "%s%s\n%s%s\n", fence.data, language, text.data, fence.data);
	buffer_free(&text);
	buffer_free(&fence);
}

static void add_attempts(struct buffer *out, const struct job *job, const struct turn *turn)
{
	if (turn->attempt_count < 2)
		return;
	buffer_add_text(out, "- attempts: ");
	for (size_t i = 0; i < turn->attempt_count; i++) {
		const struct attempt *attempt = &job->attempts[turn->first_attempt + i];

		if (i > 0)
			buffer_printf(out, "; %s ", cause_names[attempt->cause]);
		phrase_outcome(out, &attempt->outcome);
		add_excerpt(out, " on ", attempt->model);
		if (attempt->outcome.fault != FAULT_NONE)
			buffer_printf(out, ", %s", fault_names[attempt->outcome.fault]);
	}
	buffer_add_char(out, '\n');
}

static void add_follow_up(struct page *page, const struct job *job, size_t turn)
{
	if (!job->spec.steerable || (page->voice == VOICE_TOOLS && job_cancelled(job))) {
		add_item(page->out, "session", facts_session(job, turn));
		return;
	}
	if (page->voice == VOICE_TOOLS)
		buffer_printf(page->out, "- follow up: `steer` job " JOB_ID, job->id);
	else
		buffer_printf(page->out, "- follow up: `errand resume " JOB_ID " TEXT`", job->id);
	add_excerpt(page->out, ", session ", facts_session(job, turn));
	buffer_add_char(page->out, '\n');
}

static void add_details(struct page *page, const struct notice *notice)
{
	static const char *const meanings[HANDOVER_COUNT] = {
		[HANDOVER_WAITED] = "it settled during this call",
		[HANDOVER_SUPERSEDED] = "its push was withdrawn and will not come",
		[HANDOVER_RECOVERED] = "it had settled earlier",
		[HANDOVER_ALREADY] = "delivered before",
	};
	const struct job *job = notice->job;
	const struct turn *turn = job_turn(job, notice->turn);
	struct buffer *out = page->out;
	struct list remarks = { 0 };

	if (notice->handover != HANDOVER_NONE)
		buffer_printf(out, "- handover: %s (%s)\n", handover_names[notice->handover],
			      meanings[notice->handover]);
	add_item(out, "error", turn->outcome.error);
	add_attempts(out, job, turn);
	phrase_remarks(&remarks, page->voice, job, notice->turn);
	for (size_t i = 0; i < remarks.count; i++)
		buffer_printf(out, "- %s\n", remarks.items[i]);
	for (size_t i = 0; i < notice->unread.count; i++) {
		add_excerpt(out, "- unread: ", notice->unread.items[i]);
		buffer_add_char(out, '\n');
	}
	add_item(out, "intent", job->spec.intent);
	for (size_t i = 0; i < job->spec.context.count; i++)
		add_item(out, "context", job->spec.context.items[i]);
	add_follow_up(page, job, notice->turn);
	list_free(&remarks);
}

/* A CLI may give the data apart from a reply in prose. */
static bool data_is_apart(const struct notice *notice)
{
	const char *result = buffer_text(&notice->result);
	json_object *value = NULL;

	if (!notice->structured || strlen(notice->structured) > NOTICE_RESULT_LIMIT ||
	    strstr(result, notice->structured))
		return false;

	bool prose = json_parse(result, notice->result.length, &value) < 0;

	json_object_put(value);
	return prose;
}

static void add_result(struct page *page, const struct notice *notice)
{
	if (notice->handover == HANDOVER_ALREADY && !page->report->repeat) {
		buffer_add_text(page->out, page->voice == VOICE_TOOLS
						   ? "- result not repeated: `result` of job "
						   : "- result not repeated: `errand result ");
		buffer_printf(page->out, JOB_ID ".%zu%s\n", notice->job->id, notice->turn,
			      page->voice == VOICE_TOOLS ? "" : "`");
		return;
	}
	if (facts_truncated(notice)) {
		buffer_printf(page->out, "- result truncated to %s of %s",
			      units_size((int64_t)notice->result.length).text,
			      units_size(notice->result_size).text);
		if (notice->result_path) {
			buffer_add_text(page->out, "; all of it is in ");
			phrase_quote(page->out, page->voice, notice->result_path);
		}
		buffer_add_char(page->out, '\n');
	}
	if (notice->result.length > 0)
		add_fenced(page, "", notice->result.data, notice->result.length);
	else if (!notice->structured)
		buffer_add_text(page->out, "- no output\n");
	if (data_is_apart(notice))
		add_fenced(page, "json", notice->structured, strlen(notice->structured));
}

static void add_notice(struct page *page, const struct notice *notice)
{
	begin_entry(page);
	begin_block(page);
	buffer_add_text(page->out, "### ");
	phrase_ending(page->out, page->voice, notice->job, notice->turn);
	add_title(page->out, notice->job);
	buffer_add_char(page->out, '\n');
	add_details(page, notice);
	add_result(page, notice);
}

/* `part` is emptied. */
static void add_clause(struct buffer *out, struct buffer *part)
{
	if (part->length > 0)
		buffer_printf(out, "; %s", part->data);
	buffer_free(part);
}

static void add_live_clauses(struct page *page, const struct job *job)
{
	struct progress progress = job_progress(job, 1, job->turn_count);
	struct buffer part = { 0 };

	add_excerpt(page->out, "; waits for ", job->waits_for);
	phrase_progress(&part, page->voice, &progress);
	add_clause(page->out, &part);
	if (job->stale && progress.last_at) {
		buffer_add_text(page->out, "; last progress ");
		phrase_relative(page->out, progress.last_at, page->report->now);
	}
}

/* A notice is on record as undelivered until the report that holds it has been written. */
static bool is_yet_to_come(struct page *page, const struct job *job, size_t turn)
{
	return turn_undelivered(job_turn(job, turn)) &&
	       !index_get(&page->reported, job->id, (int64_t)turn);
}

/* Whether a line would say more of the job than its notices in the report do. */
static bool needs_line(struct page *page, const struct job *job)
{
	for (size_t turn = 1; turn <= job->turn_count; turn++)
		if (is_yet_to_come(page, job, turn))
			return true;
	return !index_get(&page->reported, job->id, (int64_t)job->turn_count);
}

static void add_undelivered(struct page *page, const struct job *job)
{
	struct buffer part = { 0 };

	for (size_t turn = 1; turn <= job->turn_count; turn++) {
		if (!is_yet_to_come(page, job, turn))
			continue;
		buffer_add_text(page->out, "; result ");
		phrase_id(page->out, job->id, turn);
		buffer_printf(page->out, " undelivered, `%swait` collects it",
			      page->voice == VOICE_TOOLS ? "" : "errand ");
		phrase_push_trouble(&part, page->voice, &job_turn(job, turn)->delivery,
				    page->report->now);
		add_clause(page->out, &part);
	}
}

/* The start of a job's line in a list. */
static void begin_line(struct page *page, const struct job *job)
{
	msec duration = facts_duration(job_last_turn(job), page->report->now);

	begin_entry(page);
	buffer_add_text(page->out, "- ");
	phrase_ending(page->out, page->voice, job, job->turn_count);
	if (!job_settled(job))
		buffer_printf(page->out, " for %s", units_duration(duration).text);
	add_title(page->out, job);
}

static void add_line(struct page *page, const struct job *job)
{
	begin_line(page, job);
	if (job_settled(job))
		add_excerpt(page->out, "; error ", job_last_turn(job)->outcome.error);
	else
		add_live_clauses(page, job);
	add_undelivered(page, job);
	buffer_add_char(page->out, '\n');
}

/* Lines come before notices, or they would read as part of the last one. */
static void add_section(struct page *page, const char *heading, enum job_state state)
{
	const struct report *report = page->report;
	size_t queued = 0;

	page->heading = heading;
	for (size_t i = 0; i < report->job_count; i++) {
		const struct job *job = &report->jobs[i];

		if (job_state(job) != state || job->keeperless || !needs_line(page, job))
			continue;
		if (state != STATE_QUEUED || job_undelivered(job) || ++queued <= QUEUED_LISTED)
			add_line(page, job);
	}
	if (queued > QUEUED_LISTED)
		buffer_printf(page->out, "- and %zu more\n", queued - QUEUED_LISTED);
	for (size_t i = 0; i < report->notice_count; i++) {
		const struct notice *notice = &report->notices[i];

		if (job_turn(notice->job, notice->turn)->outcome.state == state &&
		    !notice->job->spec.quiescent)
			add_notice(page, notice);
	}
}

static void add_sentence(struct page *page, const char *sentence)
{
	begin_block(page);
	buffer_printf(page->out, "%s\n", sentence);
}

static void add_team(struct page *page)
{
	page->heading = "Team";
	for (size_t i = 0; i < page->report->notice_count; i++) {
		const struct job *job = page->report->notices[i].job;

		if (job->spec.quiescent) {
			begin_entry(page);
			buffer_printf(page->out, "- notice q" JOB_ID ": " PHRASE_QUIESCENT "\n",
				      job->id);
		}
	}
}

static void add_owner(struct page *page, const struct job *job)
{
	if (job->owner)
		add_excerpt(page->out, "; owner ", job->owner);
	else
		buffer_add_text(page->out, "; no owner");
}

static void add_others(struct page *page)
{
	const struct report *report = page->report;
	size_t running = 0;

	if (report->other_count == 0)
		return;
	for (size_t i = 0; i < report->other_count; i++)
		running += job_state(&report->others[i]) == STATE_RUNNING;
	page->heading = "For other owners";
	begin_entry(page);
	buffer_printf(page->out, "%zu running, %zu queued; their results will not come to you.\n",
		      running, report->other_count - running);
	for (size_t i = 0; i < report->other_count && i < OTHERS_LISTED; i++) {
		begin_line(page, &report->others[i]);
		add_owner(page, &report->others[i]);
		buffer_add_char(page->out, '\n');
	}
	if (report->other_count > OTHERS_LISTED)
		buffer_printf(page->out, "- and %zu more\n", report->other_count - OTHERS_LISTED);
}

static void add_keeperless(struct page *page, const struct job *jobs, size_t count, bool own)
{
	for (size_t i = 0; i < count; i++) {
		if (!jobs[i].keeperless)
			continue;
		begin_line(page, &jobs[i]);
		if (own && page->voice == VOICE_TOOLS)
			buffer_printf(page->out, "; to clear it, `cancel` job " JOB_ID "\n",
				      jobs[i].id);
		else
			buffer_printf(page->out, "; to clear it: `errand cancel %s" JOB_ID "`\n",
				      own ? "" : "-A ", jobs[i].id);
	}
}

void view_markdown_report(struct buffer *out, const struct report *report)
{
	struct page page = {
		.out = out,
		.start = out->length,
		.report = report,
		.voice = report->tools ? VOICE_TOOLS : VOICE_MARKDOWN,
	};

	for (size_t i = 0; i < report->notice_count; i++)
		index_put(&page.reported, report->notices[i].job->id,
			  (int64_t)report->notices[i].turn, &page);
	if (report->timed_out)
		add_sentence(&page,
			     "The wait timed out; unsettled jobs go on. Wait again for them.");
	else if (report->notice_count == 0 && report->job_count == 0)
		add_sentence(&page, "Nothing to report.");
	add_section(&page, "Cancelled", STATE_CANCELLED);
	add_section(&page, "Completed", STATE_COMPLETED);
	add_section(&page, "Failed", STATE_FAILED);
	add_section(&page, "Interrupted", STATE_INTERRUPTED);
	add_section(&page, "Still running", STATE_RUNNING);
	add_section(&page, "Queued", STATE_QUEUED);
	add_team(&page);
	add_others(&page);
	page.heading = "Running with no keeper";
	add_keeperless(&page, report->jobs, report->job_count, true);
	add_keeperless(&page, report->others, report->other_count, false);
	index_clear(&page.reported);
}

static void add_summary(struct buffer *out, const struct summary *summary, msec now)
{
	buffer_add_text(out, "- job ");
	phrase_id(out, summary->id, (size_t)summary->turn);
	buffer_add_char(out, ' ');
	phrase_state(out, summary->state, summary->reason);
	buffer_add_text(out, summary->ended_at ? " " : ", created ");
	phrase_relative(out, summary->ended_at ? summary->ended_at : summary->created_at, now);
	add_excerpt(out, ": ", summary->title);
	add_excerpt(out, "; name ", summary->name);
	add_excerpt(out, "; key ", summary->key);
	add_excerpt(out, "; intent ", summary->intent);
	add_excerpt(out, "; category ", summary->category);
	add_excerpt(out, "; session ", summary->session);
	if (summary->collected)
		buffer_add_text(out, "; record removed");
	else if (summary->delivery == DELIVERY_PENDING || summary->delivery == DELIVERY_DEAD)
		buffer_add_text(out, "; result undelivered");
	buffer_add_char(out, '\n');
}

void view_markdown_history(struct buffer *out, const struct summary *summaries, size_t count,
			   msec now)
{
	buffer_add_text(out,
			count ? "## Your errand jobs\n\n" : "You have started no errand jobs.\n");
	for (size_t i = 0; i < count; i++)
		add_summary(out, &summaries[i], now);
}
