#include "agent/definition/definition.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/definition/codex_file.h"
#include "agent/definition/frontmatter.h"
#include "agent/definition/keys.h"
#include "agent/definition/toolset.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/textfile.h"

static int read_field(struct definition *definition, const struct frontmatter_field *field)
{
	char *spelling = frontmatter_spelling(field);
	json_object *value = NULL;
	int status = 0;

	if (keys_has_reader(field->key) && frontmatter_value(field, &value) == 0)
		status = keys_read(definition, field->key, spelling, value);
	else if (keys_is_strict(field->key))
		status = -1;
	else
		keys_skip(definition, field->key, spelling);
	json_object_put(value);
	free(spelling);
	return status < 0 ? error_wrap("line %d: %s", field->line, field->key) : 0;
}

/* An entry of a map that lost its indentation would otherwise be an unknown key, and ignored. */
static int check_stray_tool(const struct frontmatter_field *field)
{
	if (!toolset_is_common(field->key) || text_equal(field->key, "agent"))
		return 0;
	return error_set("line %d: '%s' names a tool; indent it under tools or permission",
			 field->line, field->key);
}

static int check_encoding(const char *text)
{
	struct buffer valid = { 0 };
	int line = 1;
	size_t at = 0;

	text_add_utf8(&valid, text, strlen(text));
	for (; text[at] && text[at] == valid.data[at]; at++)
		line += text[at] == '\n';

	bool same = valid.length == strlen(text);

	buffer_free(&valid);
	return same ? 0 : error_set("line %d is not UTF-8; save the file as UTF-8", line);
}

/* Reads the name even of a bad file, so that its error is listed under that name. */
static void read_name_early(struct definition *definition, const struct frontmatter *head)
{
	const struct frontmatter_field *name = frontmatter_find(head, "name");
	char *cause = xstrdup(error_message());

	if (name)
		read_field(definition, name);
	error_set("%s", cause);
	free(cause);
}

static int read_markdown(struct definition *definition, const char *text)
{
	struct frontmatter head;
	int status = frontmatter_split(&head, text);

	read_name_early(definition, &head);
	for (size_t i = 0; i < head.count && status == 0; i++)
		status = read_field(definition, &head.fields[i]);
	for (size_t i = 0; i < head.count && status == 0; i++)
		status = check_stray_tool(&head.fields[i]);

	const struct frontmatter_field *description = frontmatter_find(&head, "description");

	if (status == 0 && description)
		definition->description = frontmatter_prose(description);
	definition->prompt = keys_copy_prose(head.body);
	if (status == 0 && !head.count && !definition->prompt)
		status = error_set("it is empty; write the agent's prompt in it");
	frontmatter_free(&head);
	return status;
}

static int read_text(struct definition *definition, const char *text, bool toml)
{
	int status = toml ? codex_file_read(definition, text) : read_markdown(definition, text);

	keys_finish(definition);
	return check_encoding(text) < 0 ? -1 : status;
}

void definition_read(struct definition *definition, const char *path)
{
	const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
	const char *dot = strrchr(file, '.');
	char *text = textfile_read(path, DEFINITION_SIZE_LIMIT);
	bool toml = dot && strcasecmp(dot, ".toml") == 0;

	*definition = (struct definition){
		.name = xstrndup(file, dot ? (size_t)(dot - file) : strlen(file)),
		.path = xstrdup(path),
	};
	if (!text || (read_text(definition, text, toml) < 0 && error_wrap("%s", path) < 0))
		definition_fail(definition);
	free(text);
}

void definition_fail(struct definition *definition)
{
	struct definition failed = {
		.name = xstrdup(definition->name),
		.alias = xstrdup(definition->alias),
		.path = xstrdup(definition->path),
		.error = xstrdup(error_message()),
	};

	definition_free(definition);
	*definition = failed;
}

void definition_free(struct definition *definition)
{
	free(definition->name);
	free(definition->description);
	free(definition->path);
	free(definition->prompt);
	free(definition->alias);
	free(definition->effort);
	free(definition->driver);
	free(definition->folder_driver);
	free(definition->error);
	list_free(&definition->tools);
	list_free(&definition->denied_tools);
	list_free(&definition->partial_tools);
	list_free(&definition->tool_spellings);
	list_free(&definition->models);
	list_free(&definition->fallbacks);
	list_free(&definition->servers);
	list_free(&definition->own_servers);
	list_free(&definition->unused_keys);
	*definition = (struct definition){ 0 };
}
