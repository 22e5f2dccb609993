#include "os/resources.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"

enum {
	BEST_NICE = -20,
	IOPRIO_OF_PROCESS = 1 /* IOPRIO_WHO_PROCESS, which the C library does not define */
};

/* The names are those of prlimit(1). */
static const char *const limit_names[RLIM_NLIMITS] = {
	[RLIMIT_AS] = "as",
	[RLIMIT_CORE] = "core",
	[RLIMIT_CPU] = "cpu",
	[RLIMIT_DATA] = "data",
	[RLIMIT_FSIZE] = "fsize",
	[RLIMIT_LOCKS] = "locks",
	[RLIMIT_MEMLOCK] = "memlock",
	[RLIMIT_MSGQUEUE] = "msgqueue",
	[RLIMIT_NICE] = "maxnice",
	[RLIMIT_NOFILE] = "nofile",
	[RLIMIT_NPROC] = "nproc",
	[RLIMIT_RSS] = "rss",
	[RLIMIT_RTPRIO] = "rtprio",
	[RLIMIT_RTTIME] = "rttime",
	[RLIMIT_SIGPENDING] = "sigpending",
	[RLIMIT_STACK] = "stack",
};

static const struct rlimit unlimited = { RLIM_INFINITY, RLIM_INFINITY };

static void set_defaults(struct resources *resources)
{
	*resources = (struct resources){ .policy = SCHED_OTHER };
	for (int i = 0; i < RLIM_NLIMITS; i++)
		resources->limits[i] = unlimited;
}

void resources_read(struct resources *resources)
{
	int policy = sched_getscheduler(0), io = (int)syscall(SYS_ioprio_get, IOPRIO_OF_PROCESS, 0);

	set_defaults(resources);
	resources->nice = getpriority(PRIO_PROCESS, 0);
	if (policy == SCHED_BATCH || policy == SCHED_IDLE)
		resources->policy = policy;
	resources->io = io > 0 ? io : 0;
	sched_getaffinity(0, sizeof(resources->cpus), &resources->cpus);
	for (int i = 0; i < RLIM_NLIMITS; i++)
		getrlimit(i, &resources->limits[i]);
}

/* Capabilities, user namespaces and RLIMIT_NICE all have a say, so try each change and undo it. */
void resources_read_ceiling(struct resources *ceiling)
{
	resources_read(ceiling);

	int nice = ceiling->nice;

	while (ceiling->nice > BEST_NICE && setpriority(PRIO_PROCESS, 0, ceiling->nice - 1) == 0)
		ceiling->nice--;
	setpriority(PRIO_PROCESS, 0, nice);

	/* Leaving SCHED_IDLE takes the same right as lowering the nice value. */
	if (ceiling->nice < nice)
		ceiling->policy = SCHED_OTHER;
	for (int i = 0; i < RLIM_NLIMITS; i++) {
		struct rlimit own = ceiling->limits[i];

		if (own.rlim_max != RLIM_INFINITY &&
		    setrlimit(i, &(struct rlimit){ own.rlim_cur, own.rlim_max + 1 }) == 0) {
			ceiling->limits[i] = unlimited;
			setrlimit(i, &own);
		}
	}
}

static void format_cpus(struct buffer *out, const cpu_set_t *cpus)
{
	const char *before = " cpus=";

	for (int cpu = 0, left = CPU_COUNT(cpus); left > 0; cpu++) {
		int first = cpu;

		for (; CPU_ISSET(cpu, cpus); cpu++)
			left--;
		if (cpu > first) {
			buffer_printf(out, "%s%d-%d", before, first, cpu - 1);
			before = ",";
		}
	}
}

static void parse_cpus(cpu_set_t *cpus, char *text)
{
	while (isdigit((unsigned char)*text)) {
		unsigned long first = strtoul(text, &text, 10);
		unsigned long last = *text == '-' ? strtoul(text + 1, &text, 10) : first;

		for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
			CPU_SET(cpu, cpus);
		text += *text == ',';
	}
}

