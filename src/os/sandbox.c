#include "os/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "os/mounts.h"
#include "os/path_watch.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/spawn.h"

enum {
	PROBE_TIME = 20 * SECOND,
	STATUS_FD = 3, /* where bubblewrap reports, in JSON */
	START_TRIES = 4
};

/* Root keeps its capabilities unless they are dropped, and could undo every mount. */
static void start_command_line(struct list *argv, const struct sandbox *sandbox,
			       const char *directory)
{
	SPAWN_ADD_WORDS(argv, sandbox->bubblewrap, "--unshare-all", "--cap-drop", "ALL",
			"--die-with-parent");
	if (sandbox->network)
		list_add(argv, "--share-net");
	mounts_add_options(argv, sandbox, directory);
	SPAWN_ADD_WORDS(argv, "--chdir", directory);
	SPAWN_ADD_WORDS(argv, "--setenv", "TMPDIR", "/tmp", "--setenv", SANDBOX_VARIABLE, "1");
}

/* Where ~/.cache is missing or stays read-only, tools are sent to the sandbox's /tmp instead. */
static void redirect_cache(struct list *argv, const struct sandbox *sandbox)
{
	const char *given = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	char *cache = given && *given ? xstrdup(given) : xasprintf("%s/.cache", home ? home : "");

	if (!list_has(&sandbox->paths[SANDBOX_CACHE], cache))
		SPAWN_ADD_WORDS(argv, "--setenv", "XDG_CACHE_HOME", "/tmp/.cache");
	free(cache);
}

