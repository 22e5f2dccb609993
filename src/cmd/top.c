#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/table.h"
#include "ops/listing.h"
#include "ops/spool_watch.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/spawn.h"
#include "top/dashboard.h"
#include "top/screen.h"

enum {
	/* While a job is unsettled, its clocks and output change with no journal entry. */
	TICK = 500,

	/*
	 * A journal entry is written before its change, and a listing waits for no lock. So the
	 * spool is read again for a while after each entry.
	 */
	TICKING_AFTER_CHANGE = 2 * SECOND,

	/* Between two readings of the spool, rest this long plus a multiple of the last one. */
	LEAST_REST = 50,
	REST_FACTOR = 10,

	MESSAGE_BYTES = 4096
};

struct top {
	struct caller *caller;
	struct dashboard dashboard;
	struct spool_watch watch;
	msec due, rested; /* when the spool should next be read, and when it may be */
	msec changed_at;

	/* While top runs, stderr is this pipe, and its last line goes to the foot of the screen. */
	int messages[2];
	int true_stderr;
};

/* Stopping or applying a job can take seconds, so another errand process does it. */
static void act(void *context, struct action action)
{
	const struct top *top = context;
	struct list argv = { 0 };

	list_add(&argv, "errand");
	list_add(&argv, action.command);
	if (action.option)
		list_add(&argv, action.option);
	list_printf(&argv, "--owner=%s", top->caller->owner ? top->caller->owner : "");
	list_add(&argv, "--all-owners");
	list_add(&argv, "--");
	if (action.question)
		list_printf(&argv, JOB_ID ".q%zu", action.id, action.question);
	else
		list_printf(&argv, JOB_ID, action.id);
	if (action.text)
		list_add(&argv, action.text);
	if (spawn_start(&(struct spawn){ .argv = argv.items,
					 .program = process_self(),
					 .directory = action.directory,
					 .set_umask = true,
					 .umask = top->caller->umask,
					 .out = top->messages[1],
					 .err = top->messages[1] }) < 0)
		log_error();
	list_free(&argv);
}

static int divert_stderr(struct top *top)
{
	if (spawn_pipe(top->messages, 0) < 0)
		return -1;

	/* This process is also the reader, and must not wait for itself. */
	fcntl(top->messages[1], F_SETFL, O_NONBLOCK);
	top->true_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO);
	dup2(top->messages[1], STDERR_FILENO);
	return 0;
}

static void restore_stderr(struct top *top)
{
	dup2(top->true_stderr, STDERR_FILENO);
	file_close(&top->true_stderr);
	file_close(&top->messages[0]);
	file_close(&top->messages[1]);
}

static void read_messages(struct top *top)
{
	struct buffer text = { 0 }, *message = &top->dashboard.message;
	struct list lines = { 0 };

	spawn_read(&top->messages[0], &text, MESSAGE_BYTES);

	/* An indented line goes on from the line before it. */
	for (size_t i = 0; i + 1 < text.length; i++)
		if (text.data[i] == '\n' && text.data[i + 1] == ' ')
			text.data[i] = ';';
	list_split(&lines, buffer_text(&text), "\n");
	if (lines.count > 0) {
		const char *last = lines.items[lines.count - 1];

		buffer_truncate(message, 0);
		text_add_clean(message, last, strlen(last), false);
	}
	list_free(&lines);
	buffer_free(&text);
}

struct reading {
	struct tree tree;
	const struct list *filter;
};

static int add_job(void *context, struct job *job)
{
	struct reading *reading = context;

	tree_add(&reading->tree, job, reading->filter);
	return 0;
}

/* A filter searches every job on record. */
static int read_spool(struct top *top)
{
	struct reading reading = { .filter = &top->dashboard.filter };
	struct listing listing = { .extent = reading.filter->count ? EXTENT_ALL : EXTENT_RECENT,
				   .visit = add_job,
				   .context = &reading };
	msec began = clock_steady();
	int status = listing_run(&listing, top->caller);
	msec now = clock_steady();
	bool changing =
		reading.tree.any_unsettled || began < top->changed_at + TICKING_AFTER_CHANGE;

	top->rested = now + LEAST_REST + REST_FACTOR * (now - began);
	top->due = changing ? began + TICK : NEVER;
	tree_arrange(&reading.tree);
	dashboard_update(&top->dashboard, &reading.tree);
	return status;
}

static msec next_reading(const struct top *top)
{
	return top->due > top->rested ? top->due : top->rested;
}

static void read_changes(struct top *top)
{
	struct journal_entry entry;

	while (spool_watch_next(&top->watch, &entry)) {
		top->due = 0;
		top->changed_at = clock_steady();
	}
}

static void take_input(struct top *top)
{
	struct style style = screen_style();

	signals_drain();
	for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;)
		diff_page_reaped(&top->dashboard.preview.diff, pid, &style);
	if (signals_take(SIGWINCH))
		screen_resize();
	for (int key; !top->dashboard.done && (key = screen_key()) != PRESS_NONE;)
		dashboard_press(&top->dashboard, key);
	if (top->dashboard.filter_changed)
		top->due = 0;
	top->dashboard.filter_changed = false;

	/* A terminal that has been hung up on is readable for ever, and no longer a terminal. */
	if (signals_take(SIGINT) || signals_take(SIGTERM) || signals_take(SIGHUP) ||
	    !isatty(STDIN_FILENO))
		top->dashboard.done = true;
}

static int show(struct top *top)
{
	while (!top->dashboard.done) {
		read_changes(top);
		if (clock_steady() >= next_reading(top) && read_spool(top) < 0)
			return -1;
		read_messages(top);
		dashboard_draw(&top->dashboard);
		if (spool_watch_sleep(&top->watch, next_reading(top)) < 0 &&
		    !top->watch.interrupted)
			return -1;
		take_input(top);
	}
	return 0;
}

static int run(struct call *call)
{
	struct top top = { .caller = &call->caller,
			   .dashboard = {
				   .spool = &call->caller.spool, .act = act, .context = &top } };

	if (call->format != FORMAT_TEXT || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return error_set(
			"top only draws on a terminal; use errand jobs -A, or errand events -A -f");

	int signals = signals_catch((int[]){ SIGWINCH, SIGCHLD, SIGINT, SIGTERM, SIGHUP, 0 });

	if (signals < 0 || divert_stderr(&top) < 0)
		return -1;

	int status = spool_watch_open(&top.watch, top.caller, JOURNAL_END);

	top.caller->all = true;
	top.watch.interrupt = signals;
	top.watch.also = STDIN_FILENO;
	if (status == 0 && (status = screen_open()) == 0)
		status = show(&top);
	screen_close();
	spool_watch_close(&top.watch);
	dashboard_free(&top.dashboard);
	restore_stderr(&top);
	return status;
}

const struct command top_command = {
	.name = "top",
	.synopsis = "[OPTION...]",
	.summary = "Watch, steer, cancel and apply every owner's jobs on one screen",
	.run = run,
};
