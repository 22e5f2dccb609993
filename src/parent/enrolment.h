/* Putting errand's MCP server and hooks in an agent CLI's user settings, and taking them out. */
#ifndef PARENT_ENROLMENT_H
#define PARENT_ENROLMENT_H

#include "base/list.h"
#include "base/memory.h"
#include "parent/recipe.h"

struct enrolment {
	const struct recipe *recipe;
	const char *program;		       /* errand's own path */
	const char *servers_file, *hooks_file; /* they may be one; the second may be NULL */
	const char *entry;
	struct list changed; /* the files that have been */
	struct arena arena;
};

/* Even on failure it can be freed. */
int enrolment_open(struct enrolment *enrolment, const char *cli);
void enrolment_free(struct enrolment *enrolment);

/* Adds file, text, file, text...: what belongs in each. */
void enrolment_describe(const struct enrolment *enrolment, struct list *pieces);

/* Fails unless every file can be edited safely. It changes nothing. */
int enrolment_check(const struct enrolment *enrolment, bool remove);
int enrolment_apply(struct enrolment *enrolment, bool remove);

#endif
