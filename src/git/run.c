#include "git/run.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "os/process.h"
#include "os/spawn.h"

#define COMMAND_TIMEOUT HOUR

enum {
	CHECK_INTERVAL = 50, /* how often to look for a blocked signal, which wakes no poll */
	STDERR_LIMIT = 64 * 1024
};

static const int deferred_signals[] = { SIGINT, SIGTERM, SIGHUP };

/* A running command, and this process's ends of its pipes. */
struct command_io {
	pid_t pid;
	int in, out, err;
	const char *input;
	size_t input_left;
	struct buffer stderr_text;
};

void git_clean_environment(struct list *environment)
{
	static const char *const names[] = { "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
					     "GIT_COMMON_DIR", "GIT_PREFIX" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		list_setenv(environment, names[i], NULL);
}

void git_set(struct git *git, const char *key, const char *value)
{
	const char *text = list_getenv(&git->environment, "GIT_CONFIG_COUNT");
	long count = text ? strtol(text, NULL, 10) : 0;

	list_setenv(&git->environment, arena_printf(&git->arena, "GIT_CONFIG_KEY_%ld", count), key);
	list_setenv(&git->environment, arena_printf(&git->arena, "GIT_CONFIG_VALUE_%ld", count),
		    value);
	list_setenv(&git->environment, "GIT_CONFIG_COUNT",
		    arena_printf(&git->arena, "%ld", count + 1));
}

void git_open(struct git *git, const char *directory, const struct list *environment, mode_t umask)
{
	static const char *const settings[][2] = {
		{ "core.hooksPath", "/dev/null" }, { "core.fsmonitor", "false" },
		{ "core.quotePath", "false" },	   { "core.ignoreStat", "false" },
		{ "core.safecrlf", "false" },	   { "submodule.recurse", "false" },
		{ "log.showSignature", "false" },  { "maintenance.auto", "false" },
	};

	*git = (struct git){ .umask = umask };
	git->directory = arena_strdup(&git->arena, directory);
	list_add_all(&git->environment, environment);
	git_clean_environment(&git->environment);
	list_setenv(&git->environment, "GIT_OPTIONAL_LOCKS", "0");
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		git_set(git, settings[i][0], settings[i][1]);
}

void git_open_like(struct git *git, const char *directory, const struct git *model)
{
	*git = (struct git){ .umask = model->umask, .interruptible = model->interruptible };
	git->directory = arena_strdup(&git->arena, directory);
	list_add_all(&git->environment, &model->environment);
	git_clean_environment(&git->environment);
}

void git_close(struct git *git)
{
	list_free(&git->environment);
	buffer_free(&git->out);
	arena_free(&git->arena);
}

void git_pin(struct git *git, const char *git_dir)
{
	git->git_dir = arena_strdup(&git->arena, git_dir);
	list_setenv(&git->environment, "GIT_DIR", git_dir);
	list_setenv(&git->environment, "GIT_WORK_TREE", git->directory);
}

static int start(struct git *git, const struct list *argv, struct command_io *io)
{
	int in[2] = { -1, -1 }, out[2] = { -1, -1 }, err[2] = { -1, -1 };

	io->pid = -1;
	if (spawn_pipe(in, 1) == 0 && spawn_pipe(out, 0) == 0 && spawn_pipe(err, 0) == 0)
		io->pid = spawn_start(&(struct spawn){ .argv = argv->items,
						       .environment = git->environment.items,
						       .directory = git->directory,
						       .in = in[0],
						       .out = out[1],
						       .err = err[1],
						       .set_umask = true,
						       .umask = git->umask });
	file_close(&in[0]);
	file_close(&out[1]);
	file_close(&err[1]);
	io->in = in[1];
	io->out = out[0];
	io->err = err[0];
	return io->pid < 0 ? -1 : 0;
}

/* Returns whether any output was there to read. */
static bool exchange(struct git *git, struct command_io *io)
{
	ssize_t written = io->in >= 0 ? write(io->in, io->input, io->input_left) : 0;
	size_t before = git->out.length + io->stderr_text.length;

	if (written > 0) {
		io->input += written;
		io->input_left -= (size_t)written;
	}
	if (io->input_left == 0 || (written < 0 && errno != EAGAIN && errno != EINTR))
		file_close(&io->in);
	spawn_read(&io->out, &git->out, SIZE_MAX);
	spawn_read(&io->err, &io->stderr_text, STDERR_LIMIT);
	return git->out.length + io->stderr_text.length != before;
}

static const char *reason_to_kill(const struct git *git, msec deadline)
{
	if (git->interruptible && git_signal_waits())
		return "was interrupted";
	if (git->limit && git->out.length > git->limit)
		return "printed too much";
	return clock_steady() >= deadline ? "took too long" : NULL;
}

/*
 * Waits for git's exit, and not for the end of its pipes: a hook or a filter may have left a
 * process that holds those open. Returns why git had to be killed, or NULL.
 */
static const char *finish(struct git *git, struct command_io *io, int *status)
{
	int exited = process_open(io->pid);
	msec deadline = clock_steady() + COMMAND_TIMEOUT;
	const char *killed = NULL;

	for (exchange(git, io); waitpid(io->pid, status, WNOHANG) == 0; exchange(git, io)) {
		struct pollfd fds[] = { { exited, POLLIN, 0 },
					{ io->in, POLLOUT, 0 },
					{ io->out, POLLIN, 0 },
					{ io->err, POLLIN, 0 } };

		if (!killed && (killed = reason_to_kill(git, deadline)))
			kill(-io->pid, SIGKILL);
		clock_poll(fds, COUNT_OF(fds), clock_steady() + CHECK_INTERVAL);
	}
	while (exchange(git, io) && !reason_to_kill(git, deadline))
		;
	file_close(&exited);
	return killed;
}

/* git states its reason on the first line that begins with "fatal:" or "error:". Advice follows. */
static int explain(const char *command, int status, const struct buffer *stderr_text)
{
	struct list lines = { 0 };
	const char *reason = NULL;
	char *ending = spawn_describe(status, stderr_text);

	list_split(&lines, buffer_text(stderr_text), "\n");
	for (size_t i = 0; i < lines.count && !reason; i++)
		if (!(reason = text_after(lines.items[i], "fatal: ")))
			reason = text_after(lines.items[i], "error: ");
	if (reason)
		error_set("git %s: %s", command, reason);
	else
		error_set("git %s %s", command, ending);
	free(ending);
	list_free(&lines);
	return -1;
}

int git_run_list(struct git *git, const struct buffer *input, const struct list *arguments)
{
	struct command_io io = { .input = input ? buffer_text(input) : "",
				 .input_left = input ? input->length : 0 };
	struct list argv = { 0 };
	int status = -1;

	list_add(&argv, "git");
	list_add_all(&argv, arguments);
	buffer_truncate(&git->out, 0);
	git->exit_code = -1;

	int result = start(git, &argv, &io);
	const char *killed = result == 0 ? finish(git, &io, &status) : NULL;

	if (result == 0 && !killed && WIFEXITED(status))
		git->exit_code = WEXITSTATUS(status);
	if (killed)
		result = error_set("git %s %s", argv.items[1], killed);
	else if (result == 0 && status != 0)
		result = explain(argv.items[1], status, &io.stderr_text);
	file_close(&io.in);
	file_close(&io.out);
	file_close(&io.err);
	buffer_free(&io.stderr_text);
	list_free(&argv);
	return result;
}

static int run_words(struct git *git, const struct buffer *input, va_list words)
{
	struct list arguments = { 0 };

	for (const char *word; (word = va_arg(words, const char *));)
		list_add(&arguments, word);

	int status = git_run_list(git, input, &arguments);

	list_free(&arguments);
	return status;
}

int git_run(struct git *git, ...)
{
	va_list words;

	va_start(words, git);

	int status = run_words(git, NULL, words);

	va_end(words);
	return status;
}

int git_feed(struct git *git, const struct buffer *input, ...)
{
	va_list words;

	va_start(words, input);

	int status = run_words(git, input, words);

	va_end(words);
	return status;
}

const char *git_ask(struct git *git, ...)
{
	va_list words;

	va_start(words, git);

	int status = run_words(git, NULL, words);
	size_t length = git->out.length;

	va_end(words);
	if (length && git->out.data[length - 1] == '\n')
		length--;
	return status < 0 ? NULL : arena_strndup(&git->arena, buffer_text(&git->out), length);
}

const char *git_next_record(const struct buffer *records, size_t *offset)
{
	if (*offset >= records->length)
		return NULL;

	const char *record = records->data + *offset;

	*offset += strlen(record) + 1;
	return record;
}

void git_add_record(struct buffer *records, const char *text)
{
	buffer_add(records, text, strlen(text) + 1);
}

const char *git_join(struct git *git, const char *directory, const char *name)
{
	return arena_printf(&git->arena, "%s/%s", directory, name);
}

bool git_exists(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	struct stat status;
	bool exists = lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);

	free(path);
	return exists;
}

void git_defer_signals(sigset_t *before)
{
	sigset_t deferred;
	struct sigaction action;

	/* A signal that is blocked would be seen as waiting even though it is ignored. */
	sigemptyset(&deferred);
	for (size_t i = 0; i < COUNT_OF(deferred_signals); i++)
		if (sigaction(deferred_signals[i], NULL, &action) == 0 &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&deferred, deferred_signals[i]);
	sigprocmask(SIG_BLOCK, &deferred, before);
}

bool git_signal_waits(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < COUNT_OF(deferred_signals); i++)
		if (sigismember(&pending, deferred_signals[i]))
			return true;
	return false;
}

void git_allow_signals(const sigset_t *before)
{
	sigprocmask(SIG_SETMASK, before, NULL);
}
