#include "agent/definition/toolset.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/definition/tool_names.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#define SEPARATORS ",; \t\n"

/* What the CLIs have built in: to expand a denied wildcard, and to notice a misspelt denial. */
static const char *const common_tools[] = {
	"agent",	"bash",	     "batch",	 "codesearch", "edit",	"fetch",     "find",
	"glob",		"grep",	     "list",	 "ls",	       "lsp",	"multiedit", "notebookedit",
	"notebookread", "patch",     "question", "read",       "shell", "skill",     "task",
	"todoread",	"todowrite", "webfetch", "websearch",  "write",
};

/* In opencode's maps, to switch off write or edit is to switch off all of these. */
static const char *const writing_tools[] = { "write", "edit", "notebookedit" };

/* The tools that one key mentions. "*" stands for every tool. */
struct mentions {
	struct list whole;     /* named with no pattern, or switched on */
	struct list limited;   /* named with a pattern, or switched off */
	struct list partial;   /* each of those with one of its patterns, such as Bash(make:*) */
	struct list spellings; /* `whole`, with their case kept */
};

static int add_name(struct list *list, const char *text, size_t length)
{
	char *name = xstrndup(text, length);
	bool clean = length > 0, keep_case = text_after(name, TOOL_MCP_PREFIX);

	for (char *at = name; *at; at++) {
		clean = clean && (isalnum((unsigned char)*at) || strchr("_-.:/@*", *at));
		if (!keep_case)
			*at = (char)tolower((unsigned char)*at);
	}
	if (clean && !list_has(list, name))
		list_add(list, name);
	free(name);
	if (list->count > DEFINITION_LIST_LIMIT)
		return error_set("it names over %d tools; name fewer", DEFINITION_LIST_LIMIT);
	return clean ? 0
		     : error_set("'%.*s' is not a tool's name; write names such as Read, Grep",
				 (int)length, text);
}

/* `open` and `end` are the bounds of the "(pattern, pattern)" after the tool's name. */
static int add_patterns(struct mentions *mentions, const char *name, size_t length,
			const char *open, const char *end)
{
	char *tool = xstrndup(name, length), *inside = xstrndup(open + 1, (size_t)(end - open) - 2);
	bool shell = strcasecmp(tool, "bash") == 0 || tool_name_covers(tool, "bash");
	struct list patterns = { 0 };

	/* A pattern with brackets is set off by a space, so that no driver passes it on. */
	if (strchr(inside, '('))
		list_printf(&mentions->partial, "%s (%s)", tool, inside);
	else
		list_split(&patterns, inside, ",");
	for (size_t i = 0; i < patterns.count; i++)
		list_printf(&mentions->partial, "%s%s%s)", shell ? TOOL_COMMAND_PREFIX : tool,
			    shell ? "" : "(", patterns.items[i]);
	list_free(&patterns);
	free(inside);
	free(tool);
	if (mentions->partial.count > DEFINITION_LIST_LIMIT)
		return error_set("it has over %d patterns; write fewer", DEFINITION_LIST_LIMIT);
	return 0;
}

static int add_names(struct mentions *mentions, const char *text)
{
	while (text += strspn(text, SEPARATORS), *text) {
		size_t length = strcspn(text, SEPARATORS "(");
		const char *open = text + length + strspn(text + length, " "), *end = text + length;

		if (*open == '(') {
			end = open + 1;
			for (int depth = 1; depth > 0; end++) {
				if (!*end)
					return error_set(
						"a '(' is not closed; close it, and quote the entry");
				depth += (*end == '(') - (*end == ')');
			}
		}

		bool whole = *open != '(' || text_after(open, "(*)");

		if (add_name(whole ? &mentions->whole : &mentions->limited, text, length) < 0)
			return -1;
		if (whole && mentions->spellings.count < mentions->whole.count)
			list_add_owned(&mentions->spellings, xstrndup(text, length));
		if (!whole && add_patterns(mentions, text, length, open, end) < 0)
			return -1;
		text = end;
	}
	return 0;
}

