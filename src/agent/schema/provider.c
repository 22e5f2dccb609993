#include "agent/schema/provider.h"

#include <string.h>

#include "agent/schema/keywords.h"
#include "base/json_strict.h"
#include "base/text.h"

/* OpenAI's limits. Those on the total length of names and values are beyond a schema's size. */
enum {
	STRICT_DEPTH_LIMIT = 10,
	STRICT_SCHEMA_LIMIT = 5000,
	STRICT_CHOICE_LIMIT = 1000,
	STRICT_LONG_ENUM_COUNT = 250,
	STRICT_LONG_ENUM_BYTES = 15000
};

#define AMONG(name, ...)                                                                           \
	(text_find((const char *const[]){ __VA_ARGS__ },                                           \
		   COUNT_OF(((const char *const[]){ __VA_ARGS__ })), name) >= 0)

/* The parts of a regular expression that JavaScript's /u, Python and Rust all read alike. */
#define ESCAPE "\\\\[tnrfv^$\\\\.*+?()[\\]{}|/]|\\\\x[0-9a-fA-F]{2}|\\\\u(?![dD])[0-9a-fA-F]{4}"
#define SET "\\\\[dDsSwW]"
#define MEMBER "(?:[^\\\\[\\]-]|\\\\-|" ESCAPE ")"
#define CLASS "\\[\\^?(?!\\])-?(?:" MEMBER "(?:-" MEMBER ")?|" SET ")*-?\\]"
#define ATOM "(?:[^\\\\^$*+?()[\\]{}|]|" ESCAPE "|" SET "|" CLASS "|\\))"
#define REPEAT "(?:(?:[*+?]|\\{\\d+(?:,\\d*)?\\})\\?{0,1})?"
#define PORTABLE(group) "^(?:" ATOM REPEAT "|[\\^$|]|\\((?:\\?:" group ")?)*$"

static bool matches(const char *expression, const char *text)
{
	struct pattern *pattern = pattern_compile(expression, strlen(expression));
	int64_t budget = INT64_C(10) * 1000 * 1000;
	bool found = pattern && pattern_search(pattern, text, strlen(text), &budget) > 0;

	pattern_free(pattern);
	return found;
}

static bool is_list(json_object *value)
{
	return json_object_is_type(value, json_type_array);
}

static bool is_map(json_object *value)
{
	return json_object_is_type(value, json_type_object);
}

/* The index of the first item of `list` that equals `value`, or the list's length. */
static size_t index_of(json_object *list, json_object *value)
{
	size_t i = 0;

	while (i < json_length(list) &&
	       !json_strict_equal(json_object_array_get_idx(list, i), value))
		i++;
	return i;
}

static bool has_repeats(json_object *list)
{
	for (size_t i = 0; i < json_length(list); i++)
		if (index_of(list, json_object_array_get_idx(list, i)) != i)
			return true;
	return false;
}

/* Whether `value` is that text, or a list that holds it. */
static bool has_name(json_object *value, const char *text)
{
	json_object *name = json_new_text(text);
	bool found = json_strict_equal(value, name) || index_of(value, name) < json_length(value);

	json_object_put(name);
	return found;
}

/* Drops the annotations that tell a model nothing, and that a provider may not know. */
static void drop_metadata(json_object *schema)
{
	struct list keys = { 0 };
	struct json_object_iter member;

	json_object_object_foreachC(schema, member)
	{
		if (text_after(member.key, "x-") ||
		    AMONG(member.key, "$schema", "$id", "id", "$comment", "discriminator",
			  "propertyOrdering", "readOnly", "writeOnly"))
			list_add(&keys, member.key);
	}
	for (size_t i = 0; i < keys.count; i++)
		json_object_object_del(schema, keys.items[i]);
	list_free(&keys);
}

/* Takes over `schema`. */
static char *print_if(bool accepted, json_object *schema)
{
	struct buffer text = { 0 };

	if (accepted)
		json_print(&text, schema);
	json_object_put(schema);
	return accepted ? buffer_take(&text) : NULL;
}

/* Returns NULL unless the top is an object with no alternatives, as both providers demand. */
static json_object *parse_object_schema(const char *text)
{
	json_object *schema;

	if (json_strict_parse(text, strlen(text), &schema) < 0)
		return NULL;
	if (text_equal(json_get_text(schema, "type"), "object") && !json_get(schema, "anyOf") &&
	    !json_get(schema, "oneOf") && !json_get(schema, "allOf") && !json_get(schema, "$ref"))
		return schema;
	json_object_put(schema);
	return NULL;
}

static bool clean_for_anthropic(json_object *schema);

static bool clean_members_for_anthropic(json_object *map, bool keys_are_patterns)
{
	struct json_object_iter member;

	json_object_object_foreachC(map, member)
	{
		if (!clean_for_anthropic(member.val) ||
		    (keys_are_patterns && !matches(PORTABLE(""), member.key)))
			return false;
	}
	return true;
}

