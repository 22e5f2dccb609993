/* What a process may use of the machine: its priority, its CPUs and its resource limits. */
#ifndef OS_RESOURCES_H
#define OS_RESOURCES_H

#include <sched.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "base/buffer.h"
#include "base/list.h"

struct resources {
	int nice;
	int policy; /* as set by chrt(1), except that a real-time policy is not kept */
	int io;	    /* as set by ionice(1) */
	cpu_set_t cpus;
	struct rlimit limits[RLIM_NLIMITS];
};

void resources_read(struct resources *resources);

/* Reads the best priority and the highest hard limits that the caller could give a child. */
void resources_read_ceiling(struct resources *ceiling);

/* The text is words of the form NAME=VALUE. Parsing skips any word that it does not know. */
void resources_format(struct buffer *out, const struct resources *resources);
void resources_parse(struct resources *resources, const char *text);

/* Takes them on, each as far as the kernel allows. Safe between fork and exec. */
void resources_apply(const struct resources *resources);

/* Adds a phrase, such as "nice 19", for each way in which the ceiling is below what is wanted. */
void resources_list_unmet(const struct resources *wanted, const struct resources *ceiling,
			  struct list *phrases);

/*
 * For a daemon, whose inherited limits were meant for one command: raises those on time, memory,
 * processes and file size to the hard limits. The limit on file size is lifted if that is allowed.
 */
void resources_raise(void);

/* The caller's soft limit. */
rlim_t resources_limit(int resource);

#endif
