/* What the files that check a value share: constraint.c, arrays.c and objects.c. */
#ifndef AGENT_SCHEMA_CHECKER_H
#define AGENT_SCHEMA_CHECKER_H

#include "agent/schema/constraint.h"

/* One step of the path to the value being checked. The path is printed only for a fault. */
struct step {
	const struct step *outer;
	const char *key; /* NULL in an array */
	size_t index;
	bool name; /* the key itself is being checked, not its value */
};

struct checker {
	int64_t budget;
	int nesting;
	int trying; /* the calls of checker_try() in progress */
	const struct step *place;
	struct buffer report;
	void *results; /* a tsearch() tree: with it, nested alternatives take polynomial time */

	/* Property names as JSON strings, kept alive because `results` has their addresses. */
	json_object *names;
};

/* Each of these returns whether the value keeps the constraint. */
bool checker_check(struct checker *checker, const struct constraint *constraint,
		   json_object *value);

/* For a value that lies one step inside the present one. */
bool checker_descend(struct checker *checker, const struct constraint *constraint,
		     json_object *value, struct step step);

/* Reports no fault. */
bool checker_try(struct checker *checker, const struct constraint *constraint, json_object *value);

bool arrays_check(struct checker *checker, const struct constraint *constraint, json_object *value);
bool objects_check(struct checker *checker, const struct constraint *constraint,
		   json_object *value);

/* A search that runs out of memory or budget finds nothing, and spends the whole budget. */
bool checker_search(struct checker *checker, const struct pattern *pattern, const char *text,
		    size_t length);

/* Whether a further fault would be reported. If not, a check may stop at its first fault. */
bool checker_is_reporting(const struct checker *checker);

/* Reports a fault and returns false. `quoted` is JSON to show after the words, or NULL. */
bool checker_fault(struct checker *checker, json_object *quoted, const char *format, ...)
	PRINTF_LIKE(3, 4);

#endif
