#include "spool/format.h"

#include "base/error.h"
#include "base/text.h"

#define OF(key, kind, member) FIELD(key, kind, struct event, member)
#define WORD(key, names, member) WORD_FIELD(key, names, struct event, member)

static const struct field no_fields[] = { END_OF_FIELDS };

static const struct field spec_fields[] = {
	OF("quiescent", FLAG, spec.quiescent),
	OF("owner", TEXT, spec.owner),
	OF("ancestor", IDS, spec.lineage),
	OF("first_owner", TEXT, spec.first_owner),
	OF("terminal", TEXT, spec.terminal),
	OF("arg", LIST, spec.argv),
	OF("directory", TEXT, spec.directory),
	OF("umask", NUMBER, spec.umask),
	OF("worktree", TEXT, spec.worktree.path),
	OF("branch", TEXT, spec.worktree.branch),
	OF("base", TEXT, spec.worktree.base),
	OF("repository", TEXT, spec.worktree.repository),
	OF("name", TEXT, spec.name),
	OF("key", TEXT, spec.key),
	OF("label", TEXT, spec.label),
	OF("intent", TEXT, spec.intent),
	OF("category", TEXT, spec.category),
	OF("summary", TEXT, spec.summary),
	OF("context", LIST, spec.context),
	OF("agent", TEXT, spec.agent),
	OF("driver", TEXT, spec.driver),
	WORD("access", access_names, spec.access),
	OF("narrowed", FLAG, spec.narrowed),
	OF("tool", LIST, spec.tools),
	OF("denied_tool", LIST, spec.denied_tools),
	OF("steerable", FLAG, spec.steerable),
	OF("schema", FLAG, spec.schema),
	OF("model", LIST, spec.models),
	OF("retries", NUMBER, spec.retries),
	OF("timeout", NUMBER, spec.timeout),
	OF("queue_timeout", NUMBER, spec.queue_timeout),
	OF("warn", NUMBER, spec.stall.warn),
	OF("retry", NUMBER, spec.stall.retry),
	OF("fail", NUMBER, spec.stall.fail),
	OF("quiet_warn", NUMBER, spec.quiet_stall.warn),
	OF("quiet_retry", NUMBER, spec.quiet_stall.retry),
	OF("quiet_fail", NUMBER, spec.quiet_stall.fail),
	OF("max_nanodollars", NUMBER, spec.max_cost),
	OF("max_tool_calls", NUMBER, spec.max_tool_calls),
	OF("max_output", NUMBER, spec.max_output),
	OF("loop", NUMBER, spec.loop),
	OF("pool", TEXT, spec.pool),
	OF("after", IDS, spec.after),
	OF("via", TEXT, spec.via),
	OF("launcher", LIST, spec.launcher),
	OF("notify", TEXT, spec.notify),
	OF("submitted_in", TEXT, spec.submitted_in),
	OF("pane", TEXT, spec.pane),
	OF("after_turn", NUMBERS, spec.after_turns),
	OF("inputs", NUMBER, spec.input_count),
	OF("always", FLAG, spec.always),
	OF("check", TEXT, spec.check),
	OF("rounds", NUMBER, spec.rounds),
	OF("effort", TEXT, spec.effort),
	OF("extra_arg", LIST, spec.extra_args),
	OF("network", FLAG, spec.network),
	OF("add_dir", LIST, spec.add_dirs),
	OF("git_dir", TEXT, spec.worktree.git_dir),
	OF("setup", TEXT, spec.worktree.setup),
	OF("trusted", LIST, spec.worktree.trusted),
	OF("dirty", FLAG, spec.worktree.dirty),
	OF("from", NUMBER, spec.worktree.from),
	OF("from_turn", NUMBER, spec.worktree.from_turn),
	OF("item", TEXT, spec.item),
	OF("group", TEXT, spec.group.name),
	OF("group_slots", NUMBER, spec.group.slots),
	OF("halt", FLAG, spec.group.halt),
	OF("group_nanodollars", NUMBER, spec.group.max_cost),
	OF("group_tokens", NUMBER, spec.group.max_tokens),
	OF("priority", SIGNED, spec.priority),
	OF("fallback", LIST, spec.fallbacks),
	OF("wait_for_reset", NUMBER, spec.wait_for_reset),
	OF("login", TEXT, spec.login),
	OF("limits", TEXT, spec.limits),
	OF("ask", FLAG, spec.ask),
	OF("ask_timeout", NUMBER, spec.ask_timeout),
	END_OF_FIELDS,
};

