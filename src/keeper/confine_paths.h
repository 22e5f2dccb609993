/* The paths that a confined job needs, and those that it is kept from. */
#ifndef KEEPER_CONFINE_PATHS_H
#define KEEPER_CONFINE_PATHS_H

#include "os/sandbox.h"

/*
 * Adds the path that `name` stands for. It may start with ~ or with a $VARIABLE of `environment`,
 * and is left out if that is unset, unless " or OTHER" follows. A relative path is in `directory`.
 * A * matches as in a shell.
 */
void confine_paths_add(struct list *paths, const char *name, const char *directory,
		       const struct list *environment);

/* Adds what every build needs: the home directory, and the caches of package managers. */
void confine_paths_add_tools(struct sandbox *sandbox, const struct list *environment);

/* Lets git read the checkout that holds `directory`, and protects its repository. */
void confine_paths_add_checkout(struct sandbox *sandbox, const char *directory);

/* The top of the checkout that holds `directory`, allocated; NULL if none does. */
char *confine_paths_find_checkout(const char *directory);

/* The main checkout of the worktree at `top`, or else `top`; allocated. */
char *confine_paths_find_main_checkout(const char *top);

#endif
