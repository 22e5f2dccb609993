#include "agent/schema/constraint.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "agent/schema/checker.h"
#include "agent/schema/decimal.h"
#include "base/json_strict.h"
#include "base/memory.h"
#include "base/text.h"

enum {
	REPORT_LIMIT = 1500,
	QUOTE_LIMIT = 200,
	NESTING_LIMIT = 2000,
	RESULT_COST = 20 /* so that the budget bounds memory too */
};

const char *const constraint_type_names[CONSTRAINT_TYPE_COUNT] = {
	[CONSTRAINT_NULL] = "null",	  [CONSTRAINT_BOOLEAN] = "boolean",
	[CONSTRAINT_INTEGER] = "integer", [CONSTRAINT_NUMBER] = "number",
	[CONSTRAINT_STRING] = "string",	  [CONSTRAINT_ARRAY] = "array",
	[CONSTRAINT_OBJECT] = "object",
};

struct result {
	const struct constraint *constraint;
	const json_object *value;
	bool valid;
};

void constraint_add_step(struct buffer *place, const char *key)
{
	buffer_add_char(place, '/');
	for (; *key; key++)
		if (*key == '~' || *key == '/')
			buffer_add_text(place, *key == '~' ? "~0" : "~1");
		else
			buffer_add_char(place, *key);
}

static void add_place(struct buffer *out, const struct step *step)
{
	if (step->outer)
		add_place(out, step->outer);
	if (step->key)
		constraint_add_step(out, step->key);
	else
		buffer_printf(out, "/%zu", step->index);
}

bool checker_is_reporting(const struct checker *checker)
{
	return !checker->trying && checker->report.length < REPORT_LIMIT && checker->budget >= 0;
}

bool checker_fault(struct checker *checker, json_object *quoted, const char *format, ...)
{
	struct buffer *out = &checker->report;
	va_list arguments;

	if (!checker_is_reporting(checker))
		return false;
	if (out->length && out->data[out->length - 1] != '(')
		buffer_add_text(out, "; ");
	if (checker->place && checker->place->name)
		buffer_add_text(out, "the name of ");
	if (checker->place)
		add_place(out, checker->place);
	buffer_add_text(out, checker->place ? " " : "the value ");
	va_start(arguments, format);
	buffer_vprintf(out, format, arguments);
	va_end(arguments);
	if (quoted) {
		size_t limit = out->length + QUOTE_LIMIT;

		json_print(out, quoted);
		if (out->length > limit) {
			buffer_truncate(out, text_cut(out->data, out->length, limit));
			buffer_add_text(out, "...");
		}
	}
	return false;
}

static enum constraint_type type_of(json_object *value)
{
	switch (json_object_get_type(value)) {
	case json_type_null:
		return CONSTRAINT_NULL;
	case json_type_boolean:
		return CONSTRAINT_BOOLEAN;
	case json_type_string:
		return CONSTRAINT_STRING;
	case json_type_array:
		return CONSTRAINT_ARRAY;
	case json_type_object:
		return CONSTRAINT_OBJECT;
	default:
		return CONSTRAINT_NUMBER;
	}
}

static bool check_type(struct checker *checker, const struct constraint *constraint,
		       json_object *value)
{
	struct buffer wanted = { 0 };

	if (!constraint->types || constraint->types & 1U << type_of(value) ||
	    (constraint->types & 1U << CONSTRAINT_INTEGER && json_strict_is_whole(value)))
		return true;
	for (unsigned type = 0; type < CONSTRAINT_TYPE_COUNT && checker_is_reporting(checker);
	     type++)
		if (constraint->types & 1U << type)
			buffer_printf(&wanted, "%s%s", wanted.length ? " or " : "",
				      constraint_type_names[type]);
	checker_fault(checker, NULL, "must be of type %s, not %s", buffer_text(&wanted),
		      constraint_type_names[type_of(value)]);
	buffer_free(&wanted);
	return false;
}

static bool check_choices(struct checker *checker, const struct constraint *constraint,
			  json_object *value)
{
	if (constraint->has_constant && !json_strict_equal(constraint->constant, value))
		return checker_fault(checker, constraint->constant, "must be %s",
				     constraint->constant ? "" : "null");
	if (!constraint->choices)
		return true;
	for (size_t i = 0; i < json_object_array_length(constraint->choices);
	     i++, checker->budget--)
		if (json_strict_equal(json_object_array_get_idx(constraint->choices, i), value))
			return true;
	return checker_fault(checker, constraint->choices, "must be one of ");
}