/* Only the keywords that mean the same in drafts 7 and 2020-12 pass. */
static bool clean_keyword_for_anthropic(const char *key, json_object *value)
{
	if (AMONG(key, "properties", "patternProperties", "$defs", "definitions"))
		return is_map(value) &&
		       clean_members_for_anthropic(value, text_equal(key, "patternProperties"));
	if (AMONG(key, "items", "additionalProperties", "propertyNames", "contains", "not"))
		return clean_for_anthropic(value);
	if (AMONG(key, "allOf", "anyOf", "oneOf")) {
		for (size_t i = 0; i < json_length(value); i++)
			if (!clean_for_anthropic(json_object_array_get_idx(value, i)))
				return false;
		return json_length(value) > 0;
	}
	if (AMONG(key, "type", "required", "enum"))
		return !has_repeats(value) && (json_length(value) || !text_equal(key, "enum"));
	if (AMONG(key, "title", "description", "format", "contentEncoding", "contentMediaType"))
		return json_object_is_type(value, json_type_string);
	if (AMONG(key, "exclusiveMinimum", "exclusiveMaximum"))
		return json_strict_is_number(value);

	/* Ajv divides as doubles, and would turn down 19.99 as no multiple of 0.01. */
	if (text_equal(key, "multipleOf"))
		return json_strict_is_whole(value);
	if (text_equal(key, "pattern"))
		return matches(PORTABLE("|\\?<?[=!]"), json_object_get_string(value));
	if (text_equal(key, "examples"))
		return is_list(value);
	if (text_equal(key, "deprecated"))
		return json_object_is_type(value, json_type_boolean);
	return AMONG(key, "$ref", "const", "default", "uniqueItems", "minimum", "maximum",
		     "minLength", "maxLength", "minItems", "maxItems", "minProperties",
		     "maxProperties");
}

static bool clean_for_anthropic(json_object *schema)
{
	struct json_object_iter member;

	if (!is_map(schema))
		return json_object_is_type(schema, json_type_boolean);
	drop_metadata(schema);
	json_object_object_foreachC(schema, member)
	{
		if (!clean_keyword_for_anthropic(member.key, member.val))
			return false;
	}
	return true;
}

char *schema_for_anthropic(const char *text)
{
	json_object *schema = parse_object_schema(text);

	return print_if(schema && clean_for_anthropic(schema), schema);
}

/* The counts go through each $ref as often as it is used, which can only overstate them. */
struct strict_walk {
	json_object *top;
	size_t schemas, choices;
};

/* The schemas that the walk is inside, innermost first. */
struct ancestor {
	const json_object *schema;
	const struct ancestor *outer;
	int depth; /* of objects and arrays */
};

static bool make_strict(struct strict_walk *walk, json_object *schema,
			const struct ancestor *outer);

/* Strict mode follows "#" and the top's own definitions. NULL for any other reference. */
static json_object *find_target(json_object *top, const char *reference)
{
	const char *name;

	if (text_equal(reference, "#"))
		return top;
	if (!reference || strpbrk(reference, "%~"))
		return NULL;
	if ((name = text_after(reference, "#/$defs/")) && !strchr(name, '/'))
		return json_get(json_get(top, "$defs"), name);
	if ((name = text_after(reference, "#/definitions/")) && !strchr(name, '/'))
		return json_get(json_get(top, "definitions"), name);
	return NULL;
}

/* Strict mode refuses a name or a value that JSON would have to escape. */
static bool is_plain_literal(const char *text)
{
	return !text || matches("^[^\"\\\\\\x00-\\x1f]*$", text);
}

static bool count_choices(struct strict_walk *walk, json_object *choices)
{
	struct buffer all = { 0 };

	for (size_t i = 0; i < json_length(choices); i++) {
		json_object *choice = json_object_array_get_idx(choices, i);

		buffer_add_text(&all, is_map(choice) || is_list(choice) ? "\""
				      : choice ? json_object_get_string(choice)
					       : "");
	}
	walk->choices += json_length(choices);

	bool fit = json_length(choices) && walk->choices <= STRICT_CHOICE_LIMIT &&
		   is_plain_literal(buffer_text(&all)) &&
		   (json_length(choices) <= STRICT_LONG_ENUM_COUNT ||
		    all.length <= STRICT_LONG_ENUM_BYTES);

	buffer_free(&all);
	return fit;
}

/* Null stands in for an optional property that is left out, unless that has another default. */
static bool can_be_required(json_object *schema)
{
	json_object *alternatives = json_get(schema, "anyOf");

	if (json_get(schema, "default") || json_get(schema, "enum") || json_get(schema, "const"))
		return false;
	for (size_t i = 0; i < json_length(alternatives); i++)
		if (can_be_required(json_object_array_get_idx(alternatives, i)))
			return true;
	return has_name(json_get(schema, "type"), "null");
}

