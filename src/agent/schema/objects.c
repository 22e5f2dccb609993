/* Checks the members of an object. */
#include <string.h>

#include "agent/schema/checker.h"

enum {
	NAME_COST = 20 /* charged for each name that is kept, so that the budget bounds memory */
};

static bool check_required(struct checker *checker, json_object *names, json_object *object)
{
	bool valid = true;

	for (size_t i = 0; i < json_object_array_length(names); i++, checker->budget--) {
		json_object *name = json_object_array_get_idx(names, i);

		if (!json_object_object_get_ex(object, json_object_get_string(name), NULL))
			valid = checker_fault(checker, name, "lacks the required property ");
	}
	return valid;
}

static bool check_dependency(struct checker *checker, const struct dependency *dependency,
			     json_object *object)
{
	checker->budget--;
	if (!json_object_object_get_ex(object, dependency->key, NULL))
		return true;
	if (json_object_is_type(dependency->need, json_type_array))
		return check_required(checker, dependency->need, object);
	return checker_check(checker, constraint_of(dependency->need), object);
}

static bool check_name(struct checker *checker, const struct constraint *names, const char *key)
{
	json_object *name = json_new_text(key);

	json_append(checker->names, name);
	checker->budget -= NAME_COST;
	return checker_descend(checker, names, name, (struct step){ .key = key, .name = true });
}

static bool check_member(struct checker *checker, const struct constraint *constraint,
			 const char *key, json_object *value)
{
	const struct constraint *named = constraint_of(json_get(constraint->properties, key));
	struct step step = { .key = key };
	bool valid = !constraint->names || check_name(checker, constraint->names, key);
	bool additional = !named;

	checker->budget -= 1 + (int64_t)strlen(key) / 8;
	if (named)
		valid &= checker_descend(checker, named, value, step);
	for (size_t i = 0; i < constraint->pattern_property_count; i++) {
		const struct pattern_property *property = &constraint->pattern_properties[i];

		if (checker_search(checker, property->pattern, key, strlen(key))) {
			additional = false;
			valid &= checker_descend(checker, property->constraint, value, step);
		}
	}
	if (additional && constraint->additional)
		valid &= checker_descend(checker, constraint->additional, value, step);
	return valid;
}

bool objects_check(struct checker *checker, const struct constraint *constraint, json_object *value)
{
	struct json_object_iter member;

	if (!json_object_is_type(value, json_type_object))
		return true;

	bool valid = !constraint->required || check_required(checker, constraint->required, value);

	for (size_t i = 0; i < constraint->dependency_count; i++)
		valid &= check_dependency(checker, &constraint->dependencies[i], value);
	if (!constraint->properties && !constraint->pattern_property_count &&
	    !constraint->additional && !constraint->names)
		return valid;
	json_object_object_foreachC(value, member)
	{
		if (checker->budget < 0 || (!valid && !checker_is_reporting(checker)))
			return false;
		valid &= check_member(checker, constraint, member.key, member.val);
	}
	return valid;
}
