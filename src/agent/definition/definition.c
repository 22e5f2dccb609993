#include "agent/definition/definition.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/definition/frontmatter.h"
#include "agent/definition/toolset.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/textfile.h"

/* These reach listings and command lines, so they are short, printable and unlike an option. */
static int read_word(json_object *value, char **word)
{
	if (!value)
		return 0;
	if (!json_object_is_type(value, json_type_string))
		return error_set("it is not plain text; write one name");

	const char *text = json_object_get_string(value);
	char *clean = text_clean(text);
	bool fit = text_equal(clean, text) && *text != '-' &&
		   strlen(text) == (size_t)json_object_get_string_len(value) &&
		   strlen(text) <= DEFINITION_NAME_LIMIT;

	if (fit && *text) {
		free(*word);
		*word = xstrdup(text);
	}
	free(clean);
	return fit ? 0
		   : error_set(
			     "it is not a name; write one line of up to %d bytes, with no leading '-'",
			     DEFINITION_NAME_LIMIT);
}

static int read_name(struct definition *definition, json_object *value)
{
	return read_word(value, &definition->name);
}

static int read_driver(struct definition *definition, json_object *value)
{
	return read_word(value, &definition->driver);
}

static int read_model(struct definition *definition, json_object *value)
{
	if (value && strcasecmp(json_object_get_string(value), "inherit") == 0)
		return 0;
	return read_word(value, &definition->model);
}

static int read_access(struct definition *definition, json_object *value)
{
	return access_parse(value ? json_object_get_string(value) : "", &definition->access);
}

/* The other modes give more than the default, which a definition cannot, so they are ignored. */
static int read_permission_mode(struct definition *definition, json_object *value)
{
	if (value && !json_object_is_type(value, json_type_string))
		return error_set("it is not plain text; write one mode, such as plan");

	const char *mode = value ? json_object_get_string(value) : "";

	if (strcasecmp(mode, "plan") == 0) {
		definition->access = ACCESS_READ;
		return 0;
	}

	char *near = text_suggest(mode, &(struct list){ (char *[]){ "plan", NULL }, 1 });
	int status = *near ? error_set("unknown mode '%s'%s", mode, near) : 0;

	free(near);
	return status;
}

static int read_disable(struct definition *definition, json_object *value)
{
	bool disabled = false;

	(void)definition;
	if (toolset_parse_switch(value, &disabled) < 0)
		return -1;
	return disabled ? error_set("the agent is switched off; remove this line to use it") : 0;
}

/* In the order of reading: the name first, so that a bad file is listed under it. */
static const struct key {
	const char *name;
	int (*read)(struct definition *definition, json_object *value);
} keys[] = {
	{ "name", read_name },
	{ "disable", read_disable },
	{ "model", read_model },
	{ "driver", read_driver },
	{ "access", read_access },
	{ "permissionmode", read_permission_mode },
	{ "tools", toolset_allow },
	{ "allowedtools", toolset_allow },
	{ "disallowedtools", toolset_deny },
	{ "deniedtools", toolset_deny },
	{ "permission", toolset_permit },
	{ "permissions", toolset_permit },
};

static int read_key(struct definition *definition, const struct frontmatter *head,
		    const struct key *key)
{
	const struct frontmatter_field *field = frontmatter_find(head, key->name);
	json_object *value = NULL;

	if (!field)
		return 0;

	int status = frontmatter_value(field, &value) < 0 ? -1 : key->read(definition, value);

	json_object_put(value);
	return status < 0 ? error_wrap("line %d: %s", field->line, key->name) : 0;
}

/* An entry of a map that lost its indentation would otherwise be an unknown key, and ignored. */
static int check_stray_tool(const struct frontmatter_field *field)
{
	if (!toolset_is_common(field->key) || text_equal(field->key, "agent"))
		return 0;
	return error_set("line %d: '%s' names a tool; indent it under tools or permission",
			 field->line, field->key);
}

#define BLANKS " \t\n\v\f"

/* Without the blank lines around it; the first line keeps its indentation. */
static char *copy_prompt(const char *body)
{
	const char *start = body + strspn(body, BLANKS), *end = start + strlen(start);

	if (!*start)
		return NULL;
	while (start > body && start[-1] != '\n')
		start--;
	while (strchr(BLANKS, end[-1]))
		end--;
	return xstrndup(start, (size_t)(end - start));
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

static int read_text(struct definition *definition, const char *text)
{
	struct frontmatter head;
	int status = frontmatter_split(&head, text);

	if (status < 0) {
		char *cause = xstrdup(error_message());

		read_key(definition, &head, &keys[0]);
		error_set("%s", cause);
		free(cause);
	}
	for (size_t i = 0; i < COUNT_OF(keys) && status == 0; i++)
		status = read_key(definition, &head, &keys[i]);
	for (size_t i = 0; i < head.count && status == 0; i++)
		status = check_stray_tool(&head.fields[i]);

	const struct frontmatter_field *description = frontmatter_find(&head, "description");

	if (status == 0 && description)
		definition->description = frontmatter_prose(description);
	definition->prompt = copy_prompt(head.body);
	if (status == 0 && !head.count && !definition->prompt)
		status = error_set("it is empty; write the agent's prompt in it");
	frontmatter_free(&head);
	return check_encoding(text) < 0 ? -1 : status;
}

void definition_read(struct definition *definition, const char *path)
{
	const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
	const char *dot = strrchr(file, '.');
	char *text = textfile_read(path, DEFINITION_SIZE_LIMIT);

	*definition = (struct definition){
		.name = xstrndup(file, dot ? (size_t)(dot - file) : strlen(file)),
		.path = xstrdup(path),
	};
	if (!text || (read_text(definition, text) < 0 && error_wrap("%s", path) < 0))
		definition_fail(definition);
	free(text);
}

void definition_fail(struct definition *definition)
{
	struct definition failed = {
		.name = xstrdup(definition->name),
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
	free(definition->model);
	free(definition->driver);
	free(definition->folder_driver);
	free(definition->error);
	list_free(&definition->tools);
	list_free(&definition->denied_tools);
	*definition = (struct definition){ 0 };
}
