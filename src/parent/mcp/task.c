#include "parent/mcp/task.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "os/process.h"
#include "os/signals.h"
#include "parent/mcp/invocation.h"

enum {
	CHUNK = 64 * 1024,

	/* How long after its longest wait a call is stopped by the server, or ends by itself. */
	STOP_MARGIN = 4 * SECOND,
	ORPHAN_MARGIN = 40 * SECOND,

	CONFIRMING_LIMIT = 24 * SECOND, /* for recording a delivery */
	CLEANUP_LIMIT = 20 * SECOND	/* from TERM to KILL */
};

void task_refuse(struct task *task)
{
	message_result(&task->response, task->id, task->stateless,
		       message_tool_result(error_message(), true));
	task->state = TASK_ANSWERED;
}

/* Only the server may hold the client's pipes, and the other tasks' channels. */
static void leave_server(int channel, msec wait)
{
	int null = open("/dev/null", O_RDWR);

	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	process_close_all(&channel, 1);
	signals_forget();
	signals_reset();
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	/* If the server is killed, a call that is stuck on a lock would never notice. */
	alarm((unsigned)((wait + ORPHAN_MARGIN) / SECOND));
}

void task_start(struct task *task, const struct tool *tool, const struct message *request,
		const struct client *client)
{
	msec wait = client_limits(client, request).wait;
	int ends[2] = { -1, -1 };
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();

	if (pid == 0) {
		leave_server(ends[1], wait);
		invocation_main(tool, request, ends[1], client);
		exit(0);
	}
	if (pid < 0) {
		error_system("cannot start a process for the call");
		task_refuse(task);
		file_close(&ends[0]);
	} else {
		task->state = TASK_WORKING;
		task->pid = pid;
		task->channel = ends[0];
		task->deadline = clock_steady() + wait + STOP_MARGIN;
	}
	file_close(&ends[1]);
}

static void refuse_if_working(struct task *task)
{
	if (task->state != TASK_WORKING)
		return;
	error_set("the call was cut short, and may have taken effect; "
		  "call jobs to see how things stand");
	task_refuse(task);
}

static void reap(struct task *task)
{
	while (waitpid(task->pid, NULL, 0) < 0 && errno == EINTR)
		;
	task->pid = 0;
	task->deadline = NEVER;
	file_close(&task->channel);
	if (task->state == TASK_CONFIRMING)
		task->state = TASK_OVER;
	refuse_if_working(task);
}

static void take_line(struct task *task, size_t length, struct buffer *out)
{
	const char *line = task->input.data;

	if (task->state == TASK_WORKING && line[0] == TAG_RESPONSE) {
		buffer_add(&task->response, line + 1, length - 2);
		task->state = TASK_ANSWERED;
	} else if (task->state == TASK_WORKING && out) {
		buffer_add(out, line + 1, length - 1);
	}
	buffer_consume(&task->input, length);
}

void task_listen(struct task *task, struct buffer *out)
{
	struct buffer *input = &task->input;
	size_t from = input->length;
	ssize_t got = read(task->channel, buffer_reserve(input, CHUNK), CHUNK);

	if (got == 0 || (got < 0 && errno != EINTR))
		reap(task);
	if (got <= 0)
		return;
	buffer_truncate(input, from + (size_t)got);
	for (const char *end; (end = memchr(input->data + from, '\n', input->length - from));
	     from = 0)
		take_line(task, (size_t)(end - input->data) + 1, out);
}

void task_sent(struct task *task)
{
	if (task->pid && !task->maybe_unread && write(task->channel, "", 1) == 1) {
		task->state = TASK_CONFIRMING;
		task->deadline = clock_steady() + CONFIRMING_LIMIT;
		return;
	}
	task->state = TASK_OVER;
	task_hurry(task);
}

void task_hurry(struct task *task)
{
	task->maybe_unread = true;
	if (task->pid)
		shutdown(task->channel, SHUT_WR);
}

/* TERM comes first, so that `apply` can end its check and remove its temporary worktree. */
void task_stop(struct task *task)
{
	if (task->stopping) {
		kill(task->pid, SIGKILL);
		reap(task);
		return;
	}
	kill(task->pid, SIGTERM);
	kill(task->pid, SIGCONT);
	task->stopping = true;
	task->deadline = clock_steady() + CLEANUP_LIMIT;
	task_hurry(task);
	refuse_if_working(task);
}

void task_free(struct task *task)
{
	json_object_put(task->id);
	buffer_free(&task->response);
	buffer_free(&task->input);
}
