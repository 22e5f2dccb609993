/* Agents that people define for the CLIs, read as they really write them: errand-agent(5). */
#ifndef AGENT_DEFINITION_DEFINITION_H
#define AGENT_DEFINITION_DEFINITION_H

#include <stdbool.h>
#include <stddef.h>

#include "base/list.h"
#include "config/access.h"

enum {
	DEFINITION_SIZE_LIMIT = 256 * 1024,
	DEFINITION_NAME_LIMIT = 128,
	DEFINITION_LIST_LIMIT = 1000,  /* tools, models or servers under one key */
	DEFINITION_DEPTH_LIMIT = 8,    /* subfolders, one inside the other */
	DEFINITION_ENTRY_LIMIT = 5000, /* files of any kind under one folder of agents */
};

/* Absent text is NULL. */
struct definition {
	char *name, *description, *path;
	char *alias;	/* a second name; it counts only if no other definition answers to it */
	bool preferred; /* it lies in a folder of errand's, claude's or opencode's */
	char *prompt;
	char *driver;	       /* named by the file itself */
	char *folder_driver;   /* the CLI in whose folder it lies, if any */
	struct list models;    /* in the order to try them; without "inherit" */
	const char *model;     /* the first of `models` */
	struct list fallbacks; /* used only while the file is read */
	char *effort;
	enum access access; /* the most that it wants; it can only lower what the job was given */
	bool worktree;

	/* Tool names without any "(pattern)"; in lower case, but for those of MCP servers. */
	bool narrowed; /* it may use only `tools` and `partial_tools` */
	struct list tools, denied_tools;
	struct list partial_tools;  /* allowed for a pattern only, such as Bash(make test:*) */
	struct list tool_spellings; /* `tools` as the file has them, for messages */

	struct list servers;	 /* the person's MCP servers that it asks for by name */
	struct list own_servers; /* the MCP servers that it says how to start or reach */
	struct list unused_keys; /* those that ask for something that errand does not do */

	char *error; /* why the file cannot be used; then only the names and `path` are set */
};

/*
 * Reads one file: TOML if its name says so, else Markdown. It always fills `definition`; after a
 * failure, with an `error` that names the path.
 */
void definition_read(struct definition *definition, const char *path);

/* Makes the present error message the definition's, and drops all but its names and path. */
void definition_fail(struct definition *definition);
void definition_free(struct definition *definition);

struct definitions {
	struct definition *items;
	size_t count;
};

/*
 * Reads every definition that a job in `directory` could use, sorted by name. Of several with one
 * name, the first that is found hides the rest. A bad file is an item with an `error`, and hides
 * nothing but its own name.
 */
void definitions_load(struct definitions *definitions, const char *directory);

/* By name, or else by alias. */
const struct definition *definitions_find(const struct definitions *definitions, const char *name);
void definitions_free(struct definitions *definitions);

#endif
