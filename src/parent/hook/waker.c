#include "parent/hook/waker.h"

#include <unistd.h>

#include "base/file.h"
#include "ops/spool_watch.h"
#include "os/process.h"
#include "parent/presence.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/role.h"

struct waker {
	struct caller *caller;
	const struct agent_process *process;
	struct hook_reply *reply; /* NULL to send a prompt to `session` */
	const char *session;
	bool between_turns;

	struct spool_watch watch;
	struct lock_watch waiter;
	int cli;    /* readable once the CLI has exited */
	int status; /* readable once the CLI's record of its turn may have changed; or -1 */
	bool in_turn;
};

static bool is_readable(int fd)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0) > 0;
}

static bool has_left(void *context)
{
	struct waker *waker = context;
	struct owner owner;
	bool closed = owner_load(&owner, &waker->caller->spool, waker->caller->owner) == 0 &&
		      owner.closed;

	owner_free(&owner);
	return closed || is_readable(waker->cli);
}

/*
 * During a turn the hooks deliver, and a report from the waker would sit in the CLI's memory, where
 * a crash loses it. The hooks say when a turn begins, but only the CLI knows of one that Esc ended.
 */
static bool is_in_turn(struct waker *waker)
{
	const struct agent_cli *cli = waker->process->cli;
	struct arena arena = { 0 };
	const char *directory;
	char changes[4096];

	if (!waker->between_turns || !presence_is_busy(waker->caller))
		return false;
	if (!cli->hooks.is_in_turn)
		return true;

	/* The first call only finds the directory. The answer counts once that is watched. */
	if (waker->status < 0) {
		cli->hooks.is_in_turn(waker->process->pid, &directory, &arena);
		waker->status = process_watch_directory(directory);
	}
	while (is_readable(waker->status) && read(waker->status, changes, sizeof(changes)) > 0)
		;

	bool in_turn = waker->status >= 0 &&
		       cli->hooks.is_in_turn(waker->process->pid, &directory, &arena);

	arena_free(&arena);
	return in_turn;
}

/* A change is announced before it is written. Taking the job's lock waits until it has been. */
static void await_writer(const struct waker *waker, job_id id)
{
	struct job job;

	if (load_job(&job, &waker->caller->spool, id, RECORD_READ) == 0)
		job_free(&job);
}

static int await_if_unsettled(void *context, struct job *job)
{
	const struct waker *waker = context;

	if (scope_owns(waker->caller, job) && !job_settled(job))
		await_writer(waker, job->id);
	return 0;
}

static int await_writers(struct waker *waker)
{
	return load_each(&waker->caller->spool, DIR_LIVE, DIR_LIVE, await_if_unsettled, waker);
}

static bool heard_something(struct waker *waker)
{
	struct journal_entry entry;
	bool heard = false;

	while (spool_watch_next(&waker->watch, &entry)) {
		if (entry.kind == JOURNAL_EVENT)
			await_writer(waker, entry.id);
		if (entry.kind == JOURNAL_GAP)
			await_writers(waker);
		heard = heard || (entry.kind != JOURNAL_REPORT && entry.kind != JOURNAL_HOLD);
	}
	return heard;
}

/*
 * A new waker gives up if this one holds the role, though it may have come for a job that this one
 * has not seen. So drop the role, look again, and take it back if there is work.
 */
static int is_still_needed(struct waker *waker)
{
	struct caller *caller = waker->caller;
	int expects = presence_expects(caller);

	if (expects)
		return expects;
	role_drop_waker(&caller->spool, caller->owner);
	waker->in_turn = is_in_turn(waker);
	expects = waker->in_turn ? 1 : presence_expects(caller);
	return expects > 0 ? role_take_waker(&caller->spool, caller->owner) : expects;
}

static int sleep_until_change(struct waker *waker)
{
	waker->watch.also = waker->in_turn ? waker->status : waker->waiter.fd;
	do {
		if (spool_watch_sleep(&waker->watch, lock_watch_deadline(&waker->waiter)) < 0)
			return waker->watch.interrupted ? 0 : -1;
	} while (!heard_something(waker) && !waker->waiter.held && !waker->in_turn);
	return 0;
}

/* Returns whether there was a notice to wake the conversation for, or -1. */
static int wake(struct waker *waker)
{
	if (waker->reply)
		return hook_reply_send(waker->reply) < 0 ? -1 : waker->reply->told;

	int pending = presence_has_notice(waker->caller);

	if (pending <= 0)
		return pending;

	/* The turn that this starts may end, and leave its own waker, before this process exits. */
	role_drop_waker(&waker->caller->spool, waker->caller->owner);
	return waker->process->cli->hooks.send_prompt(waker->process->pid, waker->session,
						      WAKER_PROMPT) < 0
		       ? -1
		       : 1;
}

static int wait_and_wake(struct waker *waker)
{
	struct caller *caller = waker->caller;

	while (!has_left(waker)) {
		lock_watch_end(&waker->waiter);
		waker->in_turn = is_in_turn(waker);
		if (!waker->in_turn) {
			/* Leave the results to a `wait` that the session is running. */
			bool waiting = role_watch_owner_wait(&waker->waiter, &caller->spool,
							     caller->owner);
			int status = waiting ? 0 : wake(waker);

			if (status != 0 || (status = is_still_needed(waker)) <= 0)
				return status;
		}
		if (sleep_until_change(waker) < 0)
			return -1;
	}
	return 0;
}

static int run(struct waker *waker)
{
	if (!role_take_waker(&waker->caller->spool, waker->caller->owner))
		return 0;

	int status = spool_watch_open(&waker->watch, waker->caller, JOURNAL_END);

	waker->waiter = LOCK_WATCH_NONE;
	waker->status = -1;
	waker->watch.interrupt = waker->cli = process_open(waker->process->pid);
	if (status == 0 && (status = await_writers(waker)) == 0)
		status = wait_and_wake(waker);
	file_close(&waker->cli);
	file_close(&waker->status);
	lock_watch_end(&waker->waiter);
	spool_watch_close(&waker->watch);
	return status;
}

int waker_reply(struct hook_reply *reply, const struct agent_process *process, bool between_turns)
{
	struct waker waker = { .caller = reply->caller,
			       .process = process,
			       .reply = reply,
			       .between_turns = between_turns };

	reply->has_left = has_left;
	reply->context = &waker;

	int status = run(&waker);

	reply->has_left = NULL;
	reply->context = NULL;
	return status;
}

int waker_send_prompt(struct caller *caller, const struct agent_process *process,
		      const char *session)
{
	return run(&(struct waker){
		.caller = caller, .process = process, .session = session, .between_turns = true });
}
