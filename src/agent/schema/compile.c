#include "agent/schema/compile.h"

#include <stdlib.h>
#include <string.h>

#include "agent/schema/keywords.h"
#include "agent/schema/references.h"
#include "base/error.h"
#include "base/text.h"

/*
 * Up to draft 7 whatever stands beside a $ref is ignored, and since then it applies. pydantic names
 * no draft, but its $defs came with the later ones.
 */
static bool is_ambiguous(const struct compiler *compiler, const struct use *use)
{
	const char *name = use->keyword->name;
	bool recent = *compiler->draft ? strstr(compiler->draft, "/draft/20") != NULL
				       : json_get(compiler->top, "$defs") != NULL;

	return json_get(use->schema, "$ref") && !recent && !text_equal(name, "$ref") &&
	       !text_equal(name, "$defs") && !text_equal(name, "definitions");
}

static int read_keywords(struct compiler *compiler, struct constraint *constraint,
			 json_object *schema)
{
	struct json_object_iter member;
	size_t length = compiler->place.length;

	json_object_object_foreachC(schema, member)
	{
		struct use use = { keywords_find(member.key), schema, member.val, constraint };

		if (keywords_is_annotation(member.key))
			continue;
		if (!use.keyword)
			return keywords_refuse(member.key);
		if (is_ambiguous(compiler, &use))
			return error_set(
				"drafts differ on '%s' beside $ref; move it into the target, or name draft 2020-12 in $schema",
				member.key);
		constraint_add_step(&compiler->place, member.key);
		if (use.keyword->read(compiler, &use) < 0)
			return -1;
		buffer_truncate(&compiler->place, length);
	}
	return 0;
}

int compile_here(struct compiler *compiler, json_object *schema, struct constraint **result)
{
	bool simple = json_object_is_type(schema, json_type_boolean);

	if (!simple && !json_object_is_type(schema, json_type_object))
		return error_set(
			"it is not a schema; write an object such as {\"type\": \"string\"}");

	struct constraint *constraint = xcalloc(1, sizeof(*constraint));
	bool has_id = schema != compiler->top &&
		      json_get(schema, strstr(compiler->draft, "draft-04") ? "id" : "$id");

	*APPEND(compiler->constraints->items, compiler->constraints->count) = *result = constraint;
	json_object_set_userdata(schema, constraint, NULL);
	constraint->json = schema;
	constraint->never = simple && !json_object_get_boolean(schema);
	if (json_get(schema, "$ref"))
		constraint->place = xstrdup(buffer_text(&compiler->place));
	compiler->ids += has_id;

	int status = simple ? 0 : read_keywords(compiler, constraint, schema);

	compiler->ids -= has_id;
	return status;
}

int compile_at(struct compiler *compiler, const char *key, json_object *schema,
	       struct constraint **result)
{
	size_t length = compiler->place.length;

	constraint_add_step(&compiler->place, key);
	if (compile_here(compiler, schema, result) < 0)
		return -1;
	buffer_truncate(&compiler->place, length);
	return 0;
}

int compile_schema(json_object *schema, struct constraints *constraints)
{
	const char *draft = json_get_text(schema, "$schema");
	struct compiler compiler = { schema, draft ? draft : "", .constraints = constraints };
	struct constraint *top;
	int status = compile_here(&compiler, schema, &top);

	if (status < 0)
		error_wrap("at %s", compiler.place.length ? compiler.place.data : "the top");
	buffer_free(&compiler.place);
	return status < 0 ? -1 : references_resolve(schema, constraints);
}

void compile_free(struct constraints *constraints)
{
	for (size_t i = 0; i < constraints->count; i++) {
		struct constraint *constraint = constraints->items[i];

		pattern_free(constraint->pattern);
		free(constraint->bounds);
		for (size_t j = 0; j < constraint->pattern_property_count; j++)
			pattern_free(constraint->pattern_properties[j].pattern);
		free(constraint->pattern_properties);
		free(constraint->dependencies);
		free(constraint->all_of.items);
		free(constraint->any_of.items);
		free(constraint->one_of.items);
		free(constraint->prefix.items);
		free(constraint->place);
		free(constraint);
	}
	free(constraints->items);
	*constraints = (struct constraints){ 0 };
}
