/* Whether the CLI on a job's PATH is older than its driver's `oldest`. */
#ifndef AGENT_DRIVER_RELEASE_H
#define AGENT_DRIVER_RELEASE_H

#include "agent/driver/driver.h"

/*
 * Runs the CLI to ask for its release, which takes some CLIs seconds. Returns the cause and the
 * remedy, allocated; or NULL if it is new enough or did not say. A version manager may
 * choose the release by `directory`.
 */
char *release_check(const struct driver_traits *traits, const struct list *environment,
		    const char *directory);

/*
 * Whether the npm package that holds the CLI, if any, has too low a number. This starts no process,
 * but is only a reason to call release_check(): the package may be a wrapper.
 */
bool release_package_is_old(const struct driver_traits *traits, const struct list *environment);

#endif