/* As in prlimit(1), a limit is SOFT:HARD and -1 is unlimited. */
void resources_format(struct buffer *out, const struct resources *resources)
{
	buffer_printf(out, "nice=%d", resources->nice);
	if (resources->policy != SCHED_OTHER)
		buffer_printf(out, " policy=%d", resources->policy);
	if (resources->io)
		buffer_printf(out, " io=%d", resources->io);
	format_cpus(out, &resources->cpus);
	for (int i = 0; i < RLIM_NLIMITS; i++)
		if (limit_names[i] && resources->limits[i].rlim_cur != RLIM_INFINITY)
			buffer_printf(out, " %s=%lld:%lld", limit_names[i],
				      (long long)resources->limits[i].rlim_cur,
				      (long long)resources->limits[i].rlim_max);
}

static void parse_word(struct resources *resources, const char *name, char *value)
{
	int limit = text_find(limit_names, RLIM_NLIMITS, name);
	char *rest;
	long long number = strtoll(value, &rest, 10);

	if (limit >= 0 && *rest == ':')
		resources->limits[limit] =
			(struct rlimit){ (rlim_t)number, (rlim_t)strtoll(rest + 1, NULL, 10) };
	else if (strcmp(name, "nice") == 0)
		resources->nice = (int)number;
	else if (strcmp(name, "policy") == 0)
		resources->policy = (int)number;
	else if (strcmp(name, "io") == 0)
		resources->io = (int)number;
	else if (strcmp(name, "cpus") == 0)
		parse_cpus(&resources->cpus, value);
}

void resources_parse(struct resources *resources, const char *text)
{
	struct list words = { 0 };

	set_defaults(resources);
	list_split(&words, text, " ");
	for (size_t i = 0; i < words.count; i++) {
		char *value = words.items[i], *name = strsep(&value, "=");

		if (value)
			parse_word(resources, name, value);
	}
	list_free(&words);
}

static void apply_limit(int resource, struct rlimit wanted)
{
	struct rlimit own;

	if (setrlimit(resource, &wanted) == 0 || getrlimit(resource, &own) < 0)
		return;
	own.rlim_cur = wanted.rlim_cur < own.rlim_max ? wanted.rlim_cur : own.rlim_max;
	setrlimit(resource, &own);
}

void resources_apply(const struct resources *resources)
{
	int own = getpriority(PRIO_PROCESS, 0);

	/* The limits come last, since RLIMIT_NICE may be what allows the priority. */
	for (int nice = resources->nice < BEST_NICE ? BEST_NICE : resources->nice;
	     nice != own && setpriority(PRIO_PROCESS, 0, nice) < 0 && nice < own; nice++)
		;
	if (sched_getscheduler(0) != resources->policy)
		sched_setscheduler(0, resources->policy, &(struct sched_param){ 0 });
	if (syscall(SYS_ioprio_get, IOPRIO_OF_PROCESS, 0) != resources->io)
		syscall(SYS_ioprio_set, IOPRIO_OF_PROCESS, 0, resources->io);
	sched_setaffinity(0, sizeof(resources->cpus), &resources->cpus);
	for (int i = 0; i < RLIM_NLIMITS; i++)
		apply_limit(i, resources->limits[i]);
}

void resources_list_unmet(const struct resources *wanted, const struct resources *ceiling,
			  struct list *phrases)
{
	if (wanted->nice < ceiling->nice)
		list_printf(phrases, "nice %d", ceiling->nice);
	if (wanted->policy != SCHED_IDLE && ceiling->policy == SCHED_IDLE)
		list_add(phrases, "the idle scheduling policy");
	for (int i = 0; i < RLIM_NLIMITS; i++)
		if (limit_names[i] && wanted->limits[i].rlim_cur > ceiling->limits[i].rlim_max)
			list_printf(phrases, "a lower %s limit (%ju)", limit_names[i],
				    (uintmax_t)ceiling->limits[i].rlim_max);
}

void resources_raise(void)
{
	static const int raised[] = { RLIMIT_CPU, RLIMIT_AS, RLIMIT_DATA, RLIMIT_NPROC,
				      RLIMIT_FSIZE };

	setrlimit(RLIMIT_FSIZE, &unlimited);
	for (size_t i = 0; i < COUNT_OF(raised); i++) {
		struct rlimit limit;

		if (getrlimit(raised[i], &limit) == 0)
			setrlimit(raised[i], &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	}
}

rlim_t resources_limit(int resource)
{
	struct rlimit limit = unlimited;

	getrlimit(resource, &limit);
	return limit.rlim_cur;
}
