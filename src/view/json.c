#include "view/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "view/facts.h"
#include "view/phrase.h"
#include "view/question.h"

static void set_owned_text(json_object *object, const char *key, char *text)
{
	json_set_text(object, key, text);
	free(text);
}

static void set_positive(json_object *object, const char *key, int64_t value)
{
	json_set_count(object, key, value > 0 ? value : UNKNOWN);
}

/* Spelt from the integer, since json-c would print 0.1 as 0.10000000000000001. */
static json_object *new_cost(int64_t cost)
{
	if (cost < 0)
		return NULL;

	char *text = xasprintf("%" PRId64 ".%09" PRId64, cost / DOLLAR, cost % DOLLAR);
	size_t length = strlen(text);

	while (text[length - 1] == '0')
		length--;
	text[length - (text[length - 1] == '.')] = '\0';

	json_object *number = memory_check(json_object_new_double_s((double)cost / DOLLAR, text));

	free(text);
	return number;
}

static json_object *new_progress(const struct progress *progress)
{
	json_object *object = json_new_object();

	json_set_time(object, "last_at", progress->last_at);
	json_set_count(object, "tool_calls", progress->usage.tool_calls);
	json_set_count(object, "requests", progress->usage.requests);
	json_set_count(object, "tokens", progress->usage.tokens);
	json_set(object, "cost", new_cost(progress->usage.cost));
	json_set_count(object, "context_tokens", progress->usage.context_tokens);
	json_set_count(object, "context_window", progress->usage.context_window);
	json_set_text(object, "stage", progress->stage);
	json_set_count(object, "percent", progress->percent);
	return object;
}

static void set_outcome(json_object *object, const struct outcome *outcome)
{
	bool ended = outcome->state > STATE_RUNNING;

	json_set_text(object, "state", state_names[outcome->state]);
	json_set_text(object, "reason", reason_names[outcome->reason]);
	json_set_text(object, "error", outcome->error);
	json_set_text(object, "fault", fault_names[outcome->fault]);
	json_set_count(object, "exit_code", ended ? outcome->exit_code : UNKNOWN);
	set_positive(object, "signal", outcome->signal);
}

static json_object *new_attempt(const struct job *job, const struct attempt *attempt)
{
	static const struct outcome running = { .state = STATE_RUNNING };
	json_object *object = json_new_object();

	json_set_count(object, "turn", attempt->turn);
	json_set_count(object, "attempt", job_shown_number(job, attempt));
	json_set_text(object, "kind", attempt_kind_names[attempt->kind]);
	json_set_text(object, "cause", cause_names[attempt->cause]);
	json_set_text(object, "driver", attempt->driver);
	json_set_text(object, "model", attempt->model);
	json_set_text(object, "session_id", attempt->session);
	set_outcome(object, attempt->ended_at ? &attempt->outcome : &running);
	json_set_time(object, "started_at", attempt->started_at);
	json_set_time(object, "ended_at", attempt->ended_at);
	json_set(object, "progress", new_progress(&attempt->progress));
	return object;
}

static json_object *new_attempts(const struct job *job, size_t turn)
{
	json_object *array = json_new_array();

	for (size_t i = 0; i < job->attempt_count && (size_t)job->attempts[i].turn <= turn; i++)
		if (job_shown_number(job, &job->attempts[i]))
			json_append(array, new_attempt(job, &job->attempts[i]));
	return array;
}

static json_object *new_worktree(const struct worktree *worktree, const struct outcome *outcome)
{
	const struct work *work = &outcome->work;

	if (!worktree->path)
		return NULL;

	json_object *object = json_new_object();

	json_set_text(object, "path", worktree->path);
	json_set_text(object, "branch", work->base ? work->branch : worktree->branch);
	json_set_text(object, "base", work->base ? work->base : worktree->base);
	json_set_text(object, "commit", work->commit);
	json_set_text(object, "diffstat", outcome->diffstat);
	json_set_count(object, "files_changed", work->base ? work->files : UNKNOWN);
	json_set_count(object, "lines_added", work->base ? work->added : UNKNOWN);
	json_set_count(object, "lines_removed", work->base ? work->removed : UNKNOWN);
	return object;
}

