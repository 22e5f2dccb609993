#include "os/process.h"

#include <bsd/unistd.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

/* Positions in /proc/PID/stat, counted from the field after the state. */
enum {
	STAT_PARENT = 0,
	STAT_GROUP = 1,
	STAT_SESSION = 2,
	STAT_THREADS = 16,
	STAT_START_TIME = 18,
	STAT_COUNT
};

static int open_proc(pid_t pid, const char *name)
{
	return open(text_printf("/proc/%ld/%s", (long)pid, name).text, O_RDONLY | O_CLOEXEC);
}

static bool read_once(int fd, char *text, size_t size)
{
	ssize_t got = fd < 0 ? -1 : read(fd, text, size - 1);

	file_close(&fd);
	text[got > 0 ? got : 0] = '\0';
	return got > 0;
}

bool process_read(pid_t pid, struct process *process)
{
	char text[512];
	long long fields[STAT_COUNT];

	if (!read_once(open_proc(pid, "stat"), text, sizeof(text)))
		return false;

	/* The process's name may hold anything, parentheses too. */
	char *name = strchr(text, '('), *end = strrchr(text, ')');

	if (!name || !end || strlen(end) < 4)
		return false;

	char *at = end + 3;

	for (size_t i = 0; i < STAT_COUNT; i++)
		fields[i] = strtoll(at, &at, 10);
	*process = (struct process){
		.pid = pid,
		.parent = (pid_t)fields[STAT_PARENT],
		.group = (pid_t)fields[STAT_GROUP],
		.session = (pid_t)fields[STAT_SESSION],
		.start_time = (uint64_t)fields[STAT_START_TIME],
		/* A process whose main thread has exited shows as a zombie, but still runs. */
		.dead = (end[2] == 'Z' || end[2] == 'X') && fields[STAT_THREADS] <= 1,
		.stopped = end[2] == 'T',
	};
	snprintf(process->name, sizeof(process->name), "%.*s", (int)(end - name - 1), name + 1);
	return true;
}

struct process *process_list(size_t *count)
{
	struct process *all = NULL, one;
	struct list names = { 0 };

	*count = 0;
	file_list(AT_FDCWD, "/proc", &names);
	for (size_t i = 0; i < names.count; i++) {
		pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);

		if (pid > 0 && process_read(pid, &one))
			*APPEND(all, *count) = one;
	}
	list_free(&names);
	return all;
}

/* The kernel lists each child under the thread that forked it. Returns false if it has no lists. */
static bool add_children(pid_t parent, struct process **all, size_t *count)
{
	struct list threads = { 0 }, children = { 0 };
	struct process one;
	bool listed = false;

	file_list(AT_FDCWD, text_printf("/proc/%ld/task", (long)parent).text, &threads);
	for (size_t i = 0; i < threads.count; i++) {
		int fd = open_proc(parent, text_printf("task/%s/children", threads.items[i]).text);
		struct buffer text = { 0 };

		if (fd >= 0 && file_read_all(fd, &text, SIZE_MAX) == 0) {
			listed = true;
			list_split(&children, buffer_text(&text), " ");
		}
		file_close(&fd);
		buffer_free(&text);
	}
	for (size_t i = 0; i < children.count; i++)
		if (process_read((pid_t)strtol(children.items[i], NULL, 10), &one))
			*APPEND(*all, *count) = one;
	list_free(&threads);
	list_free(&children);
	return listed;
}

struct process *process_list_descendants(size_t *count)
{
	struct process *all = NULL;

	*count = 0;
	if (!add_children(getpid(), &all, count))
		return process_list(count);
	for (size_t i = 0; i < *count; i++)
		add_children(all[i].pid, &all, count);
	return all;
}

struct stamp process_boot(void)
{
	static struct stamp boot;

	if (!boot.text[0])
		read_once(open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC), boot.text,
			  9);
	return boot;
}

struct stamp process_stamp(pid_t pid)
{
	struct stamp stamp = { "" };
	struct process process;

	if (process_read(pid, &process))
		snprintf(stamp.text, sizeof(stamp.text), "%.8s-%" PRIu64, process_boot().text,
			 process.start_time);
	return stamp;
}

static void read_strings(pid_t pid, const char *name, struct list *strings)
{
	struct buffer bytes = { 0 };
	int fd = open_proc(pid, name);

	if (fd >= 0 && file_read_all(fd, &bytes, SIZE_MAX) == 0)
		for (size_t at = 0; at < bytes.length; at += strlen(bytes.data + at) + 1)
			list_add(strings, bytes.data + at);
	file_close(&fd);
	buffer_free(&bytes);
}

void process_arguments(pid_t pid, struct list *arguments)
{
	read_strings(pid, "cmdline", arguments);
}

void process_environment(pid_t pid, struct list *environment)
{
	read_strings(pid, "environ", environment);
}

static bool is_terminal(pid_t pid, int fd)
{
	char target[16] = "";

	return readlink(text_printf("/proc/%ld/fd/%d", (long)pid, fd).text, target,
			sizeof(target) - 1) > 0 &&
	       (text_after(target, "/dev/pts/") || text_after(target, "/dev/tty"));
}

bool process_has_terminal(pid_t pid)
{
	return is_terminal(pid, STDIN_FILENO) && is_terminal(pid, STDOUT_FILENO);
}

char *process_role(const struct process *process)
{
	char title[64];

	read_once(open_proc(process->pid, "cmdline"), title, sizeof(title));
	return xstrdup(text_after(title, PROCESS_TITLE));
}

void process_signal(const struct process *process, int signal)
{
	struct process now;
	int fd = process_open(process->pid);

	/* The pidfd is opened first, so a start time that still matches proves whose it is. */
	if (process_read(process->pid, &now) && now.start_time == process->start_time) {
		if (fd >= 0)
			process_signal_open(fd, signal);
		else
			kill(process->pid, signal);
	}
	file_close(&fd);
}

void process_close_all(const int *keep, size_t count)
{
	for (int from = STDERR_FILENO + 1;;) {
		int next = -1;

		for (size_t i = 0; i < count; i++)
			if (keep[i] >= from && (next < 0 || keep[i] < next))
				next = keep[i];
		if (next < 0) {
			closefrom(from);
			return;
		}
		while (from < next)
			close(from++);
		from++;
	}
}

int process_open(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

int process_watch_directory(const char *path)
{
	int fd = inotify_init1(IN_CLOEXEC);

	if (fd >= 0 && inotify_add_watch(fd, path, IN_CLOSE_WRITE | IN_MOVED_TO) < 0)
		file_close(&fd);
	return fd;
}

void process_signal_open(int fd, int signal)
{
	syscall(SYS_pidfd_send_signal, fd, signal, NULL, 0);
}

void process_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* The file's own path is better while it has one: under Valgrind, /proc/self/exe is Valgrind. */
const char *process_self(void)
{
	static char path[PATH_MAX];
	ssize_t length = readlink("/proc/self/exe", path, sizeof(path) - 1);

	path[length > 0 ? length : 0] = '\0';
	return access(path, X_OK) == 0 ? path : "/proc/self/exe";
}

void process_set_name(const char *name)
{
	prctl(PR_SET_NAME, name);
}
