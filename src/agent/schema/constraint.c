#include "agent/schema/constraint.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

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

/* One step of the path to the value being checked. The path is printed only for a fault. */
struct step {
	const struct step *outer;
	const char *key; /* NULL in an array */
	size_t index;
};

struct checker {
	int64_t budget;
	int nesting;
	int trying; /* the anyOfs that are being tried; their faults are not reported */
	const struct step *place;
	struct buffer report;
	void *results; /* a tsearch() tree: with it, nested anyOfs take polynomial time */
};

static bool check(struct checker *checker, const struct constraint *constraint, json_object *value);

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

static bool is_reporting(const struct checker *checker)
{
	return !checker->trying && checker->report.length < REPORT_LIMIT && checker->budget >= 0;
}

/* Returns false. `quoted` is a part of the schema to show after the words, or NULL. */
PRINTF_LIKE(3, 4)
static bool fault(struct checker *checker, json_object *quoted, const char *format, ...)
{
	struct buffer *out = &checker->report;
	va_list arguments;

	if (!is_reporting(checker))
		return false;
	if (out->length && out->data[out->length - 1] != '(')
		buffer_add_text(out, "; ");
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
	for (unsigned type = 0; type < CONSTRAINT_TYPE_COUNT && is_reporting(checker); type++)
		if (constraint->types & 1U << type)
			buffer_printf(&wanted, "%s%s", wanted.length ? " or " : "",
				      constraint_type_names[type]);
	fault(checker, NULL, "must be of type %s, not %s", buffer_text(&wanted),
	      constraint_type_names[type_of(value)]);
	buffer_free(&wanted);
	return false;
}

static bool check_choices(struct checker *checker, const struct constraint *constraint,
			  json_object *value)
{
	if (constraint->has_constant && !json_strict_equal(constraint->constant, value))
		return fault(checker, constraint->constant, "must be %s",
			     constraint->constant ? "" : "null");
	if (!constraint->choices)
		return true;
	for (size_t i = 0; i < json_object_array_length(constraint->choices);
	     i++, checker->budget--)
		if (json_strict_equal(json_object_array_get_idx(constraint->choices, i), value))
			return true;
	return fault(checker, constraint->choices, "must be one of ");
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
			return fault(checker, bound->limit, "must %s %s ", subjects[bound->type],
				     relations[bound->upper][bound->exclusive]);
	}
	return true;
}

static bool check_pattern(struct checker *checker, const struct constraint *constraint,
			  json_object *value)
{
	if (!constraint->pattern || type_of(value) != CONSTRAINT_STRING)
		return true;

	int found = pattern_search(constraint->pattern, json_object_get_string(value),
				   (size_t)json_object_get_string_len(value), &checker->budget);

	if (found < 0)
		checker->budget = -1;
	return found > 0 || fault(checker, constraint->pattern_text, "must match the pattern ");
}

static bool check_inner(struct checker *checker, const struct constraint *constraint,
			json_object *value, struct step step)
{
	step.outer = checker->place;
	checker->place = &step;

	bool valid = check(checker, constraint, value);

	checker->place = step.outer;
	return valid;
}

static bool check_items(struct checker *checker, const struct constraint *constraint,
			json_object *value)
{
	bool valid = true;

	if (!constraint->items || type_of(value) != CONSTRAINT_ARRAY)
		return true;
	for (size_t i = 0; i < json_object_array_length(value) && (valid || is_reporting(checker));
	     i++)
		valid &=
			check_inner(checker, constraint->items, json_object_array_get_idx(value, i),
				    (struct step){ .index = i });
	return valid;
}

static bool check_required(struct checker *checker, const struct constraint *constraint,
			   json_object *value)
{
	bool valid = true;

	if (!constraint->required || type_of(value) != CONSTRAINT_OBJECT)
		return true;
	for (size_t i = 0; i < json_object_array_length(constraint->required);
	     i++, checker->budget--) {
		json_object *name = json_object_array_get_idx(constraint->required, i);

		if (!json_object_object_get_ex(value, json_object_get_string(name), NULL))
			valid = fault(checker, name, "lacks the required property ");
	}
	return valid;
}

