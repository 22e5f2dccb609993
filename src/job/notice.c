#include "job/notice.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
	TITLE_LIMIT = 120
};

struct notice notice_new(const struct job *job, struct notice_id id)
{
	return (struct notice){ .job = job,
				.turn = id.question ? job->questions[id.question - 1].turn
						    : id.turn,
				.question = id.question };
}

struct notice_id notice_id(const struct notice *notice)
{
	return (struct notice_id){ notice->job->id, notice->question ? 0 : notice->turn,
				   notice->question };
}

enum notice_kind notice_kind(const struct notice *notice)
{
	return notice_id_kind(notice->job, notice_id(notice));
}

const struct question *notice_question(const struct notice *notice)
{
	return notice->question ? &notice->job->questions[notice->question - 1] : NULL;
}

char *job_title(const struct job *job)
{
	const struct job_spec *spec = &job->spec;
	struct buffer title = { 0 };

	if (spec->label) {
		buffer_add_text(&title, spec->label);
	} else {
		for (size_t i = 0; i < spec->argv.count && title.length <= TITLE_LIMIT; i++) {
			buffer_add(&title, " ", i > 0);
			buffer_add_text(&title, spec->argv.items[i]);
		}
		if (spec->agent && spec->summary)
			buffer_add_text(&title, spec->summary);
		if (title.length > TITLE_LIMIT) {
			buffer_truncate(&title, text_cut(title.data, title.length, TITLE_LIMIT));
			buffer_add_text(&title, "...");
		}
	}
	if (spec->agent)
		buffer_printf(&title, " (@%s subagent)", spec->agent);
	return buffer_take(&title);
}

struct summary job_summarize(const struct job *job, struct arena *arena)
{
	const struct turn *turn = job_last_turn(job);
	char *title = job_title(job);
	struct summary summary = {
		.id = job->id,
		.state = turn->outcome.state,
		.reason = turn->outcome.reason,
		.delivery = turn->delivery.state,
		.turn = (int64_t)job->turn_count,
		.created_at = job->created_at,
		.ended_at = turn->ended_at,
		.name = arena_strdup(arena, job->spec.name),
		.key = arena_strdup(arena, job->spec.key),
		.title = arena_strdup(arena, title),
		.intent = arena_strdup(arena, job->spec.intent),
		.category = arena_strdup(arena, job->spec.category),
		.agent = arena_strdup(arena, job->spec.agent),
		.session = arena_strdup(arena, job->session),
	};

	free(title);
	return summary;
}

enum urgency turn_urgency(const struct turn *turn)
{
	if (turn->outcome.state == STATE_COMPLETED)
		return URGENCY_COMPLETED;
	return turn->outcome.state == STATE_CANCELLED ? URGENCY_CANCELLED : URGENCY_FAILED;
}

enum urgency job_urgency(const struct job *job)
{
	enum urgency most = job_open_question(job) ? URGENCY_FAILED : URGENCY_COMPLETED;

	for (size_t i = 0; i < job->turn_count; i++)
		if (turn_undelivered(&job->turns[i]) && turn_urgency(&job->turns[i]) < most)
			most = turn_urgency(&job->turns[i]);
	return most;
}

const char *notice_failed_check(const struct notice *notice)
{
	const struct outcome *outcome = &job_turn(notice->job, notice->turn)->outcome;

	return outcome->reason == REASON_CHECK ? outcome->check.output : NULL;
}

void notice_free(struct notice *notice)
{
	buffer_free(&notice->stderr_tail);
	free(notice->structured_path);
	buffer_free(&notice->result);
	free(notice->result_path);
	free(notice->structured);
	list_free(&notice->unread);
	*notice = (struct notice){ 0 };
}
