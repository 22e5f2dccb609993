/* errand's entries among the hooks in a CLI's settings. */
#ifndef PARENT_WIRING_H
#define PARENT_WIRING_H

#include "parent/document.h"
#include "parent/recipe.h"

/* Leaves the hooks of errand at `program` in it, and none of another errand; with NULL, none at
 * all. */
int wiring_apply(struct document *document, const struct recipe *recipe, const char *program);

#endif