static bool close_object(json_object *schema)
{
	json_object *properties = json_get(schema, "properties"), *all = json_new_array();
	json_object *required = json_get(schema, "required");
	bool closed = json_get(schema, "additionalProperties") != NULL;
	bool fit = is_map(properties) && (closed || json_object_object_length(properties) > 0);
	struct json_object_iter member;
	size_t found = 0;

	if (fit) {
		json_object_object_foreachC(properties, member)
		{
			bool needed = has_name(required, member.key);

			found += needed;
			fit = fit && is_plain_literal(member.key) &&
			      (needed || can_be_required(member.val));
			json_append(all, json_new_text(member.key));
		}
	}
	fit = fit && found == json_length(required);
	json_set(schema, "required", all);
	json_set_bool(schema, "additionalProperties", false);
	return fit;
}

static bool make_keyword_strict(struct strict_walk *walk, const char *key, json_object *value,
				const struct ancestor *self)
{
	struct json_object_iter member;

	if (AMONG(key, "properties", "$defs", "definitions")) {
		bool defines = !text_equal(key, "properties");

		if (!is_map(value) || (defines && self->outer))
			return false;
		json_object_object_foreachC(value, member)
		{
			if (!make_strict(walk, member.val, self))
				return false;
		}
		return true;
	}
	if (text_equal(key, "anyOf")) {
		for (size_t i = 0; i < json_length(value); i++)
			if (!make_strict(walk, json_object_array_get_idx(value, i), self))
				return false;
		return json_length(value) > 0;
	}
	if (text_equal(key, "$ref"))
		return make_strict(walk, find_target(walk->top, json_object_get_string(value)),
				   self);
	if (text_equal(key, "items"))
		return make_strict(walk, value, self);
	if (text_equal(key, "enum"))
		return count_choices(walk, value) && !has_repeats(value);
	if (text_equal(key, "const"))
		return !is_map(value) && !is_list(value) &&
		       is_plain_literal(json_object_get_string(value));
	if (text_equal(key, "format"))
		return value && AMONG(json_object_get_string(value), "date-time", "time", "date",
				      "duration", "email", "hostname", "ipv4", "ipv6", "uuid");
	if (text_equal(key, "pattern"))
		return matches(PORTABLE(""), json_object_get_string(value));
	if (AMONG(key, "title", "description"))
		return json_object_is_type(value, json_type_string);
	if (AMONG(key, "type", "required"))
		return !has_repeats(value);
	if (text_equal(key, "additionalProperties"))
		return json_object_is_type(value, json_type_boolean) &&
		       !json_object_get_boolean(value);
	return json_strict_is_number(value) &&
	       AMONG(key, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
		     "multipleOf", "minLength", "maxLength", "minItems", "maxItems");
}

/* Strict mode wants a type, or else $ref or anyOf with no assertion beside it. */
static bool has_strict_shape(json_object *schema)
{
	json_object *type = json_get(schema, "type");
	struct json_object_iter member;
	int assertions = 0;

	json_object_object_foreachC(schema, member)
	{
		assertions += !keywords_is_annotation(member.key);
	}
	if (json_get(schema, "$ref") || json_get(schema, "anyOf"))
		return assertions == 1;
	return type && (!has_name(type, "array") || json_get(schema, "items"));
}

/* Strict mode allows nothing beside a $ref, so a description goes on an anyOf around it. */
static void isolate_reference(json_object *schema)
{
	json_object *reference = json_get(schema, "$ref");

	if (!reference || json_object_object_length(schema) == 1)
		return;

	json_object *inner = json_new_object();

	json_set(inner, "$ref", json_object_get(reference));
	json_append(json_set(schema, "anyOf", json_new_array()), inner);
	json_object_object_del(schema, "$ref");
}

static bool make_strict(struct strict_walk *walk, json_object *schema, const struct ancestor *outer)
{
	json_object *type = json_get(schema, "type"),
		    *extra = json_get(schema, "additionalProperties");
	struct ancestor self = { schema, outer, outer ? outer->depth : 0 };
	struct json_object_iter member;

	for (const struct ancestor *at = outer; at; at = at->outer)
		if (at->schema == schema)
			return true;
	self.depth += has_name(type, "object") || has_name(type, "array");
	if (!is_map(schema) || self.depth > STRICT_DEPTH_LIMIT ||
	    ++walk->schemas > STRICT_SCHEMA_LIMIT)
		return false;
	drop_metadata(schema);
	json_object_object_del(schema, "default");
	if (!has_strict_shape(schema) ||
	    (extra && !make_keyword_strict(walk, "additionalProperties", extra, &self)) ||
	    (has_name(type, "object") && !close_object(schema)))
		return false;
	isolate_reference(schema);
	json_object_object_foreachC(schema, member)
	{
		if (!make_keyword_strict(walk, member.key, member.val, &self))
			return false;
	}
	return true;
}

char *schema_for_openai(const char *text)
{
	struct strict_walk walk = { .top = parse_object_schema(text) };

	return print_if(walk.top && make_strict(&walk, walk.top, NULL), walk.top);
}