/* Whether a list's item is one name in several words, as "Web Search" is and "Read Grep" is not. */
static bool is_one_name(const char *item)
{
	size_t length = strcspn(item, " ");

	for (size_t i = 0; i < COUNT_OF(common_tools); i++)
		if (strlen(common_tools[i]) == length &&
		    strncasecmp(common_tools[i], item, length) == 0)
			return false;
	return length > 0 && !strpbrk(item, ",;(_*") && strcasecmp(item, "all tools") != 0;
}

/* With `join_words`, an item such as "Web Search" is read as Web_Search. */
static int read_names(struct mentions *mentions, json_object *value, bool join_words)
{
	bool many = json_object_is_type(value, json_type_array);

	for (size_t i = 0; i < (many ? json_object_array_length(value) : 1); i++) {
		json_object *item = many ? json_object_array_get_idx(value, i) : value;

		if (!json_object_is_type(item, json_type_string))
			return error_set(
				"it is not a list of names; write Read, Grep, or [] for none");

		char *text = xstrdup(json_object_get_string(item));

		if (many && join_words && is_one_name(text))
			for (char *space; (space = strchr(text, ' '));)
				*space = '_';

		int status = add_names(mentions, text);

		free(text);
		if (status < 0)
			return -1;
	}
	return 0;
}

static void mentions_free(struct mentions *mentions)
{
	list_free(&mentions->whole);
	list_free(&mentions->limited);
	list_free(&mentions->partial);
	list_free(&mentions->spellings);
}

static void narrow(struct definition *definition, const struct list *allowed)
{
	struct list kept = { 0 };

	for (size_t i = 0; i < allowed->count; i++)
		if (!definition->narrowed || list_has(&definition->tools, allowed->items[i]))
			list_add(&kept, allowed->items[i]);
	list_free(&definition->tools);
	definition->tools = kept;
	definition->narrowed = true;
	if (!list_has(allowed, "bash"))
		list_free(&definition->partial_tools);
}

bool toolset_is_common(const char *name)
{
	return text_find(common_tools, COUNT_OF(common_tools), name) >= 0;
}

/* A misspelt allowance only gives less, but a misspelt denial would give more. */
static int check_spelling(const char *name)
{
	struct list alike = { 0 };

	if (toolset_is_common(name) || tool_name_is_alias(name) || strchr(name, '*'))
		return 0;
	for (size_t i = 0; i < COUNT_OF(common_tools); i++)
		if (common_tools[i][0] == name[0])
			list_add(&alike, common_tools[i]);

	char *near = text_suggest(name, &alike);
	int status = *near ? error_set("unknown tool '%s'%s", name, near) : 0;

	free(near);
	list_free(&alike);
	return status;
}

/*
 * To deny "*" leaves only the tools in `spared`. A narrower wildcard spares nothing: it goes on to
 * the driver, and denies every tool that it matches.
 */
static int deny(struct definition *definition, const struct list *names, const struct list *spared)
{
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];

		if (text_equal(name, "*")) {
			narrow(definition, spared);
			continue;
		}
		if (check_spelling(name) < 0)
			return -1;
		list_add_once(&definition->denied_tools, name);
		for (size_t j = 0; j < COUNT_OF(common_tools); j++)
			if (fnmatch(name, common_tools[j], 0) == 0)
				list_add_once(&definition->denied_tools, common_tools[j]);
	}
	return 0;
}

static void spread_writing(struct list *names, const struct list *others)
{
	if (!list_has(names, "write") && !list_has(names, "edit"))
		return;
	for (size_t i = 0; i < COUNT_OF(writing_tools); i++)
		if (!list_has(others, writing_tools[i]))
			list_add_once(names, writing_tools[i]);
}