static bool check_members(struct checker *checker, const struct constraint *constraint,
			  json_object *value)
{
	struct json_object_iter member;
	bool valid = true;

	if ((!constraint->properties && !constraint->additional) ||
	    type_of(value) != CONSTRAINT_OBJECT)
		return true;
	json_object_object_foreachC(value, member)
	{
		const struct constraint *inner =
			constraint_of(json_get(constraint->properties, member.key));

		checker->budget -= 1 + (int64_t)strlen(member.key) / 8;
		if (inner || constraint->additional)
			valid &= check_inner(checker, inner ? inner : constraint->additional,
					     member.val, (struct step){ .key = member.key });
		if (!valid && !is_reporting(checker))
			break;
	}
	return valid;
}

static bool check_alternatives(struct checker *checker, const struct constraint *constraint,
			       json_object *value)
{
	bool valid = constraint->alternative_count == 0;

	checker->trying++;
	for (size_t i = 0; i < constraint->alternative_count && !valid; i++)
		valid = check(checker, constraint->alternatives[i], value);
	checker->trying--;
	if (valid || !is_reporting(checker))
		return valid;
	fault(checker, NULL, "fits no alternative of anyOf (");
	for (size_t i = 0; i < constraint->alternative_count && is_reporting(checker); i++) {
		buffer_add_text(&checker->report, i ? ") or (" : "");
		check(checker, constraint->alternatives[i], value);
	}
	buffer_add_char(&checker->report, ')');
	return false;
}

static int compare_results(const void *left, const void *right)
{
	const struct result *a = left, *b = right;

	if (a->constraint != b->constraint)
		return (uintptr_t)a->constraint < (uintptr_t)b->constraint ? -1 : 1;
	return ((uintptr_t)a->value > (uintptr_t)b->value) -
	       ((uintptr_t)a->value < (uintptr_t)b->value);
}

/* Only through $ref inside anyOf can one constraint meet one value many times. */
static bool check_target(struct checker *checker, const struct constraint *constraint,
			 json_object *value)
{
	if (!constraint->target || !checker->trying)
		return !constraint->target || check(checker, constraint->target, value);

	struct result wanted = { .constraint = constraint->target, .value = value };
	struct result *const *known = tfind(&wanted, &checker->results, compare_results);

	if (known)
		return (*known)->valid;

	struct result *result = xcalloc(1, sizeof(*result));

	*result = wanted;
	result->valid = check(checker, constraint->target, value);
	memory_check(tsearch(result, &checker->results, compare_results));
	checker->budget -= RESULT_COST;
	return result->valid;
}

static bool check(struct checker *checker, const struct constraint *constraint, json_object *value)
{
	static bool (*const parts[])(struct checker *, const struct constraint *, json_object *) = {
		check_choices, check_bounds, check_pattern, check_required,
		check_members, check_items,  check_target,  check_alternatives,
	};
	bool valid = true;

	if (checker->nesting >= NESTING_LIMIT)
		checker->budget = -1;
	if (--checker->budget < 0)
		return false;
	if (constraint->never)
		return fault(checker, NULL, "is not allowed");
	if (!check_type(checker, constraint, value))
		return false;
	checker->nesting++;
	for (size_t i = 0; i < COUNT_OF(parts) && (valid || is_reporting(checker)); i++)
		valid &= parts[i](checker, constraint, value);
	checker->nesting--;
	return valid;
}

bool constraint_check(const struct constraint *constraint, json_object *value, int64_t *budget,
		      struct buffer *error)
{
	struct checker checker = { .budget = *budget };
	bool valid = check(&checker, constraint, value);
	struct buffer *report = &checker.report;
	size_t shown = text_cut(buffer_text(report), report->length, REPORT_LIMIT);

	if (!valid && checker.budget < 0) {
		buffer_add_text(
			error,
			"checking the value takes too much work; give a smaller one, or simplify the schema's patterns and anyOf");
	} else if (!valid) {
		text_add_clean(error, buffer_text(report), shown, false);
		buffer_add_text(error, report->length >= REPORT_LIMIT ? "..." : "");
	}
	*budget = checker.budget;
	tdestroy(checker.results, free);
	buffer_free(report);
	return valid;
}
