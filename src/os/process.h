/*
 * Inspecting, watching and signalling other processes, through Linux's /proc and pidfds. A process
 * that cannot be seen there, as in another PID namespace, cannot be watched: its locks are then
 * checked on a timer.
 */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/list.h"
#include "base/log.h"

enum {
	/* How far up to follow parents. Parents read at different moments can form a cycle. */
	PROCESS_GENERATIONS = 256
};

struct process {
	pid_t pid, parent, group, session;
	uint64_t start_time; /* in ticks since boot; with the pid, it names one process */
	bool dead, stopped;
	char name[16];
};

/* Tells a process from every other that has had its pid, across reboots too; "" if unknown. */
struct stamp {
	char text[32];
};

bool process_read(pid_t pid, struct process *process);
struct process *process_list(size_t *count);

/*
 * The caller's descendants, at a cost that does not grow with the number of other processes. On a
 * kernel that cannot list a process's children, this is process_list().
 */
struct process *process_list_descendants(size_t *count);

struct stamp process_stamp(pid_t pid);
struct stamp process_boot(void);

/* These two add nothing if the process is gone or belongs to another user. */
void process_arguments(pid_t pid, struct list *arguments);
void process_environment(pid_t pid, struct list *environment);

/* Whether both its stdin and its stdout are a terminal. */
bool process_has_terminal(pid_t pid);

/* The part of the process's title after PROCESS_TITLE, allocated; NULL if it is not errand's. */
char *process_role(const struct process *process);

/* A descriptor that turns readable when the process ends, or -1. */
int process_open(pid_t pid);
void process_signal_open(int fd, int signal);

/* A descriptor that turns readable when a file in the directory is written or replaced, or -1. */
int process_watch_directory(const char *path);

/* Sends the signal, unless the pid has passed to another process since `process` was read. */
void process_signal(const struct process *process, int signal);

/* Makes the caller a subreaper: orphans among its descendants become its children. */
void process_adopt_orphans(void);

/* What to execute to run this very program, even if its file has been replaced. */
const char *process_self(void);
void process_set_name(const char *name);

/* Closes every descriptor from 3 up but those in `keep`. Safe between fork and exec. */
void process_close_all(const int *keep, size_t count);

#endif
