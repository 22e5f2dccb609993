#include "view/markdown_jobs.h"

#include <stdlib.h>

#include "base/units.h"
#include "view/facts.h"
#include "view/markdown_question.h"
#include "view/markdown_text.h"
#include "view/phrase.h"

enum {
	OTHERS_LISTED = 5,
	QUEUED_LISTED = 100, /* a long queue would fill a model's context */
	UNDELIVERED_BESIDE_NOTICES = 10
};

const char *const section_headings[SECTION_COUNT] = {
	[SECTION_QUESTIONS] = "Questions",     [SECTION_FAILED] = "Failed",
	[SECTION_INTERRUPTED] = "Interrupted", [SECTION_CANCELLED] = "Cancelled",
	[SECTION_COMPLETED] = "Completed",     [SECTION_RUNNING] = "Still running",
	[SECTION_QUEUED] = "Queued",	       [SECTION_TEAM] = "Team",
	[SECTION_OTHERS] = "For other owners", [SECTION_KEEPERLESS] = "Running with no keeper",
};

static enum section section_of(const struct job *job, size_t turn)
{
	static const enum section sections[STATE_COUNT] = {
		[STATE_QUEUED] = SECTION_QUEUED,       [STATE_RUNNING] = SECTION_RUNNING,
		[STATE_COMPLETED] = SECTION_COMPLETED, [STATE_FAILED] = SECTION_FAILED,
		[STATE_CANCELLED] = SECTION_CANCELLED, [STATE_INTERRUPTED] = SECTION_INTERRUPTED,
	};

	return job->spec.quiescent ? SECTION_TEAM : sections[job_turn(job, turn)->outcome.state];
}

enum section section_of_notice(const struct notice *notice)
{
	return notice_question(notice) ? SECTION_QUESTIONS : section_of(notice->job, notice->turn);
}

void job_lines_begin(struct job_lines *lines, const struct report *report)
{
	*lines = (struct job_lines){ .report = report };
	for (size_t i = 0; i < report->notice_count; i++)
		index_put(&lines->reported, report->notices[i].job->id,
			  notice_id_key(notice_id(&report->notices[i])), lines);
}

void job_lines_free(struct job_lines *lines)
{
	for (size_t i = 0; i < lines->count; i++)
		buffer_free(&lines->lines[i].text);
	free(lines->lines);
	index_clear(&lines->reported);
}

static enum voice voice_of(const struct job_lines *lines)
{
	return lines->report->tools ? VOICE_TOOLS : VOICE_MARKDOWN;
}

/* Counts a job, and starts its line. Returns NULL if its rank has enough lines already. */
static struct buffer *begin_line(struct job_lines *lines, const struct job *job,
				 enum section section, enum rank rank)
{
	const struct report *report = lines->report;

	/* Every delivered job is kept: the latest of them are shown, and those are added last. */
	lines->totals[section]++;
	if ((rank != RANK_DELIVERED && lines->kept_cost[rank] > room_budget(report->room)) ||
	    (rank == RANK_QUEUED && lines->kept[rank] == QUEUED_LISTED) ||
	    (rank == RANK_OTHERS && lines->kept[rank] == OTHERS_LISTED))
		return NULL;

	struct job_line *line = APPEND(lines->lines, lines->count);

	*line = (struct job_line){ .section = section, .rank = rank };
	buffer_add_text(&line->text, "- ");
	phrase_ending(&line->text, voice_of(lines), job, job->turn_count);
	if (!job_settled(job))
		buffer_printf(&line->text, " for %s",
			      units_duration(facts_duration(job_last_turn(job), report->now)).text);
	markdown_title(&line->text, job, MARKDOWN_EXCERPT);
	return &line->text;
}

static void end_line(struct job_lines *lines)
{
	struct job_line *line = &lines->lines[lines->count - 1];

	buffer_add_char(&line->text, '\n');
	lines->kept[line->rank]++;
	lines->kept_cost[line->rank] += line->text.length;
}

