#include "agent/schema/keywords.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "agent/schema/decimal.h"
#include "base/error.h"
#include "base/json_strict.h"
#include "base/memory.h"
#include "base/text.h"

#define FIELD(name) .field = offsetof(struct constraint, name)

/* These assert nothing. pydantic writes the last two for a Decimal. */
static const char *const annotations[] = {
	"$schema",
	"$id",
	"id",
	"$comment",
	"title",
	"description",
	"default",
	"examples",
	"example",
	"format",
	"deprecated",
	"readOnly",
	"writeOnly",
	"contentEncoding",
	"contentMediaType",
	"contentSchema",
	"propertyOrdering",
	"discriminator",
	"max_digits",
	"decimal_places",
};

static void *field_of(const struct use *use)
{
	return (char *)use->constraint + use->keyword->field;
}

static bool is_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) &&
	       strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value);
}

static bool is_list(json_object *value)
{
	return json_object_is_type(value, json_type_array);
}

static int expect_map(json_object *value)
{
	if (!json_object_is_type(value, json_type_object))
		return error_set("it is not an object; give each name a schema");
	return 0;
}

static int expect_names(json_object *value)
{
	bool names = is_list(value);

	for (size_t i = 0; names && i < json_object_array_length(value); i++)
		names = is_text(json_object_array_get_idx(value, i));
	return names ? 0
		     : error_set("it is not a list of names; write [\"a\", \"b\"] on the object");
}

static int expect_count(json_object *value)
{
	if (!json_strict_is_whole(value) || json_strict_number(value) < 0)
		return error_set("it is not a count; give a whole number, 0 or more");
	return 0;
}

static int read_type(struct compiler *compiler, const struct use *use)
{
	bool many = is_list(use->value) && json_object_array_length(use->value);

	(void)compiler;
	for (size_t i = 0; i < (many ? json_object_array_length(use->value) : 1); i++) {
		json_object *name = many ? json_object_array_get_idx(use->value, i) : use->value;
		int type = is_text(name) ? text_find(constraint_type_names, CONSTRAINT_TYPE_COUNT,
						     json_object_get_string(name))
					 : -1;

		if (type < 0)
			return error_set(
				"%s is not a type; use \"object\", \"array\", \"string\", \"number\", \"integer\", \"boolean\" or \"null\"",
				json_object_to_json_string(name));
		use->constraint->types |= 1U << (unsigned)type;
	}
	return 0;
}

static int read_schema(struct compiler *compiler, const struct use *use)
{
	return compile_here(compiler, use->value, field_of(use));
}

static int compile_list(struct compiler *compiler, json_object *list, struct constraints *into)
{
	int status = 0;

	for (size_t i = 0; i < json_object_array_length(list) && status == 0; i++) {
		char *index = xasprintf("%zu", i);

		status = compile_at(compiler, index, json_object_array_get_idx(list, i),
				    APPEND(into->items, into->count));
		free(index);
	}
	return status;
}

static int read_schemas(struct compiler *compiler, const struct use *use)
{
	if (!is_list(use->value))
		return error_set("it is not a list of schemas; put them in [ ]");

	/* zod writes an empty list for a union with no members, which no value fits. */
	if (!json_object_array_length(use->value) && (field_of(use) == &use->constraint->any_of ||
						      field_of(use) == &use->constraint->one_of))
		use->constraint->never = true;
	return compile_list(compiler, use->value, field_of(use));
}

static int read_switch(struct compiler *compiler, const struct use *use)
{
	(void)compiler;
	if (!json_object_is_type(use->value, json_type_boolean))
		return error_set(
			"it is neither true nor false; write one of those, with no quotes");
	*(bool *)field_of(use) = json_object_get_boolean(use->value);
	return 0;
}

static int read_count(struct compiler *compiler, const struct use *use)
{
	(void)compiler;
	*(json_object **)field_of(use) = use->value;
	return expect_count(use->value);
}

static int read_definitions(struct compiler *compiler, const struct use *use)
{
	struct json_object_iter member;
	struct constraint *inner;

	if (expect_map(use->value) < 0)
		return -1;
	json_object_object_foreachC(use->value, member)
	{
		if (compile_at(compiler, member.key, member.val, &inner) < 0)
			return -1;
	}
	return 0;
}

static int read_properties(struct compiler *compiler, const struct use *use)
{
	use->constraint->properties = use->value;
	return read_definitions(compiler, use);
}

