#include "agent/definition/codex_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "agent/definition/keys.h"
#include "base/error.h"
#include "base/text.h"
#include "base/toml.h"

/* If one of these were misspelt or misplaced, the agent would lose its prompt or its limits. */
static const char *const vital_keys[] = { "sandbox_mode", "developer_instructions" };

static char *normalize(const char *spelling)
{
	struct buffer key = { 0 };

	for (; *spelling; spelling++)
		if (!strchr("-_ ", *spelling))
			buffer_add_char(&key, (char)tolower((unsigned char)*spelling));
	return buffer_take(&key);
}

/* In TOML, a key that is typed at the end of the file belongs to the last [heading] above it. */
static int check_placement(json_object *value)
{
	struct json_object_iter member;

	if (json_object_is_type(value, json_type_array))
		for (size_t i = 0; i < json_object_array_length(value); i++)
			if (check_placement(json_object_array_get_idx(value, i)) < 0)
				return -1;
	if (!json_object_is_type(value, json_type_object))
		return 0;
	json_object_object_foreachC(value, member)
	{
		if (text_find(vital_keys, COUNT_OF(vital_keys), member.key) >= 0)
			return error_set(
				"'%s' is inside this table; move it above the first [heading]",
				member.key);
		if (check_placement(member.val) < 0)
			return -1;
	}
	return 0;
}

static int check_spelling(const char *spelling)
{
	struct list known = { 0 };

	for (size_t i = 0; i < COUNT_OF(vital_keys); i++)
		list_add(&known, vital_keys[i]);

	char *near = text_suggest(spelling, &known);
	int status = *near ? error_set("unknown key%s", near) : 0;

	free(near);
	list_free(&known);
	return status;
}

static int read_prose(char **prose, json_object *value)
{
	if (!json_object_is_type(value, json_type_string))
		return error_set("it is not text; write it between quotes");
	free(*prose);
	*prose = keys_copy_prose(json_object_get_string(value));
	return 0;
}

static int read_member(struct definition *definition, const char *spelling, json_object *value)
{
	char *key = normalize(spelling);
	int status = check_placement(value);

	if (status == 0 && text_equal(key, "developerinstructions"))
		status = read_prose(&definition->prompt, value);
	else if (status == 0 && text_equal(key, "description"))
		status = read_prose(&definition->description, value);
	else if (status == 0 && keys_has_reader(key))
		status = keys_read(definition, key, spelling, value);
	else if (status == 0 && (status = check_spelling(spelling)) == 0)
		keys_skip(definition, key, spelling);
	free(key);
	return status;
}

static int read_members(struct definition *definition, json_object *table, json_object *lines)
{
	struct json_object_iter member;

	if (!json_object_object_length(table))
		return error_set("it is empty; write the agent's developer_instructions in it");

	/* The name comes first, so that a bad file is listed under it. */
	keys_read(definition, "name", "name", json_get(table, "name"));
	json_object_object_foreachC(table, member)
	{
		if (read_member(definition, member.key, member.val) < 0)
			return error_wrap("line %d: %s",
					  json_object_get_int(json_get(lines, member.key)),
					  member.key);
	}
	return 0;
}

int codex_file_read(struct definition *definition, const char *text)
{
	json_object *lines, *table = toml_parse(text, &lines);
	int status = table ? read_members(definition, table, lines) : -1;

	json_object_put(table);
	json_object_put(lines);
	return status;
}
