#include "view/phrase.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "base/units.h"
#include "view/facts.h"

enum {
	IDS_SHOWN = 10
};

void phrase_comma(struct buffer *out, size_t start)
{
	if (out->length > start)
		buffer_add_text(out, ", ");
}

size_t phrase_backticks(const char *text)
{
	size_t longest = 0;

	for (size_t run = 0; *text; text++) {
		run = *text == '`' ? run + 1 : 0;
		if (run > longest)
			longest = run;
	}
	return longest;
}

void phrase_quote(struct buffer *out, enum voice voice, const char *text)
{
	/* Cleaning can join two runs of backticks, so they are counted after it. */
	char *clean = text_clean(text);
	size_t marks = voice == VOICE_PLAIN ? 0 : phrase_backticks(clean) + 1;
	const char *padding = marks > 1 || (marks && !*clean) ? " " : "";

	for (size_t i = 0; i < marks; i++)
		buffer_add_char(out, '`');
	buffer_printf(out, "%s%s%s", padding, clean, padding);
	for (size_t i = 0; i < marks; i++)
		buffer_add_char(out, '`');
	free(clean);
}

void phrase_quote_list(struct buffer *out, enum voice voice, const struct list_view *list)
{
	size_t start = out->length;

	for (size_t i = 0; i < list->count; i++) {
		phrase_comma(out, start);
		phrase_quote(out, voice, list->items[i]);
	}
}

void phrase_fence(struct buffer *out, const char *text)
{
	size_t longest = phrase_backticks(text), length = strlen(text);
	size_t fence = longest < 3 ? 3 : longest + 1;

	for (size_t i = 0; i < fence; i++)
		buffer_add_char(out, '`');
	buffer_printf(out, "\n%s%s", text, length && text[length - 1] != '\n' ? "\n" : "");
	for (size_t i = 0; i < fence; i++)
		buffer_add_char(out, '`');
	buffer_add_char(out, '\n');
}

void phrase_id(struct buffer *out, job_id id, size_t turn)
{
	buffer_printf(out, JOB_ID, id);
	if (turn > 1)
		buffer_printf(out, ".%zu", turn);
}

void phrase_ids(struct buffer *out, const struct ids *ids)
{
	for (size_t i = 0; i < ids->count && i < IDS_SHOWN; i++)
		buffer_printf(out, "%s" JOB_ID, i ? " " : "", ids->items[i]);
	if (ids->count > IDS_SHOWN)
		buffer_printf(out, " and %zu more", ids->count - IDS_SHOWN);
}

void phrase_left_out(struct buffer *out, const struct ids *ids)
{
	buffer_printf(out, "left out %zu job%s of the group that %s not completed (", ids->count,
		      PLURAL(ids->count), ids->count == 1 ? "has" : "have");
	phrase_ids(out, ids);
	buffer_add_text(out, "); to apply such a job, give its id");
}

void phrase_relative(struct buffer *out, msec when, msec now)
{
	static const msec units[] = { DAY, HOUR, MINUTE, SECOND };
	msec distance = when > now ? when - now + SECOND - 1 : now - when;
	size_t i = 0;

	while (units[i] > SECOND && distance < units[i])
		i++;
	buffer_printf(out, when > now ? "in %s" : "%s ago",
		      units_duration(distance - distance % units[i]).text);
}

static void add_signal(struct buffer *out, int64_t number)
{
#define NAMED(signal) [signal] = #signal
	static const char *const names[] = {
		NAMED(SIGHUP),	NAMED(SIGINT),	NAMED(SIGQUIT), NAMED(SIGILL),	NAMED(SIGTRAP),
		NAMED(SIGABRT), NAMED(SIGBUS),	NAMED(SIGFPE),	NAMED(SIGKILL), NAMED(SIGUSR1),
		NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
		NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS),
	};
#undef NAMED

	if (number < (int64_t)COUNT_OF(names) && names[number])
		buffer_add_text(out, names[number]);
	else
		buffer_printf(out, "%" PRId64, number);
}

struct short_text phrase_local_time(msec when, msec now)
{
	time_t then = when / SECOND, present = now / SECOND;
	struct tm local = { 0 }, today = { 0 };
	struct short_text text = { "" };

	tzset();
	localtime_r(&then, &local);
	localtime_r(&present, &today);
	strftime(text.text, sizeof(text.text),
		 local.tm_yday == today.tm_yday && local.tm_year == today.tm_year
			 ? "%H:%M %Z"
			 : "%a %d %b %H:%M %Z",
		 &local);
	return text;
}

void phrase_state(struct buffer *out, enum job_state state, enum job_reason reason)
{
	phrase_outcome(out, &(struct outcome){ .state = state, .reason = reason });
}

void phrase_outcome(struct buffer *out, const struct outcome *outcome)
{
	enum job_reason reason = outcome->reason;

	buffer_add_text(out, outcome->state ? state_names[outcome->state] : "unknown");
	if (reason == REASON_NONE)
		return;
	buffer_printf(out, " (%s", reason_names[reason]);
	if (outcome->exit_code > 0 && (reason == REASON_EXIT || reason == REASON_AGENT))
		buffer_printf(out, "%s %" PRId64, reason == REASON_EXIT ? "" : ", exit",
			      outcome->exit_code);
	if (outcome->signal > 0 && reason == REASON_SIGNAL) {
		buffer_add_char(out, ' ');
		add_signal(out, outcome->signal);
	}
	buffer_add_char(out, ')');
}