static const struct field mail_fields[] = {
	OF("message", FLAG, mail.message),
	OF("model", LIST, mail.revision.models),
	WORD("access", access_names, mail.revision.access),
	OF("check", TEXT, mail.revision.check),
	OF("login", TEXT, mail.revision.login),
	OF("group_nanodollars", NUMBER, mail.revision.group_cost),
	OF("group_tokens", NUMBER, mail.revision.group_tokens),
	END_OF_FIELDS,
};

static const struct field start_fields[] = {
	OF("pid", NUMBER, start.pid),
	OF("stamp", TEXT, start.stamp),
	OF("keeper", NUMBER, start.keeper_pid),
	OF("token", TEXT, start.token),
	OF("taken", NUMBER, start.taken),
	WORD("kind", attempt_kind_names, start.kind),
	END_OF_FIELDS,
};

static const struct field heard_fields[] = {
	OF("session", TEXT, heard.session),
	OF("model", TEXT, heard.model),
	OF("taken", NUMBER, heard.taken),
	END_OF_FIELDS,
};

static const struct field stop_fields[] = {
	WORD("reason", reason_names, stop.reason),
	OF("resume", FLAG, stop.resume),
	OF("quiet", FLAG, stop.suppress_notice),
	OF("by", TEXT, stop.by),
	END_OF_FIELDS,
};

static const struct field ending_fields[] = {
	WORD("state", state_names, ending.outcome.state),
	WORD("reason", reason_names, ending.outcome.reason),
	WORD("fault", fault_names, ending.outcome.fault),
	OF("exit", MAYBE, ending.outcome.exit_code),
	OF("signal", MAYBE, ending.outcome.signal),
	OF("error", TEXT, ending.outcome.error),
	OF("cut", FLAG, ending.outcome.cut),
	WORD("structured", structured_names, ending.outcome.structured),
	OF("structured_error", TEXT, ending.outcome.structured_error),
	OF("denied", LIST, ending.outcome.denied),
	OF("withheld", LIST, ending.outcome.withheld),
	OF("diffstat", TEXT, ending.outcome.diffstat),
	OF("resets_at", NUMBER, ending.outcome.resets_at),
	OF("base", TEXT, ending.outcome.work.base),
	OF("commit", TEXT, ending.outcome.work.commit),
	OF("branch", TEXT, ending.outcome.work.branch),
	OF("files", NUMBER, ending.outcome.work.files),
	OF("added", NUMBER, ending.outcome.work.added),
	OF("removed", NUMBER, ending.outcome.work.removed),
	OF("commits", NUMBER, ending.outcome.work.commits),
	WORD("check", check_status_names, ending.outcome.check.status),
	OF("check_output", TEXT, ending.outcome.check.output),
	PROGRESS_FIELDS(struct event, ending.progress),
	OF("stdout", NUMBER, ending.stdout_size),
	OF("stderr", NUMBER, ending.stderr_size),
	OF("session_requests", MAYBE, ending.baseline.requests),
	OF("session_tool_calls", MAYBE, ending.baseline.tool_calls),
	OF("session_tokens", MAYBE, ending.baseline.tokens),
	OF("session_nanodollars", MAYBE, ending.baseline.cost),
	OF("session_context_tokens", MAYBE, ending.baseline.context_tokens),
	OF("session_context_window", MAYBE, ending.baseline.context_window),
	WORD("next", cause_names, ending.plan.cause),
	WORD("next_kind", attempt_kind_names, ending.plan.kind),
	OF("agent_fallbacks", NUMBER, ending.plan.fallback),
	OF("limited_since", NUMBER, ending.plan.limited_since),
	OF("wake_at", NUMBER, ending.plan.wake_at),
	OF("probes", NUMBER, ending.plan.probes),
	OF("fingerprint", TEXT, ending.plan.fingerprint),
	OF("fallbacks", NUMBER, ending.plan.model),
	OF("retries", NUMBER, ending.plan.retries),
	OF("corrections", NUMBER, ending.plan.corrections),
	OF("delay", NUMBER, ending.plan.delay),
	OF("again", FLAG, ending.again),
	OF("quiet", FLAG, ending.suppress_notice),
	OF("by", TEXT, ending.by),
	END_OF_FIELDS,
};

static const struct field question_fields[] = {
	OF("text", TEXT, question.text),
	OF("tool", TEXT, question.tool),
	OF("input", TEXT, question.input),
	OF("option", LIST, question.options),
	WORD("needs", access_names, question.needs),
	END_OF_FIELDS,
};

static const struct field answer_fields[] = {
	WORD("state", question_state_names, answer.state),
	OF("text", TEXT, answer.text),
	OF("by", TEXT, answer.by),
	END_OF_FIELDS,
};

