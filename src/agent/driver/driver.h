/*
 * A driver says how to start one agent CLI and how to read its events: errand-driver(5).
 * What is particular to a CLI belongs in its YAML, not in this module.
 */
#ifndef AGENT_DRIVER_DRIVER_H
#define AGENT_DRIVER_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/protocol/settings.h"
#include "base/buffer.h"
#include "base/json.h"
#include "base/list.h"
#include "config/access.h"

struct driver;
struct yaml;

/* Adds the names of the built-in drivers and of the user's, sorted, each once. */
void driver_names(struct list *names);

/* The user's file of that name if there is one, else the built-in driver. */
struct driver *driver_load(const char *name);

/* Loads `text`, which driver_override() gave earlier, or the built-in driver if `text` is NULL. */
struct driver *driver_restore(const char *name, const char *text);

/* The driver's YAML if it came from a file of the user's; NULL if it is built in. */
const char *driver_override(const struct driver *driver);

/* Adds the `logins` and the `protect` paths of every driver, as they are written there. */
void driver_list_guarded(struct list *logins, struct list *protected);

void driver_free(struct driver *driver);

struct driver_traits {
	const char *name;
	const char *path;	  /* of the user's file; NULL if built in */
	const char *program;	  /* looked up on PATH */
	const char *version;	  /* the release that it was tested with, or NULL */
	const char *oldest;	  /* the oldest release that it works with, or NULL */
	struct list version_argv; /* prints the installed release */
	bool live;		  /* its stdin stays open, and takes messages during a turn */
	bool silent;		  /* it prints nothing while the model thinks */
	bool abrupt;		  /* it must be stopped with KILL, or its session suffers */
	bool has_sandbox;	  /* it confines its commands by itself */
	bool reports_cost, reports_tokens, reports_tools;
	const struct yaml *find; /* the first member of its `find`, or NULL */
	struct protocol_settings protocol;
};

const struct driver_traits *driver_traits(const struct driver *driver);

/* The lowest level that has the tool which the CLI calls `name`, or ACCESS_UNSET if none does. */
enum access driver_tool_access(const struct driver *driver, const char *name);

/* Makes the driver one for a job with --ask: from now on it speaks the protocol of its `ask`. */
void driver_enable_ask(struct driver *driver);

/* One attempt, as the job asks for it. Absent text is NULL. */
struct driver_request {
	enum access access;
	const struct list_view *tools; /* the only ones allowed; NULL for all that `access` gives */
	const struct list_view *denied_tools; /* may be NULL. Both name tools as definitions do. */
	const char *model;
	const char *session; /* to resume */
	const char *system;  /* text to add to the system prompt */
	const char *schema;  /* JSON text */
	int64_t max_cost;    /* what is left of the budget; 0 for no limit */
	const char *directory;
	const char *scratch; /* an absolute directory, the job's own, for `files` */
	const char *effort, *title;
	struct list_view extra_args, add_dirs, environment;
	bool network;
	bool ask;	   /* the agent's questions go to the job's owner */
	bool remote;	   /* its launcher may lose the environment and the files in `scratch` */
	const char *shell; /* a stand-in for bash that confines its commands */

	/* The variables of these names in errand-driver(5). Either may be NULL. */
	json_object *paths, *found;
};

/* Whether the job would have a shell if the request gave it a confined one. */
bool driver_needs_shell(const struct driver *driver, const struct driver_request *request);

struct driver_command {
	struct list argv;
	struct list environment; /* NAME=VALUE, to set over the job's */
	struct list files;	 /* name, content, name, content...: to write in `scratch` first */
	struct list links;	 /* name, target, name, target...: to make there too */
	struct list granted; /* common names of tools, and the commands and MCP tools passed on */

	bool passed_model, passed_effort; /* if not, a two-way protocol sets them */

	/* What the CLI has no flag for, to go before the text of this attempt's first message. */
	struct buffer preamble;
};

/* Does no I/O. Fails, with the remedy, if the CLI cannot enforce what is asked. */
int driver_command(const struct driver *driver, const struct driver_request *request,
		   struct driver_command *command);
void driver_command_free(struct driver_command *command);

/* A session to open for a person. Absent text is NULL. */
struct driver_session {
	const char *id, *model, *directory;
	enum access access;
	json_object *found;	 /* as in struct driver_request */
	const char *system_file; /* the path of a file with text to add to the system prompt */
};

/* Sets the argv and environment that open it on a terminal. Fails if the driver has no `attach`. */
int driver_attach(const struct driver *driver, const struct driver_session *session,
		  struct driver_command *command);

/*
 * Appends what to write on the CLI's stdin to give it a message. Only a live driver is given one
 * that is not the attempt's `first`. Each call is answered by one STREAM_TAKEN.
 */
void driver_encode(const struct driver *driver, const char *text, size_t length, bool first,
		   struct buffer *out);

#endif