static json_object *new_check(const char *command, const struct check *check)
{
	if (!command)
		return NULL;

	json_object *object = json_new_object();

	json_set_text(object, "command", command);
	json_set_text(object, "status", check_status_names[check->status]);
	json_set_count(object, "rounds", check->rounds);
	json_set_text(object, "output", check->status && !check->output ? "" : check->output);
	return object;
}

static json_object *new_delivery(const struct delivery *delivery)
{
	json_object *object = json_new_object();

	json_set_text(object, "state", delivery_names[delivery->state]);
	json_set_count(object, "tries", delivery->tries);
	json_set_text(object, "last_error", delivery->last_error);
	json_set_time(object, "next_try_at",
		      delivery->state == DELIVERY_PENDING ? delivery->next_try : 0);
	return object;
}

static json_object *new_context(const struct list_view *pairs)
{
	json_object *object = json_new_object();

	for (size_t i = 0; i < pairs->count; i++) {
		const char *pair = pairs->items[i];
		size_t length = strcspn(pair, "=");
		char *key = xstrndup(pair, length);

		json_set_text(object, key, pair + length + (pair[length] == '='));
		free(key);
	}
	return object;
}

static void set_names(json_object *object, const struct job *job)
{
	const struct job_spec *spec = &job->spec;

	json_set_text(object, "owner", job->owner);
	json_set_id(object, "parent", job_parent(job));
	json_set_text(object, "name", spec->name);
	json_set_text(object, "key", spec->key);
	set_owned_text(object, "title", spec->quiescent ? NULL : job_title(job));
	json_set_text(object, "label", spec->label);
	json_set_text(object, "item", spec->item);
	json_set_text(object, "intent", spec->intent);
	json_set_text(object, "category", spec->category);
}

static void set_request(json_object *object, const struct job_spec *spec)
{
	json_set_text(object, "agent", spec->agent);
	if (spec->argv.count > 0)
		json_set_list(object, "argv", spec->argv);
	else
		json_set(object, "argv", NULL);
	json_set_text(object, "directory", spec->directory);
	json_set_text(object, "driver", spec->driver);
	json_set_text(object, "access", access_names[spec->access]);
	json_set_text(object, "effort", spec->effort);
	json_set_bool(object, "network", spec->network);
	json_set_bool(object, "ask", spec->ask);
	json_set_list(object, "add_dirs", spec->add_dirs);
	json_set_text(object, "pool", spec->pool);
	json_set_text(object, "group", spec->group.name);
	json_set(object, "priority", memory_check(json_object_new_int64(spec->priority)));
	json_set_text(object, "via", spec->via);
	json_set(object, "context", new_context(&spec->context));
}

/* Sets the fields that describe the job right now. They are empty for a turn that has settled. */
static void set_present(json_object *object, const struct job *job, size_t turn)
{
	const struct turn *record = job_turn(job, turn);
	const struct attempt *attempt = facts_live_attempt(job, turn);
	bool live = !turn_settled(record);

	set_positive(object, "pid", attempt ? attempt->pid : UNKNOWN);
	set_positive(object, "keeper_pid", attempt ? attempt->keeper_pid : UNKNOWN);
	json_set_bool(object, "stale", live && job->stale);
	json_set_bool(object, "keeperless", live && job->keeperless);
	json_set_text(object, "waits_for", live ? job->waits_for : NULL);
	json_set(object, "question",
		 live && job_open_question(job) ? view_question_json(job, job->question_count)
						: NULL);
	json_set_count(object, "waiting_messages",
		       turn == job->turn_count ? job->messages - job->taken : record->unread_count);
}

/* The end of the usage limit that ended the turn, or that it is now waiting for. */
static msec resets_at(const struct job *job, const struct turn *turn)
{
	const struct attempt *last = job_last_attempt(job, turn);

	return turn->outcome.state == STATE_QUEUED && last ? last->outcome.resets_at
							   : turn->outcome.resets_at;
}