static long double measure(struct checker *checker, json_object *value)
{
	if (type_of(value) == CONSTRAINT_NUMBER)
		return json_strict_number(value);
	if (type_of(value) == CONSTRAINT_ARRAY)
		return (long double)json_object_array_length(value);
	if (type_of(value) == CONSTRAINT_OBJECT)
		return json_object_object_length(value);

	const char *text = json_object_get_string(value);
	int length = json_object_get_string_len(value), characters = 0;

	for (int i = 0; i < length; i++)
		characters += (text[i] & 0xc0) != 0x80;
	checker->budget -= length / 8;
	return characters;
}

static bool check_bounds(struct checker *checker, const struct constraint *constraint,
			 json_object *value)
{
	static const char *const subjects[CONSTRAINT_TYPE_COUNT] = {
		[CONSTRAINT_NUMBER] = "be",
		[CONSTRAINT_STRING] = "have a length of",
		[CONSTRAINT_ARRAY] = "have a length of",
		[CONSTRAINT_OBJECT] = "have a number of properties of",
	};
	static const char *const relations[2][2] = { { "at least", "more than" },
						     { "at most", "less than" } };

	for (size_t i = 0; i < constraint->bound_count; i++) {
		const struct bound *bound = &constraint->bounds[i];

		if (bound->type != type_of(value))
			continue;

		long double size = measure(checker, value),
			    limit = json_strict_number(bound->limit);

		if (size == limit ? bound->exclusive : (size > limit) == bound->upper)
			return checker_fault(checker, bound->limit, "must %s %s ",
					     subjects[bound->type],
					     relations[bound->upper][bound->exclusive]);
	}
	return true;
}

static bool check_divisors(struct checker *checker, const struct constraint *constraint,
			   json_object *value)
{
	for (size_t i = 0; i < COUNT_OF(constraint->divisors); i++) {
		json_object *divisor = constraint->divisors[i];

		if (!divisor || type_of(value) != CONSTRAINT_NUMBER)
			continue;

		const char *digits = json_object_get_string(value);

		checker->budget -= (int64_t)strlen(digits);
		if (!decimal_is_multiple(digits, json_object_get_string(divisor)))
			return checker_fault(checker, divisor, "must be a multiple of ");
	}
	return true;
}

bool checker_search(struct checker *checker, const struct pattern *pattern, const char *text,
		    size_t length)
{
	int found = pattern_search(pattern, text, length, &checker->budget);

	if (found < 0)
		checker->budget = -1;
	return found > 0;
}

static bool check_pattern(struct checker *checker, const struct constraint *constraint,
			  json_object *value)
{
	if (!constraint->pattern || type_of(value) != CONSTRAINT_STRING)
		return true;
	return checker_search(checker, constraint->pattern, json_object_get_string(value),
			      (size_t)json_object_get_string_len(value)) ||
	       checker_fault(checker, constraint->pattern_text, "must match the pattern ");
}

bool checker_descend(struct checker *checker, const struct constraint *constraint,
		     json_object *value, struct step step)
{
	step.outer = checker->place;
	checker->place = &step;

	bool valid = checker_check(checker, constraint, value);

	checker->place = step.outer;
	return valid;
}

bool checker_try(struct checker *checker, const struct constraint *constraint, json_object *value)
{
	checker->trying++;

	bool valid = checker_check(checker, constraint, value);

	checker->trying--;
	return valid;
}

/* The index of the first alternative from `start` on that the value fits, or their count. */
static size_t find_alternative(struct checker *checker, const struct constraints *alternatives,
			       size_t start, json_object *value)
{
	while (start < alternatives->count &&
	       !checker_try(checker, alternatives->items[start], value))
		start++;
	return start;
}

/* Returns false, having said what is wrong with the value as each of the alternatives. */
static bool fits_none(struct checker *checker, const char *keyword,
		      const struct constraints *alternatives, json_object *value)
{
	if (!checker_is_reporting(checker))
		return false;
	checker_fault(checker, NULL, "fits no alternative of %s (", keyword);
	for (size_t i = 0; i < alternatives->count && checker_is_reporting(checker); i++) {
		buffer_add_text(&checker->report, i ? ") or (" : "");
		checker_check(checker, alternatives->items[i], value);
	}
	buffer_add_char(&checker->report, ')');
	return false;
}

static bool check_any_of(struct checker *checker, const struct constraint *constraint,
			 json_object *value)
{
	const struct constraints *list = &constraint->any_of;

	return !list->count || find_alternative(checker, list, 0, value) < list->count ||
	       fits_none(checker, "anyOf", list, value);
}

