#include "spool/runner_start.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "os/sandbox.h"
#include "os/spawn.h"
#include "spool/lock.h"
#include "spool/runner_info.h"
#include "spool/wakeup.h"

#define EXIT_MARK "rest"

enum {
	TRIES = 3,
	HANDSHAKE_TIME = 20 * SECOND,
	HANDSHAKE_LIMIT = 4096,
	LEAST_FILE_LIMIT = 8 * 1024 * 1024, /* twice a segment of the journal */
	HIGHEST_FORMAT = 1000000,
	TAKEOVER_TIME = 10 * SECOND
};

static struct spool_path exit_target(enum runner_exit last_exit)
{
	return spool_path_printf("%s %s", process_boot().text,
				 last_exit == RUNNER_EXIT_IDLE ? "idle" : "stopped");
}

/* A mark from an earlier boot may have outlived its own removal, which is not synced. */
static enum runner_exit read_exit(const struct spool *spool)
{
	struct spool_path target = spool_read_link(spool, EXIT_MARK);

	for (enum runner_exit last_exit = RUNNER_EXIT_IDLE; last_exit <= RUNNER_EXIT_STOPPED;
	     last_exit++)
		if (strcmp(target.text, exit_target(last_exit).text) == 0)
			return last_exit;
	return RUNNER_EXIT_NONE;
}

static void clear_exit(const struct spool *spool)
{
	unlinkat(spool->directory, EXIT_MARK, 0);
}

int runner_mark_exit(const struct spool *spool, enum runner_exit last_exit)
{
	return spool_link(spool, EXIT_MARK, exit_target(last_exit).text);
}

/* Agent CLIs set these variables for the commands that they confine. */
bool runner_caller_is_sandboxed(void)
{
	return getenv(SANDBOX_VARIABLE) || getenv("CODEX_SANDBOX") ||
	       getenv("CODEX_SANDBOX_NETWORK_DISABLED") || getenv("SANDBOX_RUNTIME") ||
	       (getenv("SANDBOX") && getenv("GEMINI_CLI"));
}

int runner_check_sandbox(void)
{
	if (runner_caller_is_sandboxed())
		return error_set(
			"this is an agent's sandbox, which a runner started here would pass on to "
			"everyone's jobs; use the tools of errand mcp (see errand setup)");
	return 0;
}

/* Leaves out errand's variables: with a job's token, the runner would pass for part of that job. */
static void runners_environment(const struct spool *spool, struct list *environment)
{
	for (char **entry = environ; *entry; entry++)
		if (!text_after(*entry, "ERRAND_"))
			list_add(environment, *entry);
	list_printf(environment, "ERRAND_SPOOL=%s", spool->path);
	list_setenv(environment, "ERRAND_CONFIG", spool->settings->path);
}

static int await_handshake(int *fd)
{
	struct buffer complaint = { 0 };
	msec deadline = clock_steady() + HANDSHAKE_TIME;

	while (*fd >= 0 && clock_steady() < deadline) {
		clock_poll(&(struct pollfd){ *fd, POLLIN, 0 }, 1, deadline);
		spawn_read(fd, &complaint, HANDSHAKE_LIMIT);
	}

	int status = complaint.length ? error_set("%s", complaint.data) : 0;

	buffer_free(&complaint);
	return status;
}

