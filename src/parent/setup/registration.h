/* Putting errand's MCP server and hooks in an agent CLI's user settings, and taking them out. */
#ifndef PARENT_SETUP_REGISTRATION_H
#define PARENT_SETUP_REGISTRATION_H

#include "base/list.h"
#include "base/memory.h"
#include "parent/setup/cli_setup.h"

struct registration {
	const struct cli_setup *setup;
	const char *program;		       /* errand's own path */
	const char *servers_file, *hooks_file; /* they may be one; the second may be NULL */
	const char *entry;
	struct list changed; /* the files that were */
	struct arena arena;
};

/* Even on failure it can be freed. */
int registration_open(struct registration *registration, const char *cli);
void registration_free(struct registration *registration);

/* Adds file, text, file, text...: what belongs in each. */
void registration_describe(const struct registration *registration, struct list *pieces);

/* It changes nothing unless every file can be edited safely. */
int registration_apply(struct registration *registration, bool remove);

#endif