json_object *view_json_job(const struct job *job, size_t turn)
{
	const struct turn *record = job_turn(job, turn);
	struct progress progress = job_progress(job, 1, turn);
	json_object *object = json_new_object();

	json_set_id(object, "id", job->spec.quiescent ? 0 : job->id);
	set_outcome(object, &record->outcome);
	json_set_time(object, "resets_at", resets_at(job, record));
	json_set_bool(object, "cut", record->outcome.cut);
	json_set_list(object, "denied", record->outcome.denied);
	json_set_list(object, "withheld", record->outcome.withheld);
	set_names(object, job);
	set_request(object, &job->spec);
	json_set_text(object, "model", facts_model(job, turn));
	json_set_text(object, "session_id", facts_session(job, turn));
	json_set_count(object, "turn", (int64_t)turn);
	json_set(object, "attempts", new_attempts(job, turn));
	set_present(object, job, turn);
	json_set_time(object, "created_at", job->created_at);
	json_set_time(object, "started_at", record->started_at);
	json_set_time(object, "ended_at", record->ended_at);
	json_set(object, "worktree", new_worktree(&job->spec.worktree, &record->outcome));
	json_set(object, "check", new_check(job->spec.check, &record->outcome.check));
	json_set(object, "progress", new_progress(&progress));
	json_set(object, "delivery", new_delivery(&record->delivery));
	return object;
}

static json_object *new_structured(const struct notice *notice, const struct outcome *outcome)
{
	if (!notice->job->spec.schema || notice->question)
		return NULL;

	json_object *object = json_new_object(), *data = NULL;

	/* A turn that ended before it had an answer to check counts as `missing`. */
	json_set_text(
		object, "status",
		structured_names[outcome->structured ? outcome->structured : STRUCTURED_MISSING]);
	if (notice->structured)
		json_parse(notice->structured, strlen(notice->structured), &data);
	json_set(object, "data", data);
	json_set_text(object, "error", outcome->structured_error);
	return object;
}

json_object *view_json_notice(const struct notice *notice)
{
	const struct job *job = notice->job;
	const struct outcome *outcome = &job_turn(job, notice->turn)->outcome;
	json_object *object = view_json_job(job, notice->turn);
	bool truncated = facts_truncated(notice);

	json_set_text(object, "notice", notice_id_text(job, notice_id(notice)).text);
	json_set_text(object, "kind", notice_kind_names[notice_kind(notice)]);
	json_set(object, "delivery", new_delivery(notice_id_delivery(job, notice_id(notice))));
	json_set(object, "result",
		 notice_kind(notice) == NOTICE_QUIESCENT
			 ? json_new_text(PHRASE_QUIESCENT)
			 : json_new_bytes(notice->result.data, notice->result.length));
	json_set_bool(object, "truncated", truncated);
	json_set_text(object, "result_path", truncated ? notice->result_path : NULL);
	json_set(object, "stderr_tail",
		 notice->stderr_tail.length
			 ? json_new_bytes(notice->stderr_tail.data, notice->stderr_tail.length)
			 : NULL);
	json_set(object, "structured", new_structured(notice, outcome));
	json_set_list(object, "unread_messages", list_view(&notice->unread));
	json_set_count(object, "remaining", notice->remaining);
	json_set_bool(object, "reply", notice->remaining == 0 || outcome->state != STATE_COMPLETED);
	if (notice->handover != HANDOVER_NONE)
		json_set_text(object, "handover", handover_names[notice->handover]);
	return object;
}

json_object *view_json_summary(const struct summary *summary)
{
	json_object *object = json_new_object();

	json_set_id(object, "id", summary->id);
	json_set_text(object, "state", state_names[summary->state]);
	json_set_text(object, "reason", reason_names[summary->reason]);
	json_set_text(object, "name", summary->name);
	json_set_text(object, "key", summary->key);
	json_set_text(object, "title", summary->title);
	json_set_text(object, "intent", summary->intent);
	json_set_text(object, "category", summary->category);
	json_set_text(object, "agent", summary->agent);
	json_set_text(object, "session_id", summary->session);
	json_set_count(object, "turn", summary->turn);
	json_set_time(object, "created_at", summary->created_at);
	json_set_time(object, "ended_at", summary->ended_at);
	json_set_text(json_set(object, "delivery", json_new_object()), "state",
		      delivery_names[summary->delivery]);
	json_set_bool(object, "collected", summary->collected);
	return object;
}
