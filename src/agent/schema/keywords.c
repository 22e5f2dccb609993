#include "agent/schema/keywords.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json_strict.h"
#include "base/memory.h"
#include "base/text.h"

struct compiler {
	json_object *top;
	struct constraints *constraints;
	struct buffer place; /* after a failure, where it was */
	const struct keyword *keyword;
};

struct keyword {
	const char *name;
	int (*read)(struct compiler *compiler, struct constraint *constraint, json_object *value);
	struct bound bound;
};

static const char *const annotations[] = {
	"$schema",	    "$comment",		"title",	 "description",
	"default",	    "examples",		"example",	 "format",
	"deprecated",	    "readOnly",		"writeOnly",	 "contentEncoding",
	"contentMediaType", "propertyOrdering", "discriminator",
};

static int compile(struct compiler *compiler, json_object *schema, struct constraint **result);

static int compile_at(struct compiler *compiler, const char *key, json_object *schema,
		      struct constraint **result)
{
	size_t length = compiler->place.length;

	constraint_add_step(&compiler->place, key);
	if (compile(compiler, schema, result) < 0)
		return -1;
	buffer_truncate(&compiler->place, length);
	return 0;
}

static bool is_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) &&
	       strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value);
}

static int read_type(struct compiler *compiler, struct constraint *constraint, json_object *value)
{
	bool many = json_object_is_type(value, json_type_array) && json_object_array_length(value);

	(void)compiler;
	for (size_t i = 0; i < (many ? json_object_array_length(value) : 1); i++) {
		json_object *name = many ? json_object_array_get_idx(value, i) : value;
		int type = is_text(name) ? text_find(constraint_type_names, CONSTRAINT_TYPE_COUNT,
						     json_object_get_string(name))
					 : -1;

		if (type < 0)
			return error_set(
				"%s is not a type; use \"object\", \"array\", \"string\", \"number\", \"integer\", \"boolean\" or \"null\"",
				json_object_to_json_string(name));
		constraint->types |= 1U << (unsigned)type;
	}
	return 0;
}

static int read_definitions(struct compiler *compiler, struct constraint *constraint,
			    json_object *value)
{
	struct json_object_iter member;
	struct constraint *inner;

	(void)constraint;
	if (!json_object_is_type(value, json_type_object))
		return error_set("it is not an object; give each name a schema");
	json_object_object_foreachC(value, member)
	{
		if (compile_at(compiler, member.key, member.val, &inner) < 0)
			return -1;
	}
	return 0;
}

static int read_properties(struct compiler *compiler, struct constraint *constraint,
			   json_object *value)
{
	constraint->properties = value;
	return read_definitions(compiler, constraint, value);
}

static int read_required(struct compiler *compiler, struct constraint *constraint,
			 json_object *value)
{
	bool names = json_object_is_type(value, json_type_array);

	(void)compiler;
	for (size_t i = 0; names && i < json_object_array_length(value); i++)
		names = is_text(json_object_array_get_idx(value, i));
	constraint->required = value;
	return names ? 0
		     : error_set("it is not a list of names; write [\"a\", \"b\"] on the object");
}

static int read_additional(struct compiler *compiler, struct constraint *constraint,
			   json_object *value)
{
	return compile(compiler, value, &constraint->additional);
}

static int read_items(struct compiler *compiler, struct constraint *constraint, json_object *value)
{
	if (json_object_is_type(value, json_type_array))
		return error_set("a list of schemas is not supported; give one for all items");
	return compile(compiler, value, &constraint->items);
}

static int read_enum(struct compiler *compiler, struct constraint *constraint, json_object *value)
{
	(void)compiler;
	constraint->choices = value;
	if (!json_object_is_type(value, json_type_array) || !json_object_array_length(value))
		return error_set("it is not a list of values; write [\"a\", \"b\"]");
	return 0;
}

static int read_const(struct compiler *compiler, struct constraint *constraint, json_object *value)
{
	(void)compiler;
	constraint->has_constant = true;
	constraint->constant = value;
	return 0;
}

static int read_any_of(struct compiler *compiler, struct constraint *constraint, json_object *value)
{
	int status = 0;

	if (!json_object_is_type(value, json_type_array) || !json_object_array_length(value))
		return error_set("it is not a list of schemas; give at least one, in [ ]");
	for (size_t i = 0; i < json_object_array_length(value) && status == 0; i++) {
		char *index = xasprintf("%zu", i);
		struct constraint **slot =
			APPEND(constraint->alternatives, constraint->alternative_count);

		status = compile_at(compiler, index, json_object_array_get_idx(value, i), slot);
		free(index);
	}
	return status;
}

