/* errand's entries among the hooks in a CLI's settings. */
#ifndef PARENT_HOOKCONFIG_H
#define PARENT_HOOKCONFIG_H

#include "parent/jsonedit.h"
#include "parent/recipe.h"

/* Leaves in it the hooks of the errand at `program` and of no other; or, with `remove`, of none. */
int hookconfig_apply(struct jsonedit *document, const struct recipe *recipe, const char *program,
		     bool remove);

#endif
