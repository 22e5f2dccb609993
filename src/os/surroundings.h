/*
 * What a process inherits and cannot hand to one that is not its descendant: namespaces, groups
 * and restrictions. A job has those of the runner, whoever submitted it.
 */
#ifndef OS_SURROUNDINGS_H
#define OS_SURROUNDINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

/* Each number only tells one from another, until the next boot. It is 0 if it is unknown. */
struct surroundings {
	int64_t mounts, network, processes, users;
	int64_t groups;
	bool no_new_privs, seccomp;
};

void surroundings_read(struct surroundings *surroundings);

/* The `mounts` member alone. */
int64_t surroundings_mounts(void);

/* Whether both numbers are known, and differ. */
bool surroundings_differ(int64_t a, int64_t b);

/* Adds a phrase, such as "another network", for each thing that `other` has in place of `own`. */
void surroundings_compare(const struct surroundings *own, const struct surroundings *other,
			  struct list *phrases);

#endif