/* Appends `clause` after a semicolon, unless it is empty, and frees it. */
static void add_clause(struct buffer *out, struct buffer *clause)
{
	if (clause->length > 0)
		buffer_printf(out, "; %s", clause->data);
	buffer_free(clause);
}

static void add_progress(struct buffer *out, const struct job_lines *lines, const struct job *job)
{
	struct progress progress = job_progress(job, 1, job->turn_count);
	struct buffer clause = { 0 };

	markdown_excerpt(out, "; waits for ", job->waits_for, MARKDOWN_EXCERPT);
	phrase_progress(&clause, voice_of(lines), &progress);
	add_clause(out, &clause);
	if (job->stale && progress.last_at) {
		buffer_add_text(out, "; last progress ");
		phrase_relative(out, progress.last_at, lines->report->now);
	}
}

static bool is_reported(struct job_lines *lines, struct notice_id id)
{
	return index_get(&lines->reported, id.record, notice_id_key(id));
}

static void add_question(struct buffer *out, const struct job *job)
{
	buffer_printf(out, "; question %s ", notice_id_text(job, notice_id_of_question(job)).text);
	markdown_question_summary(out, job_open_question(job), MARKDOWN_EXCERPT);
}

/* A notice is on record as undelivered until the report that holds it has been written. */
static bool is_left_undelivered(struct job_lines *lines, const struct job *job, size_t turn)
{
	return turn_undelivered(job_turn(job, turn)) &&
	       !is_reported(lines, (struct notice_id){ .record = job->id, .turn = turn });
}

static void add_undelivered(struct buffer *out, struct job_lines *lines, const struct job *job)
{
	const struct report *report = lines->report;
	struct buffer clause = { 0 };

	for (size_t turn = 1; turn <= job->turn_count; turn++) {
		if (!is_left_undelivered(lines, job, turn))
			continue;
		buffer_add_text(out, "; result ");
		phrase_id(out, job->id, turn);
		buffer_printf(out, " undelivered, %s",
			      report->woken   ? "it will be brought to you"
			      : report->tools ? "`wait` collects it"
					      : "`errand wait` collects it");
		phrase_push_trouble(&clause, voice_of(lines), &job_turn(job, turn)->delivery,
				    report->now);
		add_clause(out, &clause);
	}
}

static void add_keeperless(struct job_lines *lines, const struct job *job, bool own)
{
	struct buffer *out = begin_line(lines, job, SECTION_KEEPERLESS, RANK_WARNING);

	if (!out)
		return;
	if (own && lines->report->tools)
		buffer_printf(out, "; to clear it, `cancel` job " JOB_ID, job->id);
	else
		buffer_printf(out, "; to clear it: `errand cancel %s" JOB_ID "`", own ? "" : "-A ",
			      job->id);
	end_line(lines);
}

static enum rank rank_of(const struct job *job, size_t undelivered)
{
	if (job_state(job) == STATE_RUNNING)
		return job->stale || job_open_question(job) ? RANK_WARNING : RANK_RUNNING;
	if (undelivered)
		return RANK_UNDELIVERED;
	return job_settled(job) ? RANK_DELIVERED : RANK_QUEUED;
}

void job_lines_add(struct job_lines *lines, const struct job *job)
{
	size_t undelivered = 0;

	for (size_t turn = 1; turn <= job->turn_count; turn++)
		undelivered += is_left_undelivered(lines, job, turn);
	lines->undelivered += undelivered;
	lines->unsettled += !job_settled(job);
	if (job->keeperless) {
		add_keeperless(lines, job, true);
		return;
	}
	lines->stale += job_state(job) == STATE_RUNNING && job->stale;
	lines->asking += job_open_question(job) != NULL;

	struct notice_id latest =
		job_open_question(job)
			? notice_id_of_question(job)
			: (struct notice_id){ .record = job->id, .turn = job->turn_count };

	if (!undelivered && is_reported(lines, latest))
		return;

	struct buffer *out =
		begin_line(lines, job, section_of(job, job->turn_count), rank_of(job, undelivered));

	if (!out)
		return;
	if (job_settled(job))
		markdown_excerpt(out, "; error ", job_last_turn(job)->outcome.error,
				 MARKDOWN_EXCERPT);
	else if (job_open_question(job))
		add_question(out, job);
	else
		add_progress(out, lines, job);
	add_undelivered(out, lines, job);
	end_line(lines);
}

