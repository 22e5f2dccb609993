/* errand's entries among the hooks in a CLI's settings. */
#ifndef PARENT_HOOKCONFIG_H
#define PARENT_HOOKCONFIG_H

#include "parent/jsonedit.h"
#include "parent/recipe.h"

/* Leaves the hooks of errand at `program` in it, and none of another errand; with NULL, none at
 * all. */
int hookconfig_apply(struct jsonedit *document, const struct recipe *recipe, const char *program);

#endif
