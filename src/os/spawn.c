#include "os/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "os/process.h"
#include "os/signals.h"

enum {
	HELPER_OUTPUT_LIMIT = 16 * 1024 * 1024,
	CAUSE_LIMIT = 400,
	EXEC_TIME = 20 * SECOND /* a child that is stopped or on a dead mount never execs */
};

enum step {
	STEP_FORK,
	STEP_DESCRIPTORS,
	STEP_DIRECTORY,
	STEP_EXEC
};

struct failure {
	enum step step;
	int number;
};

static _Noreturn void give_up(int gate, enum step step)
{
	struct failure failure = { step, errno };

	send(gate, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(127);
}

static int redirect(const struct spawn *spawn, int fd, int target)
{
	if (fd == 0 && spawn->foreground)
		return 0;
	return dup2(fd ? fd : open("/dev/null", O_RDWR), target);
}

/* The child's side of a spawn. It starts with every signal blocked, and allocates nothing. */
static _Noreturn void run_child(const struct spawn *spawn, int gate)
{
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(127);

	pid_t again = spawn->orphan ? fork() : 0;

	if (again < 0)
		give_up(gate, STEP_FORK);
	if (again > 0)
		_exit(0);
	if (!spawn->foreground)
		setsid();
	if (redirect(spawn, spawn->in, STDIN_FILENO) < 0 ||
	    redirect(spawn, spawn->out, STDOUT_FILENO) < 0 ||
	    redirect(spawn, spawn->err, STDERR_FILENO) < 0)
		give_up(gate, STEP_DESCRIPTORS);
	process_close_all(&gate, 1);
	if (spawn->set_umask)
		umask(spawn->umask);
	if (spawn->environment)
		environ = (char **)spawn->environment;
	signals_reset();
	if (spawn->directory && chdir(spawn->directory) < 0)
		give_up(gate, STEP_DIRECTORY);
	if (spawn->resources)
		resources_apply(spawn->resources);
	execvp(spawn->program ? spawn->program : spawn->argv[0], spawn->argv);
	give_up(gate, STEP_EXEC);
}

static int cannot_start(const struct spawn *spawn)
{
	error_system("cannot start %s", spawn->argv[0]);
	return -1;
}

int spawn_prepare(const struct spawn *spawn, struct child *child)
{
	sigset_t all, before;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return cannot_start(spawn);

	/* Block signals over the fork, so that none runs a handler of the parent in the child. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	*child = (struct child){ .pid = fork(), .gate = ends[0], .spawn = spawn };
	if (child->pid == 0) {
		close(ends[0]);
		run_child(spawn, ends[1]);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	file_close(&ends[1]);
	if (child->pid > 0)
		return 0;
	file_close(&child->gate);
	return cannot_start(spawn);
}

static int reap(pid_t pid)
{
	int status = 0;

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	return status;
}

void spawn_abandon(struct child *child)
{
	close(child->gate);
	reap(child->pid);
}

/* Waits for the exec, which closes the gate, or for the child's report of the step that failed. */
static bool read_failure(const struct child *child, struct failure *failure)
{
	struct pollfd gate = { child->gate, POLLIN, 0 };
	msec deadline = clock_steady() + EXEC_TIME;

	while (!gate.revents && clock_steady() < deadline)
		clock_poll(&gate, 1, deadline);
	if (gate.revents)
		return read(child->gate, failure, sizeof(*failure)) == sizeof(*failure);
	kill(child->pid, SIGKILL);
	*failure = (struct failure){ STEP_EXEC, ETIMEDOUT };
	return true;
}

int spawn_release(struct child *child)
{
	const struct spawn *spawn = child->spawn;
	struct failure failure;

	send(child->gate, "", 1, MSG_NOSIGNAL);

	bool failed = read_failure(child, &failure);

	if (failed || spawn->orphan)
		reap(child->pid);
	close(child->gate);
	if (!failed)
		return 0;
	errno = failure.number;
	if (failure.step == STEP_DIRECTORY)
		error_system("cannot enter %s", spawn->directory);
	else if (failure.step == STEP_EXEC && errno == ENOENT)
		error_set("cannot run %s: no such program; check its name and PATH",
			  spawn->argv[0]);
	else
		error_system("cannot run %s", spawn->argv[0]);
	return failure.step == STEP_EXEC && failure.number == ENOENT ? 127 : 126;
}

pid_t spawn_start(const struct spawn *spawn)
{
	struct child child = { .gate = -1 };

	if (spawn_prepare(spawn, &child) < 0 || spawn_release(&child) != 0)
		return -1;
	return child.pid;
}

void spawn_add_words(struct list *argv, const char *const *words)
{
	while (*words)
		list_add(argv, *words++);
}

int spawn_pipe(int ends[2], int own)
{
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_system("cannot make a pipe");
	fcntl(ends[own], F_SETFL, O_NONBLOCK);
	return 0;
}

void spawn_read(int *fd, struct buffer *into, size_t limit)
{
	enum {
		CHUNK = 65536
	};

	if (*fd < 0)
		return;

	ssize_t got = read(*fd, buffer_reserve(into, CHUNK), CHUNK);

	if (got > 0)
		buffer_truncate(into, into->length + (size_t)got);
	else if (got == 0 || (errno != EAGAIN && errno != EINTR))
		file_close(fd);
	if (into->length > limit)
		buffer_consume(into, into->length - limit);
}

char *spawn_describe(int status, const struct buffer *stderr_text)
{
	struct buffer text = { 0 };
	const char *start = buffer_text(stderr_text), *end = start + stderr_text->length;

	if (WIFSIGNALED(status))
		buffer_printf(&text, "was killed by signal %d (%s)", WTERMSIG(status),
			      strsignal(WTERMSIG(status)));
	else
		buffer_printf(&text, "exited with %d", WEXITSTATUS(status));
	while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
		end--;

	const char *line = end;

	while (line > start && line[-1] != '\n')
		line--;
	if (line < end) {
		buffer_add_text(&text, ": ");
		text_add_clean(&text, line, text_cut(line, (size_t)(end - line), CAUSE_LIMIT),
			       false);
	}
	return buffer_take(&text);
}

/* Returns false if the deadline came before both pipes ended. */
static bool read_both(int *out_fd, struct buffer *out, int *err_fd, struct buffer *err,
		      msec deadline)
{
	while (*out_fd >= 0 || *err_fd >= 0) {
		struct pollfd fds[] = { { *out_fd, POLLIN, 0 }, { *err_fd, POLLIN, 0 } };

		if (clock_steady() >= deadline)
			return false;
		clock_poll(fds, 2, deadline);
		spawn_read(out_fd, out, HELPER_OUTPUT_LIMIT);
		spawn_read(err_fd, err, HELPER_OUTPUT_LIMIT);
	}
	return true;
}

int spawn_run(const struct spawn *spawn, struct buffer *out, msec timeout)
{
	struct spawn piped = *spawn;
	struct buffer complaints = { 0 };
	int output[2] = { -1, -1 }, errors[2] = { -1, -1 }, result = -1;
	pid_t pid = -1;

	if (spawn_pipe(output, 0) == 0 && spawn_pipe(errors, 0) == 0) {
		piped.in = 0;
		piped.out = output[1];
		piped.err = errors[1];
		pid = spawn_start(&piped);
	}
	file_close(&output[1]);
	file_close(&errors[1]);
	if (pid > 0) {
		bool ended = read_both(&output[0], out, &errors[0], &complaints,
				       clock_steady() + timeout);

		if (!ended)
			kill(-pid, SIGKILL);

		int status = reap(pid);
		char *ending = spawn_describe(status, &complaints);

		if (ended && status == 0)
			result = 0;
		else
			error_set("%s %s", spawn->argv[0], ended ? ending : "took too long");
		free(ending);
	}
	file_close(&output[0]);
	file_close(&errors[0]);
	buffer_free(&complaints);
	return result;
}