static const struct field delivery_fields[] = {
	OF("question", NUMBER, delivery.question),
	OF("turn", NUMBER, delivery.turn),
	OF("error", TEXT, delivery.error),
	OF("next_try", NUMBER, delivery.next_try),
	OF("to", TEXT, delivery.to),
	WORD("route", route_names, delivery.route),
	END_OF_FIELDS,
};

static const struct field *const event_fields[EVENT_COUNT] = {
	[EVENT_JOB] = spec_fields,	     [EVENT_QUEUED] = mail_fields,
	[EVENT_MESSAGE] = no_fields,	     [EVENT_STARTED] = start_fields,
	[EVENT_HEARD] = heard_fields,	     [EVENT_STALE] = no_fields,
	[EVENT_FRESH] = no_fields,	     [EVENT_STOP] = stop_fields,
	[EVENT_REQUEUED] = ending_fields,    [EVENT_SETTLED] = ending_fields,
	[EVENT_ERASED] = no_fields,	     [EVENT_PUSH] = delivery_fields,
	[EVENT_MISSED] = delivery_fields,    [EVENT_DEAD] = delivery_fields,
	[EVENT_DELIVERED] = delivery_fields, [EVENT_REDELIVER] = delivery_fields,
	[EVENT_ASKED] = question_fields,     [EVENT_ANSWERED] = answer_fields,
};

static const struct field environment_fields[] = {
	{ .key = "set", .kind = FIELD_LIST },
	END_OF_FIELDS,
};

static bool is_ending(const struct event *event)
{
	return event->type == EVENT_SETTLED || event->type == EVENT_REQUEUED;
}

void format_event(struct buffer *out, const struct event *event)
{
	struct event full = *event;

	if (is_ending(event))
		full.ending.outcome.state = reason_state(event->ending.outcome.reason);
	line_write(out, full.at, event_names[full.type], event_fields[full.type], &full);
}

void format_environment(struct buffer *out, msec at, const struct list *environment)
{
	struct list_view entries = list_view(environment);

	line_write(out, at, FORMAT_ENVIRONMENT, environment_fields, &entries);
}

int format_read_environment(const struct buffer *text, struct list_view *environment,
			    struct arena *arena)
{
	const char *found = NULL, *line;
	size_t offset = 0, length, found_length = 0;

	while ((line = line_next(text, &offset, &length))) {
		if (line_is(line, length, FORMAT_ENVIRONMENT)) {
			found = line;
			found_length = length;
		}
	}
	*environment = (struct list_view){ 0 };
	return found ? line_parse(found, found_length, environment_fields, environment, arena) : 0;
}

static bool is_whole(const struct event *event)
{
	const struct job_spec *spec = &event->spec;

	if (event->type == EVENT_JOB && !spec->quiescent)
		return spec->directory &&
		       (spec->agent ? spec->driver != NULL : spec->argv.count > 0);

	if (event->type == EVENT_ASKED)
		return event->question.text != NULL;
	if (event->type == EVENT_ANSWERED)
		return event->answer.state != QUESTION_OPEN;

	/*
	 * An ending with no reason means success. Check its state, so that a damaged line cannot
	 * read as one.
	 */
	return !is_ending(event) ||
	       event->ending.outcome.state == reason_state(event->ending.outcome.reason);
}

static int fold_line(struct job *job, const char *text, size_t length)
{
	struct line line;

	if (line_split(text, length, &job->arena, &line) < 0)
		return -1;

	int type = text_find(event_names, EVENT_COUNT, line.type);

	if (type < 0)
		return error_set("its event is not known");

	struct event event = { .type = (enum event_type)type, .at = line.at };

	if (line_read(&line, event_fields[type], &event, &job->arena) < 0)
		return -1;
	return is_whole(&event) ? job_apply(job, &event) : error_set("a field is missing");
}

int format_fold(struct job *job, const struct buffer *text, size_t *whole)
{
	const char *line;
	size_t length;

	*whole = 0;
	for (size_t number = 1; (line = line_next(text, whole, &length)); number++)
		if (!line_is(line, length, FORMAT_ENVIRONMENT) && fold_line(job, line, length) < 0)
			return error_wrap("line %zu", number);
	return 0;
}

void format_fold_known(struct job *job, const struct buffer *text, size_t *whole)
{
	const char *line;
	size_t length;

	for (*whole = 0; (line = line_next(text, whole, &length));)
		fold_line(job, line, length);
}

size_t format_size(void)
{
	size_t size = EVENT_COUNT;

	for (enum event_type type = 0; type < EVENT_COUNT; type++)
		for (const struct field *field = event_fields[type]; field->key; field++)
			size += 1 + field->word_count;
	return size;
}
