#include "os/sweep.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/process.h"

/* Only a child's death raises a signal, so other members are polled at these intervals. */
enum {
	FIRST_LOOK = 5,
	LATER_LOOKS = 100,
	LEAST_KILL_WAIT = 2 * SECOND
};

enum membership {
	UNDECIDED,
	OUTSIDE,
	SPARED,
	MEMBER
};

struct snapshot {
	const struct sweep *sweep;
	struct process *all; /* by pid */
	enum membership *membership;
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

/*
 * Whether a child of the runner was left by a job. The runner's own helpers are told by their
 * session, because one that is changing its title has none to read.
 */
static bool is_orphan_of_job(const struct process *process)
{
	return process->session != getsid(0) && !carries(process, SWEEP_PUSH_TOKEN, NULL);
}

static bool matches(const struct sweep *sweep, const struct process *process)
{
	if (sweep->leader_seen && process->session == sweep->leader)
		return true;
	if (sweep->reaper && process->parent == sweep->reaper &&
	    (sweep->reaper == getpid() || is_orphan_of_job(process)))
		return true;
	return sweep->token && carries(process, sweep->variable, sweep->token);
}

static enum membership classify(struct snapshot *snapshot, pid_t pid)
{
	const struct process key = { .pid = pid };
	const struct process *process =
		bsearch(&key, snapshot->all, snapshot->count, sizeof(key), by_pid);

	if (!process || pid == getpid())
		return OUTSIDE;

	enum membership *membership = &snapshot->membership[process - snapshot->all];

	if (*membership != UNDECIDED)
		return *membership;
	*membership = OUTSIDE; /* parents read at different moments can form a cycle */

	enum membership above = classify(snapshot, process->parent);

	if (pid == snapshot->sweep->group ||
	    (snapshot->sweep->leader_seen && pid == snapshot->sweep->leader)) {
		*membership = MEMBER; /* even before its exec, while it has its keeper's title */
	} else if (above == SPARED) {
		*membership = SPARED;
	} else if (above == MEMBER || matches(snapshot->sweep, process)) {
		char *role = process_role(process);

		*membership = role ? SPARED : MEMBER;
		free(role);
	}
	return *membership;
}

static bool was_terminated(const struct sweep *sweep, pid_t pid)
{
	for (size_t i = 0; i < sweep->terminated_count; i++)
		if (sweep->terminated[i] == pid)
			return true;
	return false;
}

/*
 * Sends TERM, once to each process. A process that a member starts after the first TERM may be
 * that member's clean-up, so it gets TERM only once it is an orphan.
 */
static void terminate(struct sweep *sweep, const struct process *process, bool first, bool orphan)
{
	if (!first && (!orphan || was_terminated(sweep, process->pid)))
		return;
	*APPEND(sweep->terminated, sweep->terminated_count) = process->pid;
	if (first && sweep->group && process->group == sweep->group)
		return;
	process_signal(process, SIGTERM);
	process_signal(process, SIGCONT);
}

/* Keepers that each read all of /proc would make stopping many jobs quadratic. */
static void take_snapshot(struct snapshot *snapshot)
{
	const struct sweep *sweep = snapshot->sweep;
	bool only_descendants = sweep->reaper == getpid() && !sweep->token && !sweep->leader;
	size_t listed;

	snapshot->all =
		only_descendants ? process_list_descendants(&listed) : process_list(&listed);
	snapshot->membership = xcalloc(listed, sizeof(*snapshot->membership));
	if (listed)
		qsort(snapshot->all, listed, sizeof(*snapshot->all), by_pid);

	/* A process that changed parents during the listing may be in it twice. */
	for (size_t i = 0; i < listed; i++)
		if (!snapshot->count ||
		    snapshot->all[i].pid != snapshot->all[snapshot->count - 1].pid)
			snapshot->all[snapshot->count++] = snapshot->all[i];
}

/* Returns how many members live. */
static size_t signal_members(struct sweep *sweep, bool first, bool kill_them)
{
	struct snapshot snapshot = { .sweep = sweep };
	size_t living = 0;

	take_snapshot(&snapshot);
	for (size_t i = 0; i < snapshot.count; i++)
		classify(&snapshot, snapshot.all[i].pid);

	/* One call reaches the whole group, even a member that is being forked. */
	if (sweep->group && (first || kill_them)) {
		kill(-sweep->group, kill_them ? SIGKILL : SIGTERM);
		kill(-sweep->group, SIGCONT);
	}
	for (size_t i = 0; i < snapshot.count; i++) {
		const struct process *process = &snapshot.all[i];

		/* A dead child counts until it is reaped: it may have just left an orphan. */
		if (snapshot.membership[i] != MEMBER ||
		    (process->dead && process->parent != getpid()))
			continue;
		living++;
		if (kill_them)
			process_signal(process, SIGKILL);
		else
			terminate(sweep, process, first,
				  classify(&snapshot, process->parent) != MEMBER);
	}
	free(snapshot.all);
	free(snapshot.membership);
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

	/*
	 * A member can fork and die while /proc is being read, which hides its child. A reaper
	 * would inherit that child; any other caller must look a second time.
	 */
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
	free(sweep->terminated);
	sweep->terminated = NULL;
	sweep->terminated_count = 0;
}
