#include "agent/schema/references.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/error.h"

/* A reference is a URI fragment, so it is percent-encoded. */
static char *decode_fragment(const char *text)
{
	struct buffer out = { 0 };

	for (; *text; text++) {
		char byte = *text;

		if (byte == '%' && isxdigit((unsigned char)text[1]) &&
		    isxdigit((unsigned char)text[2])) {
			byte = (char)strtol((char[]){ text[1], text[2], '\0' }, NULL, 16);
			text += 2;
		}
		buffer_add_char(&out, byte);
	}
	return buffer_take(&out);
}

static int blame(const struct constraint *constraint, const char *what)
{
	return error_set("at %s: the $ref '%s' %s",
			 *constraint->place ? constraint->place : "the top", constraint->reference,
			 what);
}

static int resolve(json_object *schema, struct constraint *constraint)
{
	char *pointer = decode_fragment(constraint->reference + 1);
	json_object *target = NULL;

	if (json_pointer_get(schema, pointer, &target) == 0)
		constraint->target = constraint_of(target);
	free(pointer);
	return constraint->target ? 0 : blame(constraint, "leads to no schema; define it in $defs");
}

/*
 * Follows the keywords that apply a further schema to the same value, since a cycle of them would
 * never end. `via` is the last constraint with a $ref on the way here.
 */
static int refuse_cycles(struct constraint *constraint, const struct constraint *via)
{
	if (!constraint || constraint->visit == CONSTRAINT_VISITED)
		return 0;
	if (constraint->visit == CONSTRAINT_VISITING && via)
		return blame(via, "leads back to itself; recur only through properties or items");
	constraint->visit = CONSTRAINT_VISITING;

	struct constraint *singles[] = { constraint->negated, constraint->condition,
					 constraint->then, constraint->otherwise };
	struct constraints lists[] = { constraint->all_of,
				       constraint->any_of,
				       constraint->one_of,
				       { singles, COUNT_OF(singles) } };
	int status = refuse_cycles(constraint->target, constraint);

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (size_t j = 0; j < lists[i].count && status == 0; j++)
			status = refuse_cycles(lists[i].items[j], via);
	for (size_t i = 0; i < constraint->dependency_count && status == 0; i++)
		status = refuse_cycles(constraint_of(constraint->dependencies[i].need), via);
	constraint->visit = CONSTRAINT_VISITED;
	return status;
}

int references_resolve(json_object *schema, const struct constraints *constraints)
{
	for (size_t i = 0; i < constraints->count; i++)
		if (constraints->items[i]->reference && resolve(schema, constraints->items[i]) < 0)
			return -1;
	for (size_t i = 0; i < constraints->count; i++)
		if (refuse_cycles(constraints->items[i], NULL) < 0)
			return -1;
	return 0;
}
