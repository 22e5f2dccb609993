/* Agents that people define in Markdown files with front matter, read as they really write them. */
#ifndef AGENT_DEFINITION_DEFINITION_H
#define AGENT_DEFINITION_DEFINITION_H

#include <stdbool.h>
#include <stddef.h>

#include "base/list.h"
#include "config/access.h"

enum {
	DEFINITION_SIZE_LIMIT = 256 * 1024,
	DEFINITION_NAME_LIMIT = 128,
	DEFINITION_DEPTH_LIMIT = 8,    /* subfolders, one inside the other */
	DEFINITION_ENTRY_LIMIT = 5000, /* files of any kind under one folder of agents */
};

/* Absent text is NULL. */
struct definition {
	char *name, *description, *path;
	char *prompt;
	char *model;	     /* NULL also for "inherit" */
	char *driver;	     /* named by the file itself */
	char *folder_driver; /* the CLI in whose folder it lies, if any */
	enum access access;  /* the most that it wants; it can only lower what the job was given */

	/* Tool names in lower case, without any "(pattern)". */
	bool narrowed; /* it may use only `tools` */
	struct list tools, denied_tools;

	char *error; /* why the file cannot be used; then only `name` and `path` are set */
};

/* Reads one file. It always fills `definition`, with an `error` that names the path if it must. */
void definition_read(struct definition *definition, const char *path);

/* Makes the present error message the definition's, and drops all but its name and path. */
void definition_fail(struct definition *definition);
void definition_free(struct definition *definition);

struct definitions {
	struct definition *items;
	size_t count;
};

/*
 * Reads every definition that a job in `directory` could use, sorted by name. The project's hide
 * those at home that have the same name. A bad file is an item with an `error`, and hides nothing
 * but its own name.
 */
void definitions_load(struct definitions *definitions, const char *directory);
const struct definition *definitions_find(const struct definitions *definitions, const char *name);
void definitions_free(struct definitions *definitions);

#endif