void job_lines_add_other(struct job_lines *lines, const struct job *job)
{
	struct buffer *out = begin_line(lines, job, SECTION_OTHERS, RANK_OTHERS);

	lines->others_running += job_state(job) == STATE_RUNNING;
	if (out) {
		markdown_excerpt(out, "; owner ", job->owner, MARKDOWN_EXCERPT);
		buffer_add_text(out, job->owner ? "" : "; no owner");
		end_line(lines);
	}
	if (job->keeperless)
		add_keeperless(lines, job, false);
}

/* A report whose notices leave many more pending gives their number instead, in one sentence. */
static bool is_wanted(const struct job_lines *lines, enum section section)
{
	return lines->totals[section] &&
	       (section >= SECTION_RUNNING || !lines->report->notice_count ||
		lines->undelivered <= UNDELIVERED_BESIDE_NOTICES);
}

static void add_lead(struct buffer *out, const struct job_lines *lines, enum section section)
{
	if (section == SECTION_OTHERS)
		buffer_printf(out, "%zu running, %zu queued; their results will not come to you.\n",
			      lines->others_running,
			      lines->totals[section] - lines->others_running);
}

/* The most that a section can cost apart from its lines. */
static size_t opening_cost(const struct job_lines *lines, enum section section)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "\n## %s\n\n", section_headings[section]);
	add_lead(&text, lines, section);
	buffer_printf(&text, "- %zu not listed\n", lines->totals[section]);

	size_t cost = room_cost(lines->report->room, &text);

	buffer_free(&text);
	return cost;
}

static void choose_line(struct job_lines *lines, struct job_line *line, size_t *budget)
{
	bool *opened = &lines->opened[line->section];

	if (!*opened && is_wanted(lines, line->section))
		*opened = room_spend(budget, opening_cost(lines, line->section));
	line->chosen = *opened && room_spend(budget, room_cost(lines->report->room, &line->text));
}

size_t job_lines_choose(struct job_lines *lines, size_t budget)
{
	size_t left = budget;

	/* The count of a section comes before any line but a warning. */
	for (enum section section = 0; section < SECTION_COUNT; section++)
		lines->opened[section] = false;
	for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
		for (size_t i = 0; i < lines->count; i++) {
			size_t at = rank == RANK_DELIVERED ? lines->count - 1 - i : i;

			if (lines->lines[at].rank == rank)
				choose_line(lines, &lines->lines[at], &left);
		}
		for (enum section section = 0; section < SECTION_COUNT && rank == RANK_WARNING;
		     section++)
			if (!lines->opened[section] && is_wanted(lines, section))
				lines->opened[section] =
					room_spend(&left, opening_cost(lines, section));
	}
	return budget - left;
}

void job_lines_print(struct buffer *out, const struct job_lines *lines, enum section section)
{
	size_t listed = 0;

	if (!lines->opened[section])
		return;
	add_lead(out, lines, section);
	for (size_t i = 0; i < lines->count; i++) {
		const struct job_line *line = &lines->lines[i];

		if (line->section == section && line->chosen) {
			buffer_add(out, line->text.data, line->text.length);
			listed++;
		}
	}

	/* Above a notice's body, a bare count would read as if it were about that notice. */
	if (listed < lines->totals[section] &&
	    (listed || section >= SECTION_RUNNING || !lines->report->notice_count))
		buffer_printf(out, listed ? "- and %zu more\n" : "- %zu not listed\n",
			      lines->totals[section] - listed);
}