static int read_pattern_properties(struct compiler *compiler, const struct use *use)
{
	struct constraint *constraint = use->constraint;
	struct json_object_iter member;

	if (read_definitions(compiler, use) < 0)
		return -1;
	json_object_object_foreachC(use->value, member)
	{
		struct pattern *pattern = pattern_compile(member.key, strlen(member.key));

		if (!pattern)
			return error_wrap("'%s'", member.key);
		*APPEND(constraint->pattern_properties, constraint->pattern_property_count) =
			(struct pattern_property){ pattern, constraint_of(member.val) };
	}
	return 0;
}

static int read_dependencies(struct compiler *compiler, const struct use *use)
{
	struct json_object_iter member;
	struct constraint *inner;

	if (expect_map(use->value) < 0)
		return -1;
	json_object_object_foreachC(use->value, member)
	{
		if ((is_list(member.val)
			     ? expect_names(member.val)
			     : compile_at(compiler, member.key, member.val, &inner)) < 0)
			return -1;
		*APPEND(use->constraint->dependencies, use->constraint->dependency_count) =
			(struct dependency){ member.key, member.val };
	}
	return 0;
}

static int read_required(struct compiler *compiler, const struct use *use)
{
	(void)compiler;
	use->constraint->required = use->value;
	return expect_names(use->value);
}

/* Before draft 2020-12, a list under `items` meant what prefixItems means now. */
static int read_items(struct compiler *compiler, const struct use *use)
{
	if (!is_list(use->value))
		return compile_here(compiler, use->value, &use->constraint->items);
	if (json_get(use->schema, "prefixItems"))
		return error_set(
			"a list of schemas repeats prefixItems; give one for the other items");
	return compile_list(compiler, use->value, &use->constraint->prefix);
}

static int read_additional_items(struct compiler *compiler, const struct use *use)
{
	struct constraint *unused;

	if (json_get(use->schema, "prefixItems"))
		return error_set("it has no effect beside prefixItems; call it \"items\"");
	return compile_here(compiler, use->value,
			    is_list(json_get(use->schema, "items")) ? &use->constraint->items
								    : &unused);
}

static int read_enum(struct compiler *compiler, const struct use *use)
{
	(void)compiler;
	use->constraint->choices = use->value;
	if (!is_list(use->value))
		return error_set("it is not a list of values; write [\"a\", \"b\"]");
	return 0;
}

static int read_const(struct compiler *compiler, const struct use *use)
{
	(void)compiler;
	use->constraint->has_constant = true;
	use->constraint->constant = use->value;
	return 0;
}

static int read_reference(struct compiler *compiler, const struct use *use)
{
	const char *reference = is_text(use->value) ? json_object_get_string(use->value) : "";

	use->constraint->reference = reference;
	if (!text_equal(reference, "#") && !text_after(reference, "#/"))
		return error_set("only a place in this file is supported; write \"#/$defs/NAME\"");
	if (compiler->ids)
		return error_set("an $id below the top changes what it means; remove that $id");
	return 0;
}

static int read_pattern(struct compiler *compiler, const struct use *use)
{
	(void)compiler;
	if (!json_object_is_type(use->value, json_type_string))
		return error_set("it is not a string; put it in quotes");
	use->constraint->pattern_text = use->value;
	use->constraint->pattern = pattern_compile(json_object_get_string(use->value),
						   (size_t)json_object_get_string_len(use->value));
	return use->constraint->pattern ? 0 : -1;
}

static int read_divisor(struct compiler *compiler, const struct use *use)
{
	(void)compiler;
	if (!json_strict_is_number(use->value) ||
	    !decimal_is_divisor(json_object_get_string(use->value)))
		return error_set("it is not a divisor; give a number above 0, of up to %d digits",
				 DECIMAL_DIGIT_LIMIT);
	*(json_object **)field_of(use) = use->value;
	return 0;
}

static int read_bound(struct compiler *compiler, const struct use *use)
{
	struct bound bound = use->keyword->bound;

	(void)compiler;
	bound.limit = use->value;

	/* In draft 4, "exclusiveMinimum": true makes the "minimum" beside it exclusive. */
	if (bound.exclusive && json_object_is_type(use->value, json_type_boolean)) {
		bound.exclusive = json_object_get_boolean(use->value);
		bound.limit = json_get(use->schema, bound.upper ? "maximum" : "minimum");
	}
	if (!json_strict_is_number(bound.limit))
		return error_set("it is not a number; give the bound itself, with no quotes");
	*APPEND(use->constraint->bounds, use->constraint->bound_count) = bound;
	return bound.type == CONSTRAINT_NUMBER ? 0 : expect_count(bound.limit);
}