static int read_reference(struct compiler *compiler, struct constraint *constraint,
			  json_object *value)
{
	(void)compiler;
	constraint->reference = is_text(value) ? json_object_get_string(value) : "";
	if (!text_equal(constraint->reference, "#") && !text_after(constraint->reference, "#/"))
		return error_set("only a place in this file is supported; write \"#/$defs/NAME\"");
	return 0;
}

/* Below the top, an id would change what the references inside it mean. */
static int read_id(struct compiler *compiler, struct constraint *constraint, json_object *value)
{
	(void)value;
	return constraint == compiler->constraints->items[0]
		       ? 0
		       : error_set("it is supported only at the top; remove it");
}

static int read_pattern(struct compiler *compiler, struct constraint *constraint,
			json_object *value)
{
	(void)compiler;
	if (!json_object_is_type(value, json_type_string))
		return error_set("it is not a string; put it in quotes");
	constraint->pattern_text = value;
	constraint->pattern = pattern_compile(json_object_get_string(value),
					      (size_t)json_object_get_string_len(value));
	return constraint->pattern ? 0 : -1;
}

static int read_bound(struct compiler *compiler, struct constraint *constraint, json_object *value)
{
	struct bound *bound = APPEND(constraint->bounds, constraint->bound_count);

	*bound = compiler->keyword->bound;
	bound->limit = value;
	if (!json_strict_is_number(value))
		return error_set("it is not a number; give the bound itself, with no quotes");
	if (bound->type != CONSTRAINT_NUMBER &&
	    (!json_strict_is_whole(value) || json_strict_number(value) < 0))
		return error_set("it is not a count; give a whole number, 0 or more");
	return 0;
}

static const struct keyword keywords[] = {
	{ "type", read_type, { 0 } },
	{ "properties", read_properties, { 0 } },
	{ "required", read_required, { 0 } },
	{ "additionalProperties", read_additional, { 0 } },
	{ "items", read_items, { 0 } },
	{ "enum", read_enum, { 0 } },
	{ "const", read_const, { 0 } },
	{ "anyOf", read_any_of, { 0 } },
	{ "pattern", read_pattern, { 0 } },
	{ "$ref", read_reference, { 0 } },
	{ "$defs", read_definitions, { 0 } },
	{ "definitions", read_definitions, { 0 } },
	{ "$id", read_id, { 0 } },
	{ "id", read_id, { 0 } },
	{ "minimum", read_bound, { .type = CONSTRAINT_NUMBER } },
	{ "maximum", read_bound, { .type = CONSTRAINT_NUMBER, .upper = true } },
	{ "exclusiveMinimum", read_bound, { .type = CONSTRAINT_NUMBER, .exclusive = true } },
	{ "exclusiveMaximum",
	  read_bound,
	  { .type = CONSTRAINT_NUMBER, .upper = true, .exclusive = true } },
	{ "minLength", read_bound, { .type = CONSTRAINT_STRING } },
	{ "maxLength", read_bound, { .type = CONSTRAINT_STRING, .upper = true } },
	{ "minItems", read_bound, { .type = CONSTRAINT_ARRAY } },
	{ "maxItems", read_bound, { .type = CONSTRAINT_ARRAY, .upper = true } },
	{ "minProperties", read_bound, { .type = CONSTRAINT_OBJECT } },
	{ "maxProperties", read_bound, { .type = CONSTRAINT_OBJECT, .upper = true } },
};

static const struct keyword *find_keyword(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (strcmp(keywords[i].name, name) == 0)
			return &keywords[i];
	return NULL;
}

static int refuse_keyword(const char *name)
{
	struct list known = { 0 };

	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (strlen(keywords[i].name) > 2)
			list_add(&known, keywords[i].name);

	char *near = text_suggest(text_equal(name, "oneOf") ? "anyOf" : name, &known);

	error_set("the keyword '%s' is not supported%s", name,
		  *near && !text_equal(name, "allOf") ? near
						      : "; remove it, or see errand-agent(5)");
	free(near);
	list_free(&known);
	return -1;
}

/* Up to draft 7 whatever stands beside a $ref is ignored, and since then it applies. */
static bool is_ambiguous(const struct compiler *compiler, json_object *schema,
			 const struct keyword *keyword)
{
	const char *draft = json_get_text(compiler->top, "$schema");

	return json_get(schema, "$ref") && !(draft && strstr(draft, "/draft/20")) &&
	       keyword->read != read_reference && keyword->read != read_definitions &&
	       keyword->read != read_id;
}

