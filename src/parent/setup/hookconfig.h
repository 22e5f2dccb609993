/* errand's entries among the hooks in a CLI's settings. */
#ifndef PARENT_SETUP_HOOKCONFIG_H
#define PARENT_SETUP_HOOKCONFIG_H

#include "parent/setup/cli_setup.h"
#include "parent/setup/jsonedit.h"

/* Leaves in it the hooks of the errand at `program` and of no other; or, with `remove`, of none. */
int hookconfig_apply(struct jsonedit *document, const struct cli_setup *setup, const char *program,
		     bool remove);

#endif