enum colour phrase_state_colour(enum job_state state)
{
	static const enum colour colours[STATE_COUNT] = {
		[STATE_RUNNING] = COLOUR_BOLD,	  [STATE_COMPLETED] = COLOUR_GOOD,
		[STATE_FAILED] = COLOUR_BAD,	  [STATE_CANCELLED] = COLOUR_DIM,
		[STATE_INTERRUPTED] = COLOUR_BAD,
	};

	return colours[state];
}

void phrase_standing(struct buffer *out, const struct job *job, size_t turn)
{
	const struct turn *record = job_turn(job, turn);
	const struct attempt *live = facts_live_attempt(job, turn);

	phrase_outcome(out, &record->outcome);
	if (turn_settled(record))
		return;
	if (job->keeperless)
		buffer_add_text(out, " (keeperless)");
	else if (job->stop.reason != REASON_NONE)
		buffer_add_text(out, " (stopping)");
	else if (job_open_question(job))
		buffer_add_text(out, " (asking)");
	else if (job->stale)
		buffer_add_text(out, " (stale)");
	else if (live && live->kind != ATTEMPT_WORK)
		buffer_printf(out, " (%s)", attempt_kind_names[live->kind]);
}

enum colour phrase_standing_colour(const struct job *job)
{
	bool amiss = !job_settled(job) && (job->stale || job->keeperless || job_open_question(job));

	return amiss ? COLOUR_WARN : phrase_state_colour(job_state(job));
}

static size_t count_work(const struct job *job, const struct turn *turn)
{
	size_t count = 0;

	for (size_t i = 0; i < turn->attempt_count; i++)
		count += job->attempts[turn->first_attempt + i].kind == ATTEMPT_WORK;
	return count;
}

void phrase_ending(struct buffer *out, enum voice voice, const struct job *job, size_t turn)
{
	const struct turn *record = job_turn(job, turn);
	int64_t cost = job_progress(job, turn, turn).usage.cost;

	buffer_add_text(out, "job ");
	phrase_id(out, job->id, turn);
	if (job->spec.name) {
		buffer_add_text(out, " (");
		phrase_quote(out, voice, job->spec.name);
		buffer_add_char(out, ')');
	} else if (job->spec.item && record->outcome.reason != REASON_NONE) {
		buffer_add_text(out, " (for ");
		phrase_quote(out, voice, facts_item(job).text);
		buffer_add_char(out, ')');
	}
	buffer_add_char(out, ' ');
	phrase_standing(out, job, turn);
	if (!turn_settled(record))
		return;
	if (record->started_at)
		buffer_printf(out, " %s %s", record->outcome.reason ? "after" : "in",
			      units_duration(facts_duration(record, 0)).text);
	if (count_work(job, record) > 1 && record->outcome.check.rounds < 2)
		buffer_printf(out, ", %zu attempts", count_work(job, record));
	if (record->outcome.check.status == CHECK_PASSED)
		buffer_add_text(out, ", check passed");
	if (record->outcome.check.rounds > 1)
		buffer_printf(out, ", %" PRId64 " rounds", record->outcome.check.rounds);
	if (cost != UNKNOWN)
		buffer_printf(out, ", %s", units_cost(cost).text);
}

static void add_count(struct buffer *out, size_t start, int64_t count, const char *noun)
{
	if (count == UNKNOWN)
		return;
	phrase_comma(out, start);
	if (count >= 1000000)
		buffer_printf(out, "%.1fM", (double)count / 1e6);
	else if (count >= 10000)
		buffer_printf(out, "%" PRId64 "k", count / 1000);
	else
		buffer_printf(out, "%" PRId64, count);
	buffer_printf(out, " %s%s", noun, PLURAL(count));
}

/* What matters most comes first, since a narrow terminal cuts the end. */
void phrase_progress(struct buffer *out, enum voice voice, const struct progress *progress)
{
	const struct usage *usage = &progress->usage;
	size_t start = out->length;

	if (progress->percent != UNKNOWN)
		buffer_printf(out, "%" PRId64 "%%", progress->percent);
	if (progress->stage) {
		phrase_comma(out, start);
		phrase_quote(out, voice, progress->stage);
	}
	if (usage->cost != UNKNOWN) {
		phrase_comma(out, start);
		buffer_add_text(out, units_cost(usage->cost).text);
	}
	if (usage->context_tokens != UNKNOWN && usage->context_window > 0) {
		phrase_comma(out, start);
		buffer_printf(out, "%.0f%% context",
			      100 * (double)usage->context_tokens / (double)usage->context_window);
	}
	add_count(out, start, usage->requests, "request");
	add_count(out, start, usage->tool_calls, "tool");
	add_count(out, start, usage->tokens, "token");
}

void phrase_push_trouble(struct buffer *out, enum voice voice, const struct delivery *delivery,
			 msec now)
{
	bool dead = delivery->state == DELIVERY_DEAD;

	if (!dead && (delivery->state != DELIVERY_PENDING || !delivery->last_error))
		return;
	buffer_printf(out, "%" PRId64 " push%s failed", delivery->tries,
		      delivery->tries == 1 ? "" : "es");
	if (dead) {
		buffer_add_text(out, ", no more until `errand redeliver`");
	} else if (delivery->pushing || delivery->next_try <= now) {
		buffer_add_text(out, ", next try now");
	} else {
		buffer_add_text(out, ", next try ");
		phrase_relative(out, delivery->next_try, now);
	}
	if (delivery->last_error) {
		buffer_add_text(out, ": ");
		phrase_quote(out, voice, delivery->last_error);
	}
}
