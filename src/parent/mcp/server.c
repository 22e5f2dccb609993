#include "parent/mcp/server.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "os/signals.h"
#include "parent/mcp/linereader.h"
#include "parent/mcp/method.h"
#include "parent/mcp/task.h"

enum {
	CALL_LIMIT = 128,
	BACKLOG = 1024, /* with this many tasks, stdin is not read until some are answered */
	CONFIRMING_TIME = SECOND, /* the longest that stdin waits for a delivery to be recorded */
	PARTING_TIME = SECOND /* for calls to finish by themselves, once the client is leaving */
};

enum {
	SLOT_SIGNALS,
	SLOT_IN,
	SLOT_OUT,
	SLOT_TASKS
};

struct server {
	struct client client;
	int signals;
	struct linereader reader;
	uint64_t lines;	    /* how many have been read */
	struct task *tasks; /* in the order of their requests */
	size_t count;

	struct buffer out; /* whole lines, written up to `written` */
	size_t written;
	bool output_closed; /* the client has closed its end of stdout */

	msec sent_at;  /* when the last response was written */
	msec hurry_at; /* when to stop the waits, once stdin has ended; else NEVER */
};

static const int ending_signals[] = { SIGHUP, SIGINT, SIGTERM, 0 };

static size_t count_in(const struct server *server, enum task_state state)
{
	size_t count = 0;

	for (size_t i = 0; i < server->count; i++)
		count += server->tasks[i].state == state;
	return count;
}

static void add_task(struct server *server, const struct message *message, bool batched)
{
	struct task *task = APPEND(server->tasks, server->count);

	*task = (struct task){ .state = TASK_ANSWERED,
			       .id = json_object_get(message->id),
			       .line = server->lines,
			       .batched = batched,
			       .stateless = message->stateless,
			       .channel = -1,
			       .deadline = NEVER };

	if (!batched)
		method_acknowledge(message, &task->response);

	const struct tool *tool = method_answer(&server->client, message, &task->response);

	if (tool && count_in(server, TASK_WORKING) < CALL_LIMIT) {
		task_start(task, tool, message, &server->client);
	} else if (tool) {
		error_set("%d calls are under way; call again when one has returned", CALL_LIMIT);
		task_refuse(task);
	}
}

static void cancel_task(struct server *server, json_object *id)
{
	for (size_t i = 0; id && i < server->count; i++) {
		if (json_object_equal(server->tasks[i].id, id)) {
			server->tasks[i].state = TASK_OVER;
			task_hurry(&server->tasks[i]);
		}
	}
}

static void take_requests(struct server *server)
{
	struct message_line parsed;

	while (server->count < BACKLOG && linereader_next(&server->reader, &parsed)) {
		server->lines++;
		for (size_t i = 0; i < parsed.count; i++) {
			const struct message *message = &parsed.messages[i];

			if (message->kind == MESSAGE_NOTIFICATION)
				cancel_task(server, method_cancelled(message));
			else if (message->kind != MESSAGE_RESPONSE)
				add_task(server, message, parsed.batch);
		}
		message_line_free(&parsed);
	}
}

/* Puts out the responses to one line, unless some have yet to come. */
static void send_line(struct server *server, struct task *first, struct task *end)
{
	struct buffer *out = &server->out;

	for (struct task *task = first; task < end; task++)
		if (task->state == TASK_WORKING)
			return;
	for (struct task *task = first; task < end; task++) {
		if (task->state != TASK_ANSWERED)
			continue;
		if (task->batched)
			buffer_add_char(out, out->length ? ',' : '[');
		buffer_add(out, task->response.data, task->response.length);
		task->state = TASK_SENDING;

		/* Closing stdin is how a client says that it is leaving. */
		task->maybe_unread |= server->reader.ended;
	}
	if (out->length)
		buffer_add_text(out, first->batched ? "]\n" : "\n");
}

/* Queues one line at a time, so that the client can cancel a response until it is written. */
static void fill_output(struct server *server)
{
	for (size_t first = 0, end = 0; first < server->count && !server->out.length; first = end) {
		while (end < server->count && server->tasks[end].line == server->tasks[first].line)
			end++;
		send_line(server, &server->tasks[first], &server->tasks[end]);
	}
}

/* Stdout may be shared, and so is left blocking. Once it polls ready, PIPE_BUF does not block. */
static int write_output(struct server *server)
{
	size_t left = server->out.length - server->written;
	ssize_t put = write(STDOUT_FILENO, server->out.data + server->written,
			    left < PIPE_BUF ? left : PIPE_BUF);

	if (put < 0) {
		server->output_closed = errno == EPIPE || errno == ECONNRESET;
		return server->output_closed || errno == EINTR || errno == EAGAIN
			       ? 0
			       : error_system("cannot write to stdout");
	}
	server->written += (size_t)put;
	if (server->written < server->out.length)
		return 0;
	buffer_free(&server->out);
	server->written = 0;
	for (size_t i = 0; i < server->count; i++) {
		if (server->tasks[i].state == TASK_SENDING) {
			task_sent(&server->tasks[i]);
			server->sent_at = clock_steady();
		}
	}
	return 0;
}

