/* errand's entries among the hooks in a CLI's settings. */
#ifndef PARENT_SETUP_HOOKCONFIG_H
#define PARENT_SETUP_HOOKCONFIG_H

#include "agent/cli/agent_cli.h"
#include "parent/setup/jsonedit.h"

/* Adds the hooks of the errand at `program`, and removes any other errand's. `remove` adds none. */
int hookconfig_apply(struct jsonedit *document, const struct agent_cli *cli, const char *program,
		     bool remove);

#endif