static int read_keywords(struct compiler *compiler, struct constraint *constraint,
			 json_object *schema)
{
	struct json_object_iter member;
	size_t length = compiler->place.length;

	json_object_object_foreachC(schema, member)
	{
		const struct keyword *keyword = find_keyword(member.key);

		if (text_find(annotations, COUNT_OF(annotations), member.key) >= 0 ||
		    text_after(member.key, "x-"))
			continue;
		if (!keyword)
			return refuse_keyword(member.key);
		if (is_ambiguous(compiler, schema, keyword))
			return error_set(
				"drafts differ on '%s' beside $ref; move it into the target, or name draft 2020-12 in $schema",
				member.key);
		constraint_add_step(&compiler->place, member.key);
		compiler->keyword = keyword;
		if (keyword->read(compiler, constraint, member.val) < 0)
			return -1;
		buffer_truncate(&compiler->place, length);
	}
	return 0;
}

static int compile(struct compiler *compiler, json_object *schema, struct constraint **result)
{
	bool simple = json_object_is_type(schema, json_type_boolean);

	if (!simple && !json_object_is_type(schema, json_type_object))
		return error_set(
			"it is not a schema; write an object such as {\"type\": \"string\"}");

	struct constraint *constraint = xcalloc(1, sizeof(*constraint));

	*APPEND(compiler->constraints->items, compiler->constraints->count) = *result = constraint;
	json_object_set_userdata(schema, constraint, NULL);
	constraint->never = simple && !json_object_get_boolean(schema);
	if (json_get(schema, "$ref"))
		constraint->place = xstrdup(buffer_text(&compiler->place));
	return simple ? 0 : read_keywords(compiler, constraint, schema);
}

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

static int blame(struct compiler *compiler, const struct constraint *constraint, const char *what)
{
	buffer_add_text(&compiler->place, constraint->place);
	return error_set("the $ref '%s' %s", constraint->reference, what);
}

static int resolve(struct compiler *compiler, struct constraint *constraint)
{
	char *pointer = decode_fragment(constraint->reference + 1);
	json_object *target = NULL;

	if (json_pointer_get(compiler->top, pointer, &target) == 0 &&
	    (json_object_is_type(target, json_type_object) ||
	     json_object_is_type(target, json_type_boolean)))
		constraint->target = constraint_of(target);
	free(pointer);
	return constraint->target
		       ? 0
		       : blame(compiler, constraint, "leads to no schema; define it in $defs");
}

/*
 * Follows the steps that stay on the same value, since a circle of them would never end. `via` is
 * the last constraint with a $ref on the way here.
 */
static int refuse_circles(struct compiler *compiler, struct constraint *constraint,
			  const struct constraint *via)
{
	if (constraint->visit == CONSTRAINT_VISITED)
		return 0;
	if (constraint->visit == CONSTRAINT_VISITING && via)
		return blame(compiler, via,
			     "leads back to itself; recur only through properties or items");
	constraint->visit = CONSTRAINT_VISITING;
	if (constraint->target && refuse_circles(compiler, constraint->target, constraint) < 0)
		return -1;
	for (size_t i = 0; i < constraint->alternative_count; i++)
		if (refuse_circles(compiler, constraint->alternatives[i], via) < 0)
			return -1;
	constraint->visit = CONSTRAINT_VISITED;
	return 0;
}

int keywords_compile(json_object *schema, struct constraints *constraints)
{
	struct compiler compiler = { .top = schema, .constraints = constraints };
	struct constraint *top;
	int status = compile(&compiler, schema, &top);

	for (size_t i = 0; i < constraints->count && status == 0; i++)
		if (constraints->items[i]->reference)
			status = resolve(&compiler, constraints->items[i]);
	for (size_t i = 0; i < constraints->count && status == 0; i++)
		status = refuse_circles(&compiler, constraints->items[i], NULL);
	if (status < 0)
		error_wrap("at %s", compiler.place.length ? compiler.place.data : "the top");
	buffer_free(&compiler.place);
	return status;
}

void keywords_free(struct constraints *constraints)
{
	for (size_t i = 0; i < constraints->count; i++) {
		struct constraint *constraint = constraints->items[i];

		pattern_free(constraint->pattern);
		free(constraint->bounds);
		free(constraint->alternatives);
		free(constraint->place);
		free(constraint);
	}
	free(constraints->items);
	*constraints = (struct constraints){ 0 };
}