static void tend_tasks(struct server *server)
{
	msec now = clock_steady();
	size_t kept = 0;

	for (size_t i = 0; i < server->count; i++) {
		struct task *task = &server->tasks[i];

		if (now >= server->hurry_at && task->state == TASK_WORKING)
			task_hurry(task);
		if (task->pid && now >= task->deadline)
			task_stop(task);
		if (task->state == TASK_OVER && !task->pid)
			task_free(task);
		else
			server->tasks[kept++] = *task;
	}
	server->count = kept;
	if (now >= server->hurry_at)
		server->hurry_at = NEVER;
}

/* The next call waits until a delivery is recorded, so that it does not list that as pending. */
static bool is_confirming(const struct server *server)
{
	return count_in(server, TASK_CONFIRMING) &&
	       clock_steady() < server->sent_at + CONFIRMING_TIME;
}

/* Sleeps until there is something to do. Returns what it polled, which the caller frees. */
static struct pollfd *sleep_on(const struct server *server)
{
	struct pollfd *fds = xcalloc(SLOT_TASKS + server->count, sizeof(*fds));
	size_t count = SLOT_TASKS;
	bool confirming = is_confirming(server) && !server->out.length;
	bool reads = !server->reader.ended && server->count < BACKLOG && !confirming;
	msec deadline = clock_earlier(server->hurry_at,
				      confirming ? server->sent_at + CONFIRMING_TIME : NEVER);

	fds[SLOT_SIGNALS] = (struct pollfd){ server->signals, POLLIN, 0 };
	fds[SLOT_IN] = (struct pollfd){ reads ? STDIN_FILENO : -1, POLLIN, 0 };
	fds[SLOT_OUT] = (struct pollfd){ STDOUT_FILENO, server->out.length ? POLLOUT : 0, 0 };
	for (size_t i = 0; i < server->count; i++) {
		if (server->tasks[i].pid)
			fds[count++] = (struct pollfd){ server->tasks[i].channel, POLLIN, 0 };
		deadline = clock_earlier(deadline, server->tasks[i].deadline);
	}
	clock_poll(fds, count, deadline);
	return fds;
}

static int read_input(struct server *server)
{
	int status = linereader_read(&server->reader, STDIN_FILENO);

	if (server->reader.ended)
		server->hurry_at = clock_steady() + PARTING_TIME;
	take_requests(server);
	return status;
}

static int step(struct server *server)
{
	struct pollfd *fds = sleep_on(server), *next = fds + SLOT_TASKS;
	int status = 0;

	/* Progress is of no use to a client that is behind with its reading. */
	for (size_t i = 0; i < server->count; i++)
		if (server->tasks[i].pid && next++->revents)
			task_listen(&server->tasks[i], server->out.length ? NULL : &server->out);

	/* Input comes first: it may cancel the very call whose response is about to be finished. */
	if (fds[SLOT_IN].revents)
		status = read_input(server);
	else if (fds[SLOT_OUT].revents & (POLLERR | POLLHUP))
		server->output_closed = true;
	else if (fds[SLOT_OUT].revents)
		status = write_output(server);
	free(fds);
	tend_tasks(server);
	take_requests(server);
	fill_output(server);
	return status;
}

static int ending_signal(void)
{
	const int *signal = ending_signals;

	while (*signal && !signals_pending(*signal))
		signal++;
	return *signal;
}

/* Gives each call's process time to finish: it may be submitting a job or recording a delivery. */
static void end_tasks(struct server *server)
{
	msec deadline = clock_steady() + PARTING_TIME;

	for (size_t i = 0; i < server->count; i++) {
		task_hurry(&server->tasks[i]);
		if (!server->tasks[i].stopping)
			server->tasks[i].deadline = deadline;
	}
	for (size_t i = 0; i < server->count; i++) {
		struct task *task = &server->tasks[i];

		while (task->pid) {
			struct pollfd channel = { task->channel, POLLIN, 0 };

			clock_poll(&channel, 1, task->deadline);
			if (channel.revents)
				task_listen(task, NULL);
			else if (clock_steady() >= task->deadline)
				task_stop(task);
		}
		task_free(task);
	}
	free(server->tasks);
}

static bool is_done(const struct server *server)
{
	return server->output_closed || ending_signal() ||
	       (server->reader.ended && !server->count && !server->out.length);
}

int server_run(struct client client)
{
	struct server server = { .client = client,
				 .signals = signals_catch(ending_signals),
				 .hurry_at = NEVER };
	int status = server.signals < 0 ? -1 : 0;

	while (status == 0 && !is_done(&server))
		status = step(&server);
	end_tasks(&server);
	linereader_free(&server.reader);
	buffer_free(&server.out);
	if (ending_signal())
		signals_die(ending_signal());
	return status;
}