/* A bound on a date or a duration is text. Like `format`, it asserts nothing. */
static int read_pydantic_bound(struct compiler *compiler, const struct use *use)
{
	return is_text(use->value) ? 0 : read_bound(compiler, use);
}

static const struct keyword keywords[] = {
	{ "type", .read = read_type },
	{ "enum", .read = read_enum },
	{ "const", .read = read_const },
	{ "nullable", read_switch, FIELD(nullable) },
	{ "$ref", .read = read_reference },
	{ "$defs", .read = read_definitions },
	{ "definitions", .read = read_definitions },
	{ "allOf", read_schemas, FIELD(all_of) },
	{ "anyOf", read_schemas, FIELD(any_of) },
	{ "oneOf", read_schemas, FIELD(one_of) },
	{ "not", read_schema, FIELD(negated) },
	{ "if", read_schema, FIELD(condition) },
	{ "then", read_schema, FIELD(then) },
	{ "else", read_schema, FIELD(otherwise) },

	{ "properties", .read = read_properties },
	{ "patternProperties", .read = read_pattern_properties },
	{ "additionalProperties", read_schema, FIELD(additional) },
	{ "propertyNames", read_schema, FIELD(names) },
	{ "required", .read = read_required },
	{ "dependencies", .read = read_dependencies },
	{ "dependentRequired", .read = read_dependencies },
	{ "dependentSchemas", .read = read_dependencies },
	{ "minProperties", read_bound, .bound = { CONSTRAINT_OBJECT, .upper = false } },
	{ "maxProperties", read_bound, .bound = { CONSTRAINT_OBJECT, .upper = true } },

	{ "prefixItems", read_schemas, FIELD(prefix) },
	{ "items", .read = read_items },
	{ "additionalItems", .read = read_additional_items },
	{ "uniqueItems", read_switch, FIELD(unique) },
	{ "contains", read_schema, FIELD(contains) },
	{ "minContains", read_count, FIELD(min_contains) },
	{ "maxContains", read_count, FIELD(max_contains) },
	{ "minItems", read_bound, .bound = { CONSTRAINT_ARRAY, .upper = false } },
	{ "maxItems", read_bound, .bound = { CONSTRAINT_ARRAY, .upper = true } },

	{ "pattern", .read = read_pattern },
	{ "minLength", read_bound, .bound = { CONSTRAINT_STRING, .upper = false } },
	{ "maxLength", read_bound, .bound = { CONSTRAINT_STRING, .upper = true } },

	{ "multipleOf", read_divisor, FIELD(divisors[0]) },
	{ "minimum", read_bound, .bound = { CONSTRAINT_NUMBER, .upper = false } },
	{ "maximum", read_bound, .bound = { CONSTRAINT_NUMBER, .upper = true } },
	{ "exclusiveMinimum", read_bound, .bound = { CONSTRAINT_NUMBER, .exclusive = true } },
	{ "exclusiveMaximum", read_bound, .bound = { CONSTRAINT_NUMBER, true, .exclusive = true } },

	/* pydantic writes these for a bound on a union, or on a type that has a validator. */
	{ "multiple_of", read_divisor, FIELD(divisors[1]) },
	{ "ge", read_pydantic_bound, .bound = { CONSTRAINT_NUMBER, .upper = false } },
	{ "le", read_pydantic_bound, .bound = { CONSTRAINT_NUMBER, .upper = true } },
	{ "gt", read_pydantic_bound, .bound = { CONSTRAINT_NUMBER, .exclusive = true } },
	{ "lt", read_pydantic_bound, .bound = { CONSTRAINT_NUMBER, true, .exclusive = true } },
};

const struct keyword *keywords_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (strcmp(keywords[i].name, name) == 0)
			return &keywords[i];
	return NULL;
}

int keywords_refuse(const char *name)
{
	struct list known = { 0 };

	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (strlen(keywords[i].name) > 2)
			list_add(&known, keywords[i].name);

	char *near = text_suggest(name, &known);

	error_set("the keyword '%s' is not supported%s", name,
		  *near ? near : "; remove it, or put x- before its name if it is only a note");
	free(near);
	list_free(&known);
	return -1;
}

bool keywords_is_annotation(const char *name)
{
	return text_find(annotations, COUNT_OF(annotations), name) >= 0 || text_after(name, "x-");
}
