#include "agent/definition/keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/definition/toolset.h"
#include "base/error.h"
#include "base/text.h"

#define BLANKS " \t\n\v\f"

/* These say how a CLI lists the agent or when it picks it. They change nothing in a run. */
static const char *const descriptive_keys[] = {
	"argumenthint",	 "author",	"category",
	"color",	 "description", "disablemodelinvocation",
	"displayname",	 "emoji",	"hidden",
	"icon",		 "infer",	"license",
	"metadata",	 "mode",	"nicknamecandidates",
	"tags",		 "target",	"title",
	"userinvocable", "version",
};

/* "" for a value that is not text. */
static const char *text_of(json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

/* Names reach listings and command lines, so they are short, printable and unlike an option. */
static int check_word(const char *text, size_t length)
{
	char *clean = text_clean(text);
	bool fit = text_equal(clean, text) && *text != '-' && strlen(text) == length &&
		   length <= DEFINITION_NAME_LIMIT;

	free(clean);
	return fit ? 0
		   : error_set(
			     "it is not a name; write one line of up to %d bytes, with no leading '-'",
			     DEFINITION_NAME_LIMIT);
}

static int expect_text(json_object *value)
{
	if (value && !json_object_is_type(value, json_type_string))
		return error_set("it is not plain text; write one name");
	return 0;
}

static int read_word(json_object *value, char **word)
{
	const char *text = text_of(value);

	if (expect_text(value) < 0 ||
	    check_word(text, (size_t)json_object_get_string_len(value)) < 0)
		return -1;
	if (*text) {
		free(*word);
		*word = xstrdup(text);
	}
	return 0;
}

/* Takes a list, or text with commas. */
static int read_words(json_object *value, struct list *words)
{
	bool many = json_object_is_type(value, json_type_array);
	size_t before = words->count;

	for (size_t i = 0; i < (many ? json_object_array_length(value) : 1); i++) {
		json_object *item = many ? json_object_array_get_idx(value, i) : value;

		if (expect_text(item) < 0)
			return -1;
		if (strlen(text_of(item)) != (size_t)json_object_get_string_len(item))
			return error_set("it holds a NUL; remove it");
		list_split(words, text_of(item), ",");
	}
	if (words->count > DEFINITION_LIST_LIMIT)
		return error_set("it has over %d names; name fewer", DEFINITION_LIST_LIMIT);
	for (size_t i = before; i < words->count; i++)
		if (check_word(words->items[i], strlen(words->items[i])) < 0)
			return -1;
	return 0;
}

static int read_name(struct definition *definition, json_object *value)
{
	return read_word(value, &definition->name);
}

static int read_driver(struct definition *definition, json_object *value)
{
	return read_word(value, &definition->driver);
}

static int add_models(struct list *models, json_object *value)
{
	struct list named = { 0 };
	int status = read_words(value, &named);

	for (size_t i = 0; i < named.count && status == 0; i++)
		if (strcasecmp(named.items[i], "inherit") != 0)
			list_add_once(models, named.items[i]);
	list_free(&named);
	return status;
}

static int read_model(struct definition *definition, json_object *value)
{
	return add_models(&definition->models, value);
}

static int read_fallback_models(struct definition *definition, json_object *value)
{
	return add_models(&definition->fallbacks, value);
}

static int read_effort(struct definition *definition, json_object *value)
{
	bool on;

	if (strcasecmp(text_of(value), "inherit") == 0)
		return 0;
	if (!text_switch(text_of(value), &on)) {
		if (read_word(value, &definition->effort) < 0)
			return -1;
		for (char *at = definition->effort; at && *at; at++)
			*at = (char)tolower((unsigned char)*at);
	} else if (!on) {
		free(definition->effort);
		definition->effort = xstrdup("off");
	}
	return 0;
}

static int read_isolation(struct definition *definition, json_object *value)
{
	definition->worktree = strcasecmp(text_of(value), "worktree") == 0;
	return definition->worktree || !value || strcasecmp(text_of(value), "none") == 0 ? 0 : -1;
}

static void lower_access(struct definition *definition, enum access access)
{
	if (definition->access == ACCESS_UNSET || access < definition->access)
		definition->access = access;
}

static int read_access(struct definition *definition, json_object *value)
{
	enum access access;

	if (access_parse(value ? json_object_get_string(value) : "", &access) < 0)
		return -1;
	lower_access(definition, access);
	return 0;
}

static int read_sandbox_mode(struct definition *definition, json_object *value)
{
	static const char *const modes[ACCESS_COUNT] = {
		[ACCESS_READ] = "read-only",
		[ACCESS_EDIT] = "workspace-write",
		[ACCESS_FULL] = "danger-full-access",
	};
	int access = text_find(modes, ACCESS_COUNT, text_of(value));

	if (access < 0)
		return error_set(
			"it is not a mode; write read-only, workspace-write or danger-full-access");
	lower_access(definition, (enum access)access);
	return 0;
}

/* A job already accepts edits and asks nothing. The other modes give more, which a file cannot. */
static int read_permission_mode(struct definition *definition, json_object *value)
{
	static const char *const usual[] = { "", "default", "acceptEdits", "dontAsk" };
	const char *mode = text_of(value);

	if (expect_text(value) < 0)
		return error_set("it is not plain text; write one mode, such as plan");
	if (strcasecmp(mode, "plan") == 0) {
		lower_access(definition, ACCESS_READ);
		return 0;
	}

	char *near = text_suggest(mode, &(struct list){ (char *[]){ "plan", NULL }, 1 });
	int status = *near ? error_set("unknown mode '%s'%s", mode, near) : 0;

	if (text_find(usual, COUNT_OF(usual), mode) < 0)
		list_add(&definition->unused_keys, "permissionMode");
	free(near);
	return status;
}

/* Any value but "disabled" leaves the choice to the person's own settings. */
static int read_web_search(struct definition *definition, json_object *value)
{
	if (!text_equal(text_of(value), "disabled"))
		return -1;
	list_add_once(&definition->denied_tools, "websearch");
	return 0;
}

static int read_approval_policy(struct definition *definition, json_object *value)
{
	(void)definition;
	return text_equal(text_of(value), "never") ? 0 : -1;
}

/* A map describes servers. In Claude Code's list, a name refers to one of the person's. */
static int read_servers(struct definition *definition, json_object *value)
{
	struct json_object_iter server;

	if (json_object_is_type(value, json_type_array)) {
		for (size_t i = 0; i < json_object_array_length(value); i++)
			if (read_servers(definition, json_object_array_get_idx(value, i)) < 0)
				return -1;
		return 0;
	}
	if (json_object_is_type(value, json_type_object)) {
		json_object_object_foreachC(value, server)
		{
			list_add(&definition->own_servers, server.key);
		}
		return 0;
	}

	struct list names = { 0 };
	int status = read_words(value, &names);

	for (size_t i = 0; i < names.count && status == 0; i++) {
		if (strpbrk(names.items[i], " (") ||
		    definition->servers.count >= DEFINITION_LIST_LIMIT)
			status = -1;
		else
			list_add(&definition->servers, names.items[i]);
	}
	list_free(&names);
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

static int read_kind(struct definition *definition, json_object *value)
{
	(void)definition;
	if (text_equal(text_of(value), "remote"))
		return error_set("errand runs no remote agent; ask gemini itself to call it");
	return 0;
}

static const struct key {
	const char *name;
	int (*read)(struct definition *definition, json_object *value);
	bool strict; /* a reader that is not strict may fail without setting an error */
} keys[] = {
	{ "name", read_name, true },
	{ "disable", read_disable, true },
	{ "kind", read_kind, true },
	{ "driver", read_driver, true },
	{ "model", read_model, true },
	{ "fallbackmodels", read_fallback_models, false },
	{ "effort", read_effort, false },
	{ "modelreasoningeffort", read_effort, false },
	{ "reasoningeffort", read_effort, false },
	{ "thinking", read_effort, false },
	{ "thinkinglevel", read_effort, false },
	{ "isolation", read_isolation, false },
	{ "access", read_access, true },
	{ "sandboxmode", read_sandbox_mode, true },
	{ "permissionmode", read_permission_mode, true },
	{ "approvalpolicy", read_approval_policy, false },
	{ "websearch", read_web_search, false },
	{ "mcpservers", read_servers, false },
	{ "tools", toolset_allow, true },
	{ "allowedtools", toolset_allow, true },
	{ "disallowedtools", toolset_deny, true },
	{ "deniedtools", toolset_deny, true },
	{ "permission", toolset_permit, true },
	{ "permissions", toolset_permit, true },
};

static const struct key *find_key(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (strcmp(keys[i].name, name) == 0)
			return &keys[i];
	return NULL;
}

bool keys_has_reader(const char *key)
{
	return find_key(key) != NULL;
}

bool keys_is_strict(const char *key)
{
	const struct key *found = find_key(key);

	return found && found->strict;
}

int keys_read(struct definition *definition, const char *key, const char *spelling,
	      json_object *value)
{
	const struct key *found = find_key(key);

	if (found && found->read(definition, value) == 0)
		return 0;
	if (found && found->strict)
		return -1;
	keys_skip(definition, key, spelling);
	return 0;
}

void keys_skip(struct definition *definition, const char *key, const char *spelling)
{
	if (text_find(descriptive_keys, COUNT_OF(descriptive_keys), key) < 0)
		list_add(&definition->unused_keys, spelling);
}

void keys_finish(struct definition *definition)
{
	/* With no model before it, the first fallback would replace the CLI's default. */
	if (!definition->models.count && definition->fallbacks.count)
		list_add(&definition->unused_keys, "fallbackModels");
	for (size_t i = 0; i < definition->fallbacks.count && definition->models.count; i++)
		list_add_once(&definition->models, definition->fallbacks.items[i]);
	definition->model = definition->models.count ? definition->models.items[0] : NULL;
}

/* The first line keeps its indentation. */
char *keys_copy_prose(const char *text)
{
	const char *start = text + strspn(text, BLANKS), *end = start + strlen(start);

	if (!*start)
		return NULL;
	while (start > text && start[-1] != '\n')
		start--;
	while (strchr(BLANKS, end[-1]))
		end--;
	return xstrndup(start, (size_t)(end - start));
}
