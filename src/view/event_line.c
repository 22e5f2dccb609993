#include "view/event_line.h"

#include <stdlib.h>

#include "base/units.h"
#include "view/facts.h"
#include "view/phrase.h"

static bool is_quiescent(const struct event_line *line)
{
	return line->job && line->job->spec.quiescent;
}

/* The id of the notice that the event is about, allocated; or NULL. */
static char *notice_of(const struct event_line *line)
{
	const struct job *job = line->job;
	struct notice_id id = { .turn = line->turn };

	if (job && !turn_settled(job_turn(job, line->turn)) && job_open_question(job))
		id = notice_id_of_question(job);
	else if (!job || !turn_settled(job_turn(job, line->turn)))
		return NULL;
	return xstrdup(notice_id_text(job, id).text);
}

json_object *view_event_line_json(const struct event_line *line)
{
	static const struct turn unknown = { .outcome.exit_code = UNKNOWN };
	const struct job *job = line->job;
	const struct turn *turn = job ? job_turn(job, line->turn) : &unknown;
	const struct outcome *outcome = &turn->outcome;
	char *title = job && !is_quiescent(line) ? job_title(job) : NULL;
	char *notice = notice_of(line);
	json_object *object = json_new_object();

	json_set_text(object, "cursor", line->cursor);
	json_set_id(object, "id", is_quiescent(line) ? 0 : line->id);
	json_set_text(object, "event", line->event);
	json_set_time(object, "at", line->at);
	json_set_count(object, "turn", job ? (int64_t)line->turn : UNKNOWN);
	json_set_text(object, "state", state_names[outcome->state]);
	json_set_text(object, "reason", reason_names[outcome->reason]);
	json_set_count(object, "exit_code", turn_settled(turn) ? outcome->exit_code : UNKNOWN);
	json_set_text(object, "error", outcome->error);
	json_set_text(object, "notice", notice);
	json_set_text(object, "delivery", job ? delivery_names[turn->delivery.state] : NULL);
	json_set_text(object, "owner", job ? job->owner : NULL);
	json_set_id(object, "parent", job ? job_parent(job) : 0);
	json_set_text(object, "name", job ? job->spec.name : NULL);
	json_set_text(object, "title", title);
	free(title);
	free(notice);
	return object;
}

static void add_job(struct buffer *out, const struct job *job, size_t turn, bool with_owner)
{
	char *title = job->spec.quiescent ? xstrdup(PHRASE_QUIESCENT) : job_title(job);

	phrase_outcome(out, &job_turn(job, turn)->outcome);
	if (with_owner && job->owner) {
		buffer_add_text(out, ", for ");
		phrase_quote(out, VOICE_PLAIN, job->owner);
	}
	buffer_add_text(out, ": ");
	phrase_quote(out, VOICE_PLAIN, title);
	free(title);
}

void view_event_line(struct buffer *out, const struct event_line *line, bool with_owner)
{
	buffer_printf(out, "%s  %s  %s", line->cursor, units_time(line->at).text,
		      is_quiescent(line) ? "q" : "");
	phrase_id(out, line->id, line->turn);
	if (line->job) {
		buffer_printf(out, "  %-9s  ", line->event);
		add_job(out, line->job, line->turn, with_owner);
	} else {
		buffer_printf(out, "  %s", line->event);
	}
	buffer_add_char(out, '\n');
}
