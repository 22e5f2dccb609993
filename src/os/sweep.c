#include "os/sweep.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/process.h"

/* Only the death of a child is announced. Other members are looked for again after this long. */
enum {
	FIRST_LOOK = 5,
	LATER_LOOKS = 100,
	LEAST_KILL_WAIT = 2 * SECOND
};

enum standing {
	UNJUDGED,
	OUTSIDE,
	SPARED,
	MEMBER
};

struct remaining {
	const struct sweep *sweep;
	struct process *all; /* by pid */
	enum standing *standing;
	size_t count;
};

static int by_pid(const void *a, const void *b)
{
	return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

static bool carries(const struct process *process, const char *variable, const char *token)
{
	struct list environment = { 0 };

	process_environment(process->pid, &environment);

	const char *value = list_getenv(&environment, variable);
	bool found = value && (!token || strcmp(value, token) == 0);

	list_free(&environment);
	return found;
}

/* Of a runner's children. Its own share its session, and may be caught between two titles. */
static bool is_jobs_orphan(const struct process *process)
{
	return process->session != getsid(0) && !carries(process, SWEEP_PUSH_TOKEN, NULL);
}

static bool matches(const struct sweep *sweep, const struct process *process)
{
	if (sweep->leader_seen && process->session == sweep->leader)
		return true;
	if (sweep->reaper && process->parent == sweep->reaper &&
	    (sweep->reaper == getpid() || is_jobs_orphan(process)))
		return true;
	return sweep->token && carries(process, sweep->variable, sweep->token);
}

static enum standing judge(struct remaining *remaining, pid_t pid)
{
	const struct process key = { .pid = pid };
	const struct process *process =
		bsearch(&key, remaining->all, remaining->count, sizeof(key), by_pid);

	if (!process || pid == getpid())
		return OUTSIDE;

	enum standing *standing = &remaining->standing[process - remaining->all];

	if (*standing != UNJUDGED)
		return *standing;
	*standing = OUTSIDE; /* parents read at different moments can form a circle */

	enum standing above = judge(remaining, process->parent);

	if (pid == remaining->sweep->group ||
	    (remaining->sweep->leader_seen && pid == remaining->sweep->leader)) {
		*standing = MEMBER; /* even before its exec, when it still has its keeper's title */
	} else if (above == SPARED) {
		*standing = SPARED;
	} else if (above == MEMBER || matches(remaining->sweep, process)) {
		char *role = process_role(process);

		*standing = role ? SPARED : MEMBER;
		free(role);
	}
	return *standing;
}

static bool was_asked(const struct sweep *sweep, pid_t pid)
{
	for (size_t i = 0; i < sweep->asked_count; i++)
		if (sweep->asked[i] == pid)
			return true;
	return false;
}

/*
 * What a member starts after the first TERM may be its way of cleaning up, and is left alone while
 * that member lives.
 */
static void ask(struct sweep *sweep, const struct process *process, bool first, bool orphan)
{
	if (!first && (!orphan || was_asked(sweep, process->pid)))
		return;
	*APPEND(sweep->asked, sweep->asked_count) = process->pid;
	if (first && sweep->group && process->group == sweep->group)
		return;
	process_signal(process, SIGTERM);
	process_signal(process, SIGCONT);
}

/* Returns how many members live. */
static size_t signal_members(struct sweep *sweep, bool first, bool kill_them)
{
	struct remaining remaining = { .sweep = sweep };
	size_t living = 0;

	remaining.all = process_list(&remaining.count);
	remaining.standing = xcalloc(remaining.count, sizeof(*remaining.standing));
	if (remaining.count)
		qsort(remaining.all, remaining.count, sizeof(*remaining.all), by_pid);
	for (size_t i = 0; i < remaining.count; i++)
		judge(&remaining, remaining.all[i].pid);

	/* One call reaches the whole group, even a member that is being forked. */
	if (sweep->group && (first || kill_them)) {
		kill(-sweep->group, kill_them ? SIGKILL : SIGTERM);
		kill(-sweep->group, SIGCONT);
	}
	for (size_t i = 0; i < remaining.count; i++) {
		const struct process *process = &remaining.all[i];

		/* A dead child counts until it is reaped: it may have just left an orphan. */
		if (remaining.standing[i] != MEMBER ||
		    (process->dead && process->parent != getpid()))
			continue;
		living++;
		if (kill_them)
			process_signal(process, SIGKILL);
		else
			ask(sweep, process, first, judge(&remaining, process->parent) != MEMBER);
	}
	free(remaining.all);
	free(remaining.standing);
	return living ? living : sweep->group != 0;
}

msec sweep_step(struct sweep *sweep, msec now)
{
	bool first = sweep->kill_at == 0;

	if (first) {
		struct stamp stamp = { "" };

		if (sweep->leader)
			stamp = process_stamp(sweep->leader);
		sweep->leader_seen = stamp.text[0] && text_equal(stamp.text, sweep->stamp);
		sweep->kill_at = now + sweep->grace;
	}

	size_t living = signal_members(sweep, first, now >= sweep->kill_at);

	/* A member can fork and die between listing and look. Only its reaper would know. */
	if (living == 0 && sweep->reaper != getpid())
		living = signal_members(sweep, false, now >= sweep->kill_at);
	if (living == 0 || now >= sweep->kill_at + sweep->grace + LEAST_KILL_WAIT) {
		sweep->survivors = living;
		return 0;
	}

	msec next = now + (first ? FIRST_LOOK : LATER_LOOKS);

	return now < sweep->kill_at ? clock_earlier(next, sweep->kill_at) : next;
}

void sweep_finish(struct sweep *sweep)
{
	for (msec next; (next = sweep_step(sweep, clock_steady()));) {
		clock_poll(NULL, 0, next);
		for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;)
			if (pid == sweep->group)
				sweep->group = 0;
	}
	sweep_free(sweep);
}

void sweep_free(struct sweep *sweep)
{
	free(sweep->asked);
	sweep->asked = NULL;
	sweep->asked_count = 0;
}
