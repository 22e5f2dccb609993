/*
 * What errand knows about an agent CLI as a parent: a program that starts jobs and is told their
 * results. NAME.c fills one of these for each CLI. How to run that CLI as a job is in NAME.yaml.
 */
#ifndef AGENT_CLI_AGENT_CLI_H
#define AGENT_CLI_AGENT_CLI_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/list.h"
#include "base/memory.h"

/* Placeholders in a struct cli_server: for errand's path, and for the whole entry. */
#define CLI_PROGRAM "@PROGRAM@"
#define CLI_ENTRY "@ENTRY@"

/* The two members that most CLIs expect in the JSON entry of an MCP server. */
#define CLI_COMMAND "\"command\":" CLI_PROGRAM ",\"args\":[\"mcp\"]"

#define CLI_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The directory of the person's settings: $variable/below_variable, or else $HOME/below_home. */
struct cli_home {
	const char *variable, *below_variable, *below_home;
	bool comments; /* the CLI allows comments in its JSON files */
};

/* How `errand mcp` is entered in those settings. */
struct cli_server {
	const char *file;
	const char *other_file; /* used instead, if it exists and `file` does not */
	bool at_home;		/* the file is in $HOME, unless the variable is set */
	const char *key;	/* the object that lists servers; NULL if the file is TOML */
	const char *entry;	/* JSON text, or the keys of a TOML table */
	const char *const *add, *const *remove; /* the CLI's own commands; NULL to edit the file */
};

/* What a hook's event means to errand. */
enum hook_kind {
	HOOK_OTHER, /* only a sign of life */
	HOOK_START,
	HOOK_WORK,	/* a prompt or a tool's result is about to go to the model */
	HOOK_TOOL,	/* a tool that may start a job is about to run */
	HOOK_STOP,	/* the turn is about to end, and can be made to go on */
	HOOK_IDLE,	/* the CLI waits for its user */
	HOOK_INTERRUPT, /* the user has ended the turn */
	HOOK_COMPACT,	/* compaction is about to begin, and no HOOK_START will follow it */
	HOOK_END
};

struct hook_event {
	const char *name;
	enum hook_kind kind;
	const char *matcher; /* a pattern for the names of the tools that it is for; NULL for all */
	bool starts_waker;   /* a second hook, `errand hook --wake`, runs in the background */
};

struct cli_hooks {
	const char *file; /* in the settings' directory; NULL if the CLI has no hooks */
	const struct hook_event *events; /* ends with a NULL name */
	const char *subagent_tool;	 /* starts subagents, if events do not say whose they are */
	const char *permission;		 /* a rule for permissions.allow in that file, or NULL */
	bool wakes;			 /* a hook that runs in the background can start a turn */

	/* Each of the functions below may be NULL. */

	/* Whether the event shows that the CLI can only read or plan. */
	bool (*is_read_only)(json_object *event);

	/* Whether the CLI will exit at the end of this turn, without waiting for any job. */
	bool (*is_headless)(pid_t pid);

	/* Whether the CLI runs on a terminal, where a waker can be started at any event. */
	bool (*is_interactive)(pid_t pid);

	/*
	 * Whether the CLI on a terminal is in a turn. Sets *directory to one in which a file
	 * changes whenever a turn begins or ends.
	 */
	bool (*is_in_turn)(pid_t pid, const char **directory, struct arena *arena);

	/* Whether context that is added at HOOK_STOP makes the turn go on, as blocking does. */
	bool (*takes_context_at_stop)(pid_t pid);

	/* Starts a turn of an idle conversation with this prompt. */
	int (*send_prompt)(pid_t pid, const char *session, const char *prompt);
};

enum folder_base {
	FOLDER_PROJECT = 1, /* each directory from the current one up to the top of the checkout */
	FOLDER_HOME = 2,    /* $HOME */
	FOLDER_CONFIG = 4,  /* $XDG_CONFIG_HOME */
	FOLDER_SETTINGS = 8 /* the CLI's own struct cli_home */
};

/* A folder of agent definitions. */
struct cli_folder {
	const char *path;
	unsigned bases;	    /* the enum folder_base values that `path` is looked for under */
	const char *suffix; /* of its files; NULL for ".md" */
	bool preferred;	    /* its names hide those of every folder without this, however near */
};

/* What gets through to the model whole. Each is a little below the CLI's default limit. */
struct cli_limits {
	size_t hook_bytes;     /* of a hook's reply, or a plugin's message */
	size_t tool_bytes;     /* of an MCP tool's reply */
	msec tool_time;	       /* how long an MCP call may block, without progress notifications */
	msec progress_time;    /* how long with them; 0 if they do not extend the time */
	size_t tool_lines;     /* of an MCP tool's reply; 0 if lines are not counted */
	bool hides_structured; /* the model gets a reply's text, and never its structuredContent */
};

struct agent_cli {
	const char *name;	 /* of its program, its driver, and the prefix of its owners */
	const char *client_name; /* how clientInfo.name begins when it connects to an MCP server */

	/* Holds the conversation's id in the CLI's commands; NULL if no variable does. */
	const char *session_variable;

	/* Asks the running CLI for that id, where the variable may be out of date. May be NULL. */
	const char *(*read_session)(pid_t pid, const struct list *environment, struct arena *arena);

	/* One process holds many conversations at once, so the process cannot stand for any. */
	bool many_sessions;

	struct cli_home home;
	struct cli_server server;
	struct cli_hooks hooks;
	const char *plugin_file; /* below the settings' directory; NULL if the CLI gets no plugin */
	const char *advice;	 /* what `setup` leaves for the person to do, or NULL */

	/* Ends with a NULL path. A definition in an earlier folder hides one in a later folder. */
	const struct cli_folder *folders;

	struct cli_limits limits;
};

extern const struct agent_cli claude_cli, codex_cli, gemini_cli, omp_cli, opencode_cli, pi_cli;

/* All of them, and then NULL. */
extern const struct agent_cli *const agent_clis[];

/* These return NULL if no CLI has that name, or introduces itself so to an MCP server. */
const struct agent_cli *agent_cli_find(const char *name);
const struct agent_cli *agent_cli_of_client(const char *client_name);

enum hook_kind agent_cli_hook_kind(const struct agent_cli *cli, const char *event);

#endif
