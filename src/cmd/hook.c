#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "caller/agent_process.h"
#include "cmd/table.h"
#include "ops/owners.h"
#include "parent/hook/hook_events.h"
#include "parent/hook/reply.h"
#include "parent/hook/waker.h"
#include "parent/presence.h"
#include "spool/owner.h"

enum {
	EXIT_WAKE = 2,
	EVENT_LIMIT = 64 * 1024 * 1024,
	PATIENCE = SECOND /* claude gives the hooks at its end a second and a half */
};

struct hook {
	struct session *session;
	const struct dialect *dialect;
	json_object *event;
	const char *name; /* of the event */
	struct host_sighting host;
	bool by_session; /* the owner is this conversation, and no later one */
};

static bool says(const struct hook *hook, const char *key, const char *value)
{
	return text_equal(json_get_text(hook->event, key), value);
}

static int read_event(struct hook *hook)
{
	struct buffer input = { 0 };
	int status;

	if (file_read_all(STDIN_FILENO, &input, EVENT_LIMIT) < 0)
		status = errno == EFBIG ? error_set("the event is over the limit of 64 MiB")
					: error_system("cannot read the event");
	else if ((status = json_parse(buffer_text(&input), input.length, &hook->event)) < 0)
		error_wrap("the event on stdin");
	buffer_free(&input);
	if (status == 0 && !(hook->name = json_get_text(hook->event, "hook_event_name")))
		return error_set("the event has no hook_event_name; see errand-parents(7)");
	return status;
}

/* Only the event names a codex session, or one that has ended while its CLI goes on. */
static int identify(struct hook *hook, const struct call *call)
{
	struct session *session = hook->session;
	const char *id = json_get_text(hook->event, "session_id");

	hook->host = host_locate(session->owner);
	if (session->inside.id || call_has(call, "owner") || getenv("ERRAND_OWNER") || !id ||
	    (hook->host.by_process && text_equal(hook->host.name, hook->dialect->name)))
		return 0;
	hook->by_session = true;
	return session_become(session,
			      arena_printf(&session->arena, "%s:%s", hook->dialect->name, id));
}

/* Returns whether it has said anything, or -1. */
static int tell(const struct hook *hook, enum manner manner, bool history)
{
	struct hookreply reply = {
		.session = hook->session, .manner = manner, .event = hook->name, .history = history
	};

	return hookreply_send(&reply) < 0 ? -1 : reply.told;
}

static int on_start(const struct hook *hook)
{
	if (says(hook, "source", "compact"))
		return tell(hook, MANNER_CONTEXT, true);
	return owners_revive(hook->session, hook->session->owner);
}

static int on_work(const struct hook *hook)
{
	bool compacted = presence_is_compacted(hook->session);

	if (presence_report(hook->session, true) < 0 || tell(hook, MANNER_CONTEXT, compacted) < 0)
		return -1;
	return compacted ? presence_mark_compacted(hook->session, false) : 0;
}

static int on_stop(const struct hook *hook)
{
	int told = tell(hook, MANNER_BLOCK, false);

	return presence_report(hook->session, told > 0) < 0 ? -1 : told;
}

static int on_end(const struct hook *hook)
{
	struct session *session = hook->session;
	bool goes_on = says(hook, "reason", "clear") || says(hook, "reason", "resume");
	struct owner owner;
	int status = owner_load(&owner, &session->spool, session->owner);
	bool watched = owner.watched, open = owner.opened && !owner.closed;

	owner_free(&owner);
	if (status < 0 || session->inside.id)
		return status;
	if (watched || (goes_on && !hook->by_session))
		return goes_on ? presence_report(session, false) : 0;
	if (!open && (status = presence_expects(session)) <= 0)
		return status;
	return presence_end(session, clock_steady() + PATIENCE);
}

static int respond(const struct hook *hook)
{
	/* What is said to one of the CLI's own subagents would never reach the parent. */
	bool subagent = json_get_text(hook->event, "agent_id") != NULL;

	switch (subagent ? MOMENT_OTHER : dialect_moment(hook->dialect, hook->name)) {
	case MOMENT_START:
		return on_start(hook);
	case MOMENT_WORK:
		return on_work(hook);
	case MOMENT_STOP:
		return on_stop(hook);
	case MOMENT_IDLE:
		return presence_report(hook->session, false);
	case MOMENT_COMPACT:
		/* gemini announces an automatic one before every request, and seldom makes it. */
		return says(hook, "trigger", "manual")
			       ? presence_mark_compacted(hook->session, true)
			       : 0;
	case MOMENT_END:
		return on_end(hook);
	case MOMENT_OTHER:
		break;
	}
	return presence_report(hook->session, true);
}

/* Returns the exit status, or -1. */
static int serve(struct hook *hook, const struct call *call)
{
	struct session *session = hook->session;

	if (identify(hook, call) < 0)
		return -1;
	if (!session->owner || hook->host.guest)
		return 0;
	if (!call_has(call, "wake")) {
		session->spool.patience = PATIENCE;
		return respond(hook) < 0 ? -1 : 0;
	}

	/* A CLI waits for this hook before it exits, and a job's turn must end with its answer. */
	int woken = session->inside.id
			    ? 0
			    : waker_run(session, hook->host.name ? hook->host.pid : getppid());

	return woken > 0 ? EXIT_WAKE : woken;
}

static int run(struct call *call)
{
	struct hook hook = { .session = &call->session,
			     .dialect = dialect_find(call->operands.items[0]) };

	if (!hook.dialect)
		return error_set("there are no hooks for '%s'; use claude, codex or gemini",
				 call->operands.items[0]);
	if (call_has(call, "wake") && !hook.dialect->wakes)
		return call_misuse(call, "a hook cannot wake %s", hook.dialect->name);
	if (isatty(STDIN_FILENO))
		return error_set("this is for %s to run, with an event on stdin; see errand setup",
				 hook.dialect->name);

	int status = read_event(&hook);

	if (status == 0) {
		status = session_open(hook.session, call_text(call, "owner")) < 0
				 ? -1
				 : serve(&hook, call);
		session_close(hook.session);
	}
	json_object_put(hook.event);

	/* A CLI may take any failure of a hook as a veto. */
	if (status < 0)
		log_error();
	return status < 0 ? 0 : status;
}

static const struct flag flags[] = {
	{ "wake", 0, VALUE_NONE, NULL, "wait for a result, and wake an idle claude with it" },
	{ 0 },
};

const struct command hook_command = {
	.name = "hook",
	.synopsis = "claude|codex|gemini [OPTION...]",
	.summary = "Answer an agent CLI's hook with the results that it has not had",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_CHOICE,
	.no_session = true,
	.run = run,
};
