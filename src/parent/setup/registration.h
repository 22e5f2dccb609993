/* Putting errand's MCP server, hooks and plugin in an agent CLI's settings, and taking them out. */
#ifndef PARENT_SETUP_REGISTRATION_H
#define PARENT_SETUP_REGISTRATION_H

#include "agent/cli/agent_cli.h"
#include "base/buffer.h"
#include "base/list.h"
#include "base/memory.h"

struct registration {
	const struct agent_cli *cli;
	const char *program;		       /* errand's own path */
	const char *servers_file, *hooks_file; /* may be equal; hooks_file may be NULL */
	const char *plugin_file;	       /* or NULL */
	const char *entry;
	struct buffer plugin;
	struct list changed; /* the files that registration_apply() changed */
	struct arena arena;
};

/* Even on failure, the registration can be freed. */
int registration_open(struct registration *registration, const char *name);
void registration_free(struct registration *registration);

/* For each file that setup would change, adds its path and then the text that belongs in it. */
void registration_describe(const struct registration *registration, struct list *pieces);

/* Installs or removes errand. Changes nothing unless every file can be edited safely. */
int registration_apply(struct registration *registration, bool remove);

enum setup_state {
	SETUP_ABSENT,
	SETUP_CURRENT,
	SETUP_OUTDATED /* errand is set up, but registration_apply() would change *file */
};

/* Changes nothing. Returns an enum setup_state, or -1. */
int registration_check(struct registration *registration, const char **file);

#endif
