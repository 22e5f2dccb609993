/* The settings file, errand-config(5): one typed table, from which defaults and parsing follow. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/list.h"
#include "config/access.h"

enum {
	SETTINGS_SIZE_LIMIT = 256 * 1024
};

/* How long without progress before each tier of the watchdog acts; 0 is never. */
struct stall {
	msec warn, retry, fail;
};

struct backoff {
	msec first, longest;
};

/* From [pool NAME], and named NAME; or from a section such as [model P/M], and named model:P/M. */
struct named_limit {
	char *name;
	int64_t slots;
};

/* From [launcher NAME]: its command split into words, as a shell would but with no expansion. */
struct launcher_setting {
	char *name;
	struct list command;
};

struct settings {
	char *path; /* absolute; NULL without a home. The file need not exist. */

	struct {
		bool sync; /* yes */
		msec keep; /* 7d */
	} spool;
	struct {
		int64_t global;	  /* 16; here and below, 0 is no limit */
		int64_t pool;	  /* 0: for each pool that has none of its own */
		int64_t provider; /* 0 */
		int64_t model;	  /* 5 */
		int64_t depth;	  /* 3 */
		int64_t output;	  /* 1G */
		msec queue;	  /* 0 */
	} limits;
	struct {
		msec timeout;		/* 30s */
		msec give_up;		/* 1h */
		struct backoff backoff; /* backoff = 500ms, max_backoff = 30s */
	} delivery;
	struct {
		char *driver;	     /* NULL */
		enum access access;  /* edit */
		int64_t retries;     /* 2 */
		msec wait_for_reset; /* 0 */
		msec ask_timeout;    /* 1h */
	} agent;
	struct {
		struct stall agent;	/* 3m,8m,15m */
		struct stall quiet;	/* 10m,20m,30m */
		struct stall command;	/* off */
		struct stall session;	/* 10m,20m,30m */
		int64_t loop;		/* 20 */
		msec grace;		/* 5s, from TERM to KILL */
		struct backoff backoff; /* between attempts: backoff = 1s, max_backoff = 1m */
	} watchdog;
	struct {
		enum access access; /* edit */
	} mcp;
	struct {
		struct list hide; /* paths; a leading ~/ is the job's home */
	} sandbox;

	struct {
		char *setup; /* a shell command, or NULL */
	} worktree;

	struct {
		bool keep_jobs; /* no */
	} owner;

	struct named_limit *named_limits;
	size_t named_limit_count;
	struct launcher_setting *launchers;
	size_t launcher_count;
};

/*
 * Reads $ERRAND_CONFIG, else $XDG_CONFIG_HOME/errand/config; a missing file gives the defaults. On
 * failure the message has the file, line and remedy, and `settings` holds the defaults and the
 * path.
 */
int settings_load(struct settings *settings);
void settings_free(struct settings *settings);

/*
 * Adds "[SECTION] KEY = VALUE" for every setting, in a form that reads back as the same value.
 * The tests hold the manual and the parser against it.
 */
void settings_list(const struct settings *settings, struct list *lines);

/* WARN,RETRY,FAIL in rising order; or FAIL alone, which warns at half of it; or "off". */
int settings_parse_stall(const char *text, struct stall *stall);

#endif