static int read_map(struct definition *definition, json_object *map,
		    int (*parse)(json_object *value, bool *on))
{
	struct mentions mentions = { 0 };
	struct json_object_iter entry;
	int status = 0;

	json_object_object_foreachC(map, entry)
	{
		size_t length = strcspn(entry.key, "(");
		bool on = false;

		if (parse(entry.val, &on) < 0)
			status = error_wrap("%s", entry.key);
		else
			status = add_name(on && !entry.key[length] ? &mentions.whole
								   : &mentions.limited,
					  entry.key, length);
		if (status < 0)
			break;
	}
	spread_writing(&mentions.limited, &mentions.whole);
	if (status == 0)
		status = deny(definition, &mentions.limited, &mentions.whole);
	mentions_free(&mentions);
	return status;
}

int toolset_parse_switch(json_object *value, bool *on)
{
	if (json_object_is_type(value, json_type_string) &&
	    text_switch(json_object_get_string(value), on))
		return 0;
	return error_set("it is neither true nor false; write one of those");
}

/* Nobody is there to be asked, so "ask" denies. */
static int parse_action(json_object *value, bool *on)
{
	*on = true;
	if (json_object_is_type(value, json_type_object)) {
		struct json_object_iter rule;

		json_object_object_foreachC(value, rule)
		{
			bool allowed = false;

			if (parse_action(rule.val, &allowed) < 0)
				return -1;
			*on = *on && allowed;
		}
		*on = *on && json_get(value, "*");
		return 0;
	}

	const char *action = value ? json_object_get_string(value) : "";

	*on = strcasecmp(action, "allow") == 0;
	if (*on || strcasecmp(action, "ask") == 0 || strcasecmp(action, "deny") == 0)
		return 0;
	return error_set("it is not an action; write allow, ask or deny");
}

static bool means_all(const struct list *names)
{
	static const char *const phrases[] = { "all", "all tools", "inherit" };
	char *phrase = list_join(names, " ");
	bool all = list_has(names, "*") || text_find(phrases, COUNT_OF(phrases), phrase) >= 0;

	free(phrase);
	return all;
}

/* A pattern adds nothing to a tool that is also allowed whole. */
static void keep_partial_tools(struct definition *definition, const struct list *partial)
{
	for (size_t i = 0; i < partial->count; i++) {
		const char *entry = partial->items[i];
		char *tool = xstrndup(entry, strcspn(entry, " ("));
		bool whole = false;

		for (size_t j = 0; j < definition->tools.count; j++)
			whole |= tool_name_covers(definition->tools.items[j], tool);
		if (!whole)
			list_add_once(&definition->partial_tools, entry);
		free(tool);
	}
}

int toolset_allow(struct definition *definition, json_object *value)
{
	struct mentions mentions = { 0 };

	if (json_object_is_type(value, json_type_object))
		return read_map(definition, value, toolset_parse_switch);

	int status = read_names(&mentions, value, true);

	if (status == 0 && !means_all(&mentions.whole)) {
		bool had_shell = !definition->narrowed || list_has(&definition->tools, "bash");

		narrow(definition, &mentions.whole);
		list_add_all(&definition->tool_spellings, &mentions.spellings);
		if (had_shell)
			keep_partial_tools(definition, &mentions.partial);
	}
	mentions_free(&mentions);
	return status;
}

int toolset_deny(struct definition *definition, json_object *value)
{
	struct mentions mentions = { 0 };
	const struct list none = { 0 };
	int status = value ? read_names(&mentions, value, false) : 0;

	list_add_all(&mentions.limited, &mentions.whole);
	if (means_all(&mentions.whole))
		narrow(definition, &none);
	else if (status == 0)
		status = deny(definition, &mentions.limited, &none);
	mentions_free(&mentions);
	return status;
}

int toolset_permit(struct definition *definition, json_object *value)
{
	bool on = false;

	if (json_object_is_type(value, json_type_object))
		return read_map(definition, value, parse_action);
	if (parse_action(value, &on) < 0)
		return -1;
	if (!on)
		narrow(definition, &(struct list){ 0 });
	return 0;
}