static int shell_status(int status)
{
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Waits for bubblewrap. Kills it on TERM, or once `lifeline` closes because the caller has died. */
static int await_bubblewrap(pid_t pid, int signals, int lifeline)
{
	struct pollfd fds[] = { { signals, POLLIN, 0 }, { lifeline, POLLIN, 0 } };
	int status = 0;

	while (waitpid(pid, &status, WNOHANG) == 0) {
		clock_poll(fds, COUNT_OF(fds), NEVER);
		signals_drain();
		if (signals_take(SIGTERM) || fds[1].revents) {
			kill(pid, SIGKILL);
			fds[1].fd = -1;
		}
	}

	/* The sandbox's init is now an orphan of this process, and ends after all the others. */
	while (wait(NULL) > 0 || errno == EINTR)
		;
	return shell_status(status);
}

/* spawn_start() would close the descriptor that bubblewrap is to report on. */
static _Noreturn void exec_bubblewrap(char *const *argv, int report)
{
	int kept = STATUS_FD;

	if (dup2(report, kept) == kept && fcntl(kept, F_SETFD, 0) == 0) {
		process_close_all(&kept, 1);
		signals_reset();
		execvp(argv[0], argv);
	}
	error_system("cannot run %s", argv[0]);
	log_error();
	_exit(126);
}

/* Sets `unstarted` if bubblewrap made a sandbox but gave up before it ran the command. */
static int run_bubblewrap(char *const *argv, int signals, int lifeline, bool *unstarted)
{
	char text[1024] = "";
	int report[2];

	*unstarted = false;
	if (spawn_pipe(report, 0) < 0)
		return -1;

	pid_t pid = fork();

	if (pid == 0)
		exec_bubblewrap(argv, report[1]);
	if (pid < 0)
		error_system("cannot start %s", argv[0]);
	close(report[1]);

	int status = pid < 0 ? -1 : await_bubblewrap(pid, signals, lifeline);

	/* It reports an exit code only for a command that it has run. */
	if (status == 1 && read(report[0], text, sizeof(text) - 1) > 0)
		*unstarted = strstr(text, "\"child-pid\"") && !strstr(text, "\"exit-code\"");
	close(report[0]);
	return status;
}

/* Keeps all descendants from other processes' abstract Unix sockets. Needs Linux 6.12. */
static void block_abstract_sockets(void)
{
	/* Landlock's ruleset, as of its ABI 6. Older kernel headers lack the last member. */
	const struct {
		uint64_t files, network, scoped;
	} rules = { .scoped = 1 /* LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET */ };
	int fd = (int)syscall(SYS_landlock_create_ruleset, &rules, sizeof(rules), 0);

	if (fd >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
		syscall(SYS_landlock_restrict_self, fd, 0);
	file_close(&fd);
}

static int supervise(const struct sandbox *sandbox, char *const *argv, int lifeline)
{
	const struct list *protected = &sandbox->paths[SANDBOX_PROTECT];
	struct path_watch watch = { 0 };
	int signals = signals_catch((int[]){ SIGCHLD, SIGTERM, 0 });

	for (size_t i = 0; i < protected->count; i++)
		if (paths_within_any(protected->items[i], &sandbox->paths[SANDBOX_WRITE]))
			path_watch_add(&watch, protected->items[i]);
	process_adopt_orphans();

	/* Abstract sockets belong to the network namespace, which is then the host's. */
	if (sandbox->network)
		block_abstract_sockets();

	/* A mount fails if its file is replaced at that moment, as claude's login often is. */
	bool unstarted = signals >= 0;
	int status = -1;

	for (int try = 0; try < START_TRIES && unstarted; try++)
		status = run_bubblewrap(argv, signals, lifeline, &unstarted);
	if (status < 0) {
		log_error();
		status = 126;
	}
	return path_watch_end(&watch) && status == 0 ? 1 : status;
}

/*
 * An agent CLI ends a slow command by killing its process group. The supervisor has a session of
 * its own, so it outlives that and still checks the protected paths. The new session also keeps the
 * command from typing into the caller's terminal.
 */
static int run_supervised(const struct sandbox *sandbox, char *const *argv)
{
	int lifeline[2], status = 0;

	if (spawn_pipe(lifeline, 0) < 0)
		return -1;

	pid_t pid = fork();

	if (pid == 0) {
		close(lifeline[1]);
		setsid();
		_exit(supervise(sandbox, argv, lifeline[0]));
	}
	if (pid < 0)
		error_system("cannot start %s", argv[0]);
	while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	close(lifeline[0]);
	close(lifeline[1]);
	return pid < 0 ? -1 : shell_status(status);
}

int sandbox_run(const struct sandbox *sandbox, char *const *argv)
{
	struct list command = { 0 };
	char *directory = file_absolute(".");

	if (!directory || (sandbox->tmp && file_make_directories(sandbox->tmp) < 0)) {
		free(directory);
		return -1;
	}
	start_command_line(&command, sandbox, directory);
	redirect_cache(&command, sandbox);
	list_add(&command, "--json-status-fd");
	list_printf(&command, "%d", STATUS_FD);
	list_add(&command, "--");
	spawn_add_words(&command, (const char *const *)argv);

	int status = run_supervised(sandbox, command.items);

	list_free(&command);
	free(directory);
	return status;
}

/* Whether bubblewrap can make a sandbox that has these caches and no other rule. */
static bool works_with(const char *bubblewrap, struct list_view caches)
{
	struct sandbox trial = { .bubblewrap = xstrdup(bubblewrap) };
	struct list argv = { 0 };
	struct buffer output = { 0 };

	list_add_view(&trial.paths[SANDBOX_CACHE], caches);
	start_command_line(&argv, &trial, "/");
	SPAWN_ADD_WORDS(&argv, "--", "/bin/sh", "-c", ":");

	int status = spawn_run(&(struct spawn){ .argv = argv.items, .directory = "/" }, &output,
			       PROBE_TIME);

	buffer_free(&output);
	list_free(&argv);
	sandbox_free(&trial);
	return status == 0;
}

int sandbox_probe(struct sandbox *sandbox)
{
	struct list *caches = &sandbox->paths[SANDBOX_CACHE], usable = { 0 };

	if (!sandbox->bubblewrap)
		return error_set("bwrap is not on PATH; install the package bubblewrap");
	if (works_with(sandbox->bubblewrap, list_view(caches)))
		return 0;
	if (!works_with(sandbox->bubblewrap, (struct list_view){ 0 }))
		return error_set("%s; allow user namespaces, as errand-access(7) describes",
				 error_message());

	/* An overlay needs bubblewrap 0.11, and a directory that has no mount point under it. */
	for (size_t i = 0; i < caches->count; i++)
		if (works_with(sandbox->bubblewrap, (struct list_view){ &caches->items[i], 1 }))
			list_add(&usable, caches->items[i]);
	list_free(caches);
	*caches = usable;
	return 0;
}

void sandbox_free(struct sandbox *sandbox)
{
	free(sandbox->bubblewrap);
	free(sandbox->tmp);
	for (size_t i = 0; i < SANDBOX_RULE_COUNT; i++)
		list_free(&sandbox->paths[i]);
	*sandbox = (struct sandbox){ 0 };
}