static bool check_one_of(struct checker *checker, const struct constraint *constraint,
			 json_object *value)
{
	const struct constraints *list = &constraint->one_of;
	size_t first = find_alternative(checker, list, 0, value);

	if (first == list->count)
		return !list->count || fits_none(checker, "oneOf", list, value);

	size_t second = find_alternative(checker, list, first + 1, value);

	return second == list->count ||
	       checker_fault(checker, NULL,
			     "must fit only one alternative of oneOf, but fits %zu and %zu", first,
			     second);
}

static bool check_all_of(struct checker *checker, const struct constraint *constraint,
			 json_object *value)
{
	bool valid = true;

	for (size_t i = 0; i < constraint->all_of.count && (valid || checker_is_reporting(checker));
	     i++)
		valid &= checker_check(checker, constraint->all_of.items[i], value);
	return valid;
}

static bool check_not(struct checker *checker, const struct constraint *constraint,
		      json_object *value)
{
	return !constraint->negated || !checker_try(checker, constraint->negated, value) ||
	       checker_fault(checker, constraint->negated->json, "must not fit ");
}

static bool check_condition(struct checker *checker, const struct constraint *constraint,
			    json_object *value)
{
	if (!constraint->condition)
		return true;

	const struct constraint *branch = checker_try(checker, constraint->condition, value)
						  ? constraint->then
						  : constraint->otherwise;

	return !branch || checker_check(checker, branch, value);
}

static int compare_results(const void *left, const void *right)
{
	const struct result *a = left, *b = right;

	if (a->constraint != b->constraint)
		return (uintptr_t)a->constraint < (uintptr_t)b->constraint ? -1 : 1;
	return ((uintptr_t)a->value > (uintptr_t)b->value) -
	       ((uintptr_t)a->value < (uintptr_t)b->value);
}

/* Alternatives that share a $ref try it on one value many times, so remember each result. */
static bool check_target(struct checker *checker, const struct constraint *constraint,
			 json_object *value)
{
	if (!constraint->target || !checker->trying)
		return !constraint->target || checker_check(checker, constraint->target, value);

	struct result wanted = { .constraint = constraint->target, .value = value };
	struct result *const *known = tfind(&wanted, &checker->results, compare_results);

	if (known)
		return (*known)->valid;

	struct result *result = xcalloc(1, sizeof(*result));

	*result = wanted;
	result->valid = checker_check(checker, constraint->target, value);
	memory_check(tsearch(result, &checker->results, compare_results));
	checker->budget -= RESULT_COST;
	return result->valid;
}

bool checker_check(struct checker *checker, const struct constraint *constraint, json_object *value)
{
	static bool (*const parts[])(struct checker *, const struct constraint *, json_object *) = {
		check_choices, check_bounds, check_divisors, check_pattern,
		objects_check, arrays_check, check_target,   check_all_of,
		check_any_of,  check_one_of, check_not,	     check_condition,
	};
	bool valid = true;

	if (checker->nesting >= NESTING_LIMIT)
		checker->budget = -1;
	if (--checker->budget < 0)
		return false;
	if (constraint->nullable && !value)
		return true;
	if (constraint->never)
		return checker_fault(checker, NULL, "is not allowed");
	if (!check_type(checker, constraint, value))
		return false;
	checker->nesting++;
	for (size_t i = 0; i < COUNT_OF(parts) && (valid || checker_is_reporting(checker)); i++)
		valid &= parts[i](checker, constraint, value);
	checker->nesting--;
	return valid;
}

bool constraint_check(const struct constraint *constraint, json_object *value, int64_t *budget,
		      struct buffer *error)
{
	struct checker checker = { .budget = *budget, .names = json_new_array() };

	/* A check that runs out of budget fails, which "not" would turn into success. */
	bool valid = checker_check(&checker, constraint, value) && checker.budget >= 0;
	struct buffer *report = &checker.report;
	size_t shown = text_cut(buffer_text(report), report->length, REPORT_LIMIT);

	if (!valid && checker.budget < 0) {
		buffer_add_text(
			error,
			"checking the value takes too much work; give a smaller one, or simplify the schema's patterns and alternatives");
	} else if (!valid) {
		text_add_clean(error, buffer_text(report), shown, false);
		buffer_add_text(error, report->length >= REPORT_LIMIT ? "..." : "");
	}
	*budget = checker.budget;
	tdestroy(checker.results, free);
	json_object_put(checker.names);
	buffer_free(report);
	return valid;
}
