/*
 * Running one command under bubblewrap: errand-access(7). The command sees every file read-only,
 * but for the paths below, and has its own processes, devices, /run and network.
 */
#ifndef OS_SANDBOX_H
#define OS_SANDBOX_H

#include <stdbool.h>

#include "base/list.h"

/* Set in the environment of a sandboxed command. */
#define SANDBOX_VARIABLE "ERRAND_CONFINED"

/* The rule for a longer path wins. For one path, the rule that comes later here wins. */
enum sandbox_rule {
	SANDBOX_CACHE,	 /* seems writable, and the writes are dropped when the command ends */
	SANDBOX_READ,	 /* can be read, even under /tmp or in a hidden directory */
	SANDBOX_WRITE,	 /* can be written */
	SANDBOX_PROTECT, /* can be neither written nor created */
	SANDBOX_HIDE,	 /* cannot be read */
	SANDBOX_RULE_COUNT
};

struct sandbox {
	char *bubblewrap; /* the program's path */
	char *tmp;	  /* the directory to show as /tmp; NULL for an empty one in memory */
	bool network;
	struct list paths[SANDBOX_RULE_COUNT]; /* absolute */
};

/*
 * Runs the command with the caller's descriptors and directory, and returns its status as a shell
 * would give it, or -1. Every process that the command started ends with it, or with the caller.
 */
int sandbox_run(const struct sandbox *sandbox, char *const *argv);

/*
 * Tries the program on this machine. Fails, with the remedy, if it cannot make a sandbox.
 * Otherwise removes the caches that it cannot mount, which then stay read-only.
 */
int sandbox_probe(struct sandbox *sandbox);

void sandbox_free(struct sandbox *sandbox);

#endif