static int start(const struct spool *spool)
{
	struct list environment = { 0 };
	int handshake[2], status = -1;
	int log = openat(spool->directory, "log", O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	runners_environment(spool, &environment);
	if (spawn_pipe(handshake, 0) == 0) {
		pid_t pid = spawn_start(&(struct spawn){
			.program = process_self(),
			.argv = (char *[]){ RUNNER_ARGV0, spool->path, NULL },
			.environment = environment.items,
			.directory = "/",
			.out = handshake[1],
			.err = log < 0 ? 0 : log,
			.orphan = true,
		});

		file_close(&handshake[1]);
		status = pid < 0 ? -1 : await_handshake(&handshake[0]);
		file_close(&handshake[0]);
	}
	file_close(&log);
	list_free(&environment);
	return status < 0 ? error_wrap("cannot start the runner") : 0;
}

/* Whether there is a runner that understands everything that this program can write in a record. */
static bool has_current_runner(const struct spool *spool)
{
	struct ids formats = { 0 };

	lock_list(spool, LOCK_RUNNER, SPOOL_FORMAT, HIGHEST_FORMAT, &formats);

	bool found = formats.count > 0;

	ids_free(&formats);
	return found && runner_is_present(spool, NULL);
}

/* A runner opens its FIFO before it takes its lock. Try again in case it was just replaced. */
int runner_check_reachable(const struct spool *spool)
{
	struct runner_info info;

	for (int tries = 0; tries < TRIES; tries++)
		if (!wakeup_runner_is_absent(spool) || !runner_is_present(spool, NULL))
			return 0;
	runner_info_read(&info, spool);
	error_set(
		"the runner of %s is on %s%s, and cannot be woken from here; run errand there, or set ERRAND_SPOOL to a directory on a local disk",
		spool->path, info.host ? "the host " : "another host", info.host ? info.host : "");
	runner_info_free(&info);
	return -1;
}

static int ensure(struct spool *spool)
{
	for (int tries = 0;; tries++) {
		bool present = has_current_runner(spool);

		if ((!present || spool->unwritable) && runner_check_sandbox() < 0)
			return -1;
		if (spool_check(spool) < 0)
			return -1;
		if (present)
			return 0;
		if (tries == TRIES)
			return error_set("the runner does not stay up; see %s/log", spool->path);
		if (start(spool) < 0)
			return -1;
	}
}

int runner_hold(struct spool *spool)
{
	lock_share(spool, LOCK_SUBMIT, 0);
	if (runner_check_reachable(spool) == 0 && ensure(spool) == 0)
		return 0;
	lock_drop(spool, LOCK_SUBMIT, 0);
	return -1;
}

void runner_release(struct spool *spool)
{
	lock_drop(spool, LOCK_SUBMIT, 0);
}

int runner_recover(struct spool *spool)
{
	/* After a day with no runner, start one to remove old records and saved keys. */
	if (lock_held(spool, LOCK_RUNNER, 0, NULL) ||
	    (read_exit(spool) != RUNNER_EXIT_NONE && spool_age(spool, EXIT_MARK) < DAY))
		return 0;
	return ensure(spool);
}

int runner_watch(struct spool *spool, struct lock_watch *watch)
{
	if (!watch->held && !spool->runners_child && runner_check_reachable(spool) < 0)
		return -1;
	for (int tries = 0; !lock_watch_update(watch, spool, LOCK_RUNNER, 0); tries++) {
		if (tries > 0 && read_exit(spool) != RUNNER_EXIT_NONE)
			return spool_check(spool);
		if (runner_recover(spool) < 0)
			return -1;
	}
	return 0;
}

void runner_await_exit(const struct spool *spool, msec deadline)
{
	struct lock_watch watch = LOCK_WATCH_NONE;

	while (lock_watch_update(&watch, spool, LOCK_RUNNER, 0) && clock_steady() < deadline)
		clock_poll(&(struct pollfd){ watch.fd, POLLIN, 0 }, 1,
			   clock_earlier(deadline, lock_watch_deadline(&watch)));
	lock_watch_end(&watch);
}

void runner_continue(const struct spool *spool)
{
	struct lock_watch watch = LOCK_WATCH_NONE;

	if (lock_watch_update(&watch, spool, LOCK_RUNNER, 0))
		process_signal_open(watch.fd, SIGCONT);
	lock_watch_end(&watch);
}

bool runner_is_present(const struct spool *spool, pid_t *pid)
{
	return lock_held(spool, LOCK_RUNNER, 0, pid);
}

/*
 * Killing a runner loses nothing: its keepers and pushers go on, and the next runner adopts them.
 * Old processes that found no runner would start their own program, which refuses the upgraded
 * spool, and an old `wait` would then fail. They start none while there is an exit mark, so one
 * stands from here until the election ends.
 */
static int end_older_runner(const struct spool *spool)
{
	struct lock_watch older = LOCK_WATCH_NONE;
	msec deadline = clock_steady() + TAKEOVER_TIME;
	bool present = lock_watch_update(&older, spool, LOCK_RUNNER, 0);
	int status = present && older.fd < 0 ? 0 : spool_upgrade(spool);

	if (status == 0 && present && older.fd >= 0)
		runner_mark_exit(spool, RUNNER_EXIT_STOPPED);
	while (status == 0 && present && older.fd >= 0 && clock_steady() < deadline) {
		log_say("taking over from the runner of an earlier release, pid %ld",
			(long)older.pid);
		process_signal_open(older.fd, SIGKILL);
		clock_poll(&(struct pollfd){ older.fd, POLLIN, 0 }, 1, deadline);
		present = lock_watch_update(&older, spool, LOCK_RUNNER, 0);
	}
	lock_watch_end(&older);
	if (status == 0 && present)
		return error_set(
			"an earlier release runs this spool, and cannot be reached from here; let its jobs finish, or submit from where it was started");
	return status;
}

/* A runner that could not append to the journal would hold up every job, and every cancel. */
int runner_check_file_limit(void)
{
	struct resources ceiling;

	resources_read_ceiling(&ceiling);

	rlim_t limit = ceiling.limits[RLIMIT_FSIZE].rlim_max;

	if (limit < LEAST_FILE_LIMIT)
		return error_set(
			"files are limited to %s here, and a runner needs %s; raise ulimit -f",
			units_size((int64_t)limit).text, units_size(LEAST_FILE_LIMIT).text);
	return 0;
}

int runner_begin_election(const struct spool *spool, enum runner_exit *last_exit)
{
	if (!lock_await(spool, LOCK_ELECTION, 0))
		return spool_fail(spool, "lock", "locks");
	if (has_current_runner(spool))
		return 0;
	if (runner_check_file_limit() < 0)
		return -1;
	*last_exit = read_exit(spool);
	clear_exit(spool);
	if (end_older_runner(spool) == 0)
		return 1;
	clear_exit(spool);
	return -1;
}

int runner_end_election(const struct spool *spool)
{
	runner_info_write(spool);
	if (!lock_take(spool, LOCK_RUNNER, SPOOL_FORMAT) || !lock_take(spool, LOCK_RUNNER, 0))
		return spool_fail(spool, "lock", "locks");
	clear_exit(spool); /* after a takeover */
	lock_drop(spool, LOCK_ELECTION, 0);
	return 0;
}

bool runner_watch_process(const struct spool *spool, struct lock_watch *watch, pid_t pid)
{
	return (lock_watch_update(watch, spool, LOCK_ELECTION, 0) && watch->pid == pid) ||
	       (lock_watch_update(watch, spool, LOCK_RUNNER, 0) && watch->pid == pid);
}

bool runner_block_submits(const struct spool *spool)
{
	return lock_take(spool, LOCK_SUBMIT, 0);
}

void runner_allow_submits(const struct spool *spool)
{
	lock_drop(spool, LOCK_SUBMIT, 0);
}
