#include "agent/driver/driver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/driver/engine.h"
#include "base/file.h"
#include "base/text.h"
#include "base/textfile.h"

#define SUFFIX ".yaml"

enum {
	SIZE_LIMIT = 128 * 1024
};

enum key {
	KEY_PROGRAM,
	KEY_TESTED,
	KEY_OLDEST,
	KEY_VERSION,
	KEY_LIVE,
	KEY_SILENT,
	KEY_ABRUPT,
	KEY_SANDBOX,
	KEY_ESCAPE,
	KEY_GREETING,
	KEY_MESSAGE,
	KEY_LOGINS,
	KEY_PROTECT,
	KEY_FIND,
	KEY_TOOLS,
	KEY_COMMAND,
	KEY_ATTACH,
	KEY_EVENTS,
	KEY_FAULTS,
	KEY_PROTOCOL,
	KEY_MODES,
	KEY_APPROVE,
	KEY_ASK,
	KEY_COUNT
};

static const char *const key_names[KEY_COUNT] = {
	[KEY_PROGRAM] = "program",   [KEY_TESTED] = "tested",	[KEY_VERSION] = "version",
	[KEY_LIVE] = "live",	     [KEY_SILENT] = "silent",	[KEY_ESCAPE] = "escape",
	[KEY_GREETING] = "greeting", [KEY_MESSAGE] = "message", [KEY_TOOLS] = "tools",
	[KEY_COMMAND] = "command",   [KEY_EVENTS] = "events",	[KEY_FAULTS] = "faults",
	[KEY_ABRUPT] = "abrupt",     [KEY_ATTACH] = "attach",	[KEY_LOGINS] = "logins",
	[KEY_PROTECT] = "protect",   [KEY_FIND] = "find",	[KEY_SANDBOX] = "sandbox",
	[KEY_PROTOCOL] = "protocol", [KEY_MODES] = "modes",	[KEY_APPROVE] = "approve",
	[KEY_ASK] = "ask",	     [KEY_OLDEST] = "oldest",
};

static int read_text(const struct yaml *node, const char **text)
{
	*text = node->text;
	if (yaml_expect(node, YAML_TEXT) < 0)
		return -1;
	return **text ? 0 : yaml_error(node, "'%s' is empty; give it a value", node->key);
}

static int read_version(struct driver *driver, const struct yaml *node)
{
	if (yaml_expect(node, YAML_LIST) < 0)
		return -1;
	return yaml_texts(node, &driver->version_arguments);
}

static int read_list(const struct yaml *node, struct list *list)
{
	const struct yaml *item;

	if (yaml_texts(node, &item) < 0)
		return -1;
	for (; item; item = yaml_next(node, item))
		list_add(list, item->text);
	return 0;
}

static int read_find(struct driver *driver, const struct yaml *node)
{
	if (yaml_expect(node, YAML_MAP) < 0)
		return -1;
	for (const struct yaml *member = node->first, *path; member; member = member->next)
		if (yaml_texts(member, &path) < 0)
			return -1;
	driver->traits.find = node->first;
	return 0;
}

static int read_input(struct driver *driver, const struct yaml *node,
		      const struct template **template)
{
	static const char *const variables[] = { "text", "uuid" };

	*template = template_compile(&driver->arena, node,
				     (struct word_set){ variables, COUNT_OF(variables) });
	if (!*template)
		return -1;
	if (template == &driver->message && !template_uses(*template, "text"))
		return yaml_error(node, "'message' leaves the message out; add ${text|json}");
	return 0;
}

static int read_tools(struct driver *driver, const struct yaml *node)
{
	if (yaml_expect(node, YAML_MAP) < 0)
		return -1;
	for (const struct yaml *level = node->first; level; level = level->next) {
		int access = yaml_choose(level, "access", level->key, access_names, ACCESS_COUNT);

		if (access < 0 || yaml_expect(level, YAML_MAP) < 0)
			return -1;
		for (const struct yaml *tool = level->first, *own; tool; tool = tool->next) {
			if (yaml_texts(tool, &own) < 0)
				return -1;
			for (; own; own = yaml_next(tool, own))
				*APPEND(driver->tools, driver->tool_count) =
					(struct driver_tool){ tool->key, own->text, access };
		}
	}
	return 0;
}

static int read_member(struct driver *driver, const struct yaml *node)
{
	switch (yaml_choose(node, "key", node->key, key_names, KEY_COUNT)) {
	case KEY_PROGRAM:
		return read_text(node, &driver->traits.program);
	case KEY_TESTED:
		return read_text(node, &driver->traits.version);
	case KEY_OLDEST:
		return read_text(node, &driver->traits.oldest);
	case KEY_VERSION:
		return read_version(driver, node);
	case KEY_LIVE:
		return yaml_bool(node, &driver->traits.live);
	case KEY_SILENT:
		return yaml_bool(node, &driver->traits.silent);
	case KEY_ABRUPT:
		return yaml_bool(node, &driver->traits.abrupt);
	case KEY_SANDBOX:
		return yaml_bool(node, &driver->traits.has_sandbox);
	case KEY_ESCAPE:
		return read_text(node, &driver->escape);
	case KEY_GREETING:
		return read_input(driver, node, &driver->greeting);
	case KEY_MESSAGE:
		return read_input(driver, node, &driver->message);
	case KEY_LOGINS:
		return read_list(node, &driver->logins);
	case KEY_PROTECT:
		return read_list(node, &driver->protected);
	case KEY_FIND:
		return read_find(driver, node);
	case KEY_TOOLS:
		return read_tools(driver, node);
	case KEY_COMMAND:
		return rule_compile(&driver->arena, node, &command_grammar, &driver->command);
	case KEY_ATTACH:
		return rule_compile(&driver->arena, node, &attach_grammar, &driver->attach);
	case KEY_EVENTS:
		return rule_compile(&driver->arena, node, &events_grammar, &driver->events);
	case KEY_PROTOCOL:
	case KEY_MODES:
	case KEY_APPROVE:
		return protocol_settings_read(&driver->traits.protocol, node);
	case KEY_ASK:
		return protocol_settings_read_ask(&driver->ask, node);
	case KEY_FAULTS:
		return rule_compile(&driver->arena, node, &diagnosis_grammar, &driver->faults);
	default:
		return -1;
	}
}

/* Returns "" for a protocol that has no rules of its own. */
static const char *protocol_rules(const char *name)
{
	for (const struct driver_source *source = protocol_sources; source->name; source++)
		if (strcmp(source->name, name) == 0)
			return (const char *)source->text;
	return "";
}

/* Adds the rules that read a two-way protocol's messages. They are built in, and so are valid. */
static void adopt_protocol(struct driver *driver)
{
	enum protocol_kind kind = driver->traits.protocol.kind;

	if (kind == PROTOCOL_STREAM)
		return;

	const char *text =
		arena_printf(&driver->arena, "%s%s", protocol_rules(protocol_names[kind]),
			     protocol_rules("notes"));

	if (rule_compile(&driver->arena, yaml_parse(&driver->arena, text), &events_grammar,
			 &driver->protocol_events) < 0)
		abort();
	rule_want(driver->protocol_events, &driver->filter, &driver->arena);
	if (protocol_is_rpc(kind)) {
		driver->traits.live = false;
		driver->message = driver->greeting = NULL;
		driver->confirms = true;
	}
}

static int read_protocol(struct driver *driver, const struct yaml *root)
{
	struct protocol_settings *protocol = &driver->traits.protocol;

	if (protocol_settings_finish(protocol) < 0)
		return -1;
	if (protocol_is_rpc(protocol->kind) &&
	    (driver->traits.live || driver->message || driver->greeting))
		return yaml_error(root,
				  "'live', 'message' and 'greeting' are not for %s; remove them",
				  protocol_names[protocol->kind]);
	if (driver->ask.kind == PROTOCOL_STREAM)
		driver->ask = *protocol;
	driver->needs_mode = protocol->kind == PROTOCOL_ACP;
	driver->confirms = rule_has_verb(driver->events, "taken");
	adopt_protocol(driver);
	return 0;
}

static int read_driver(struct driver *driver, const char *text)
{
	const struct yaml *root = yaml_parse(&driver->arena, text);
	struct driver_traits *traits = &driver->traits;

	if (!root || yaml_expect(root, YAML_MAP) < 0)
		return -1;
	for (const struct yaml *node = root->first; node; node = node->next)
		if (read_member(driver, node) < 0)
			return -1;
	if (!traits->program)
		return yaml_error(root, "'program' is missing; name the CLI to run");
	if (read_protocol(driver, root) < 0)
		return -1;
	if (!protocol_is_rpc(traits->protocol.kind) && !rule_has_verb(driver->events, "final"))
		return yaml_error(root, "no run could succeed; add 'final' to a rule in 'events'");
	if (traits->live && (!driver->message || !driver->confirms))
		return yaml_error(root, "'live' is not enough; add 'message' and a 'taken' rule");
	return 0;
}

static void derive_traits(struct driver *driver)
{
	struct driver_traits *traits = &driver->traits;

	list_add(&traits->version_argv, traits->program);
	for (const struct yaml *word = driver->version_arguments; word; word = word->next)
		list_add(&traits->version_argv, word->text);
	if (!driver->version_arguments)
		list_add(&traits->version_argv, "--version");
	traits->reports_tools = driver->protocol_events ||
				rule_has_verb(driver->events, "tool_start") ||
				rule_has_verb(driver->events, "tool_end");
	traits->reports_tokens = rule_has_verb(driver->events, "output_tokens") ||
				 rule_has_verb(driver->events, "turn_tokens") ||
				 rule_has_verb(driver->events, "session_tokens");
	traits->reports_cost = rule_has_verb(driver->events, "cost") ||
			       rule_has_verb(driver->events, "turn_cost") ||
			       rule_has_verb(driver->events, "session_cost");
}

static struct driver *parse(const char *name, const char *path, const char *text)
{
	struct driver *driver = xcalloc(1, sizeof(*driver));

	driver->traits.name = arena_strdup(&driver->arena, name);
	driver->traits.path = arena_strdup(&driver->arena, path);
	if (read_driver(driver, text) == 0) {
		derive_traits(driver);
		rule_want(driver->events, &driver->filter, &driver->arena);
		driver->override = path ? arena_strdup(&driver->arena, text) : NULL;
		return driver;
	}
	error_set("%s:%s", path ? path : name, error_message());
	driver_free(driver);
	return NULL;
}

/* NULL without a home. */
static char *user_path(const char *name, const char *suffix)
{
	char *directory = file_xdg_directory("XDG_CONFIG_HOME", ".config");
	char *path = directory ? xasprintf("%s/drivers/%s%s", directory, name, suffix) : NULL;

	free(directory);
	return path;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_user_names(struct list *names)
{
	struct list files = { 0 };
	char *directory = user_path("", "");

	if (directory)
		(void)file_list(AT_FDCWD, directory, &files);
	for (size_t i = 0; i < files.count; i++) {
		char *name = files.items[i], *dot = strrchr(name, '.');

		if (*name == '.' || !text_equal(dot, SUFFIX))
			continue;
		*dot = '\0';
		list_add_once(names, name);
	}
	list_free(&files);
	free(directory);
}

void driver_names(struct list *names)
{
	for (const struct driver_source *source = driver_sources; source->name; source++)
		list_add_once(names, source->name);
	add_user_names(names);
	if (names->items)
		qsort(names->items, names->count, sizeof(*names->items), compare_names);
}

static struct driver *load_built_in(const char *name)
{
	struct list names = { 0 };

	for (const struct driver_source *source = driver_sources; source->name; source++)
		if (strcmp(source->name, name) == 0)
			return parse(name, NULL, (const char *)source->text);
	driver_names(&names);

	char *hint = text_suggest(name, &names), *all = list_join(&names, ", ");

	error_set("no driver is named '%s'%s%s", name, *hint ? hint : "; use one of ",
		  *hint ? "" : all);
	free(hint);
	free(all);
	list_free(&names);
	return NULL;
}

static struct driver *load_file(const char *name, const char *path)
{
	char *text = textfile_read(path, SIZE_LIMIT);
	struct driver *driver = text ? parse(name, path, text) : NULL;

	free(text);
	return driver;
}

static bool exists(const char *path)
{
	struct stat status;

	return path && lstat(path, &status) == 0;
}

struct driver *driver_load(const char *name)
{
	if (*name == '.' || strchr(name, '/'))
		return load_built_in(name);

	char *path = user_path(name, SUFFIX), *misnamed = user_path(name, ".yml");
	struct driver *driver = NULL;

	if (exists(path))
		driver = load_file(name, path);
	else if (exists(misnamed))
		error_set("%s is not read; rename it to %s" SUFFIX, misnamed, name);
	else
		driver = load_built_in(name);
	free(path);
	free(misnamed);
	return driver;
}

struct driver *driver_restore(const char *name, const char *text)
{
	if (!text)
		return load_built_in(name);

	char *path = user_path(name, SUFFIX);
	struct driver *driver = parse(name, path ? path : name, text);

	free(path);
	return driver;
}

static void add_guarded(struct driver *driver, struct list *logins, struct list *protected)
{
	if (driver) {
		list_add_all(logins, &driver->logins);
		list_add_all(protected, &driver->protected);
	}
	driver_free(driver);
}

/* A built-in driver counts even if a file of the user's replaces it. */
void driver_list_guarded(struct list *logins, struct list *protected)
{
	struct list names = { 0 };

	for (const struct driver_source *source = driver_sources; source->name; source++)
		add_guarded(load_built_in(source->name), logins, protected);
	add_user_names(&names);
	for (size_t i = 0; i < names.count; i++)
		add_guarded(driver_load(names.items[i]), logins, protected);
	list_free(&names);
}

const char *driver_override(const struct driver *driver)
{
	return driver->override;
}

const struct driver_traits *driver_traits(const struct driver *driver)
{
	return &driver->traits;
}

enum access driver_tool_access(const struct driver *driver, const char *name)
{
	for (size_t i = 0; i < driver->tool_count; i++)
		if (strcmp(driver->tools[i].own, name) == 0)
			return driver->tools[i].access;
	return ACCESS_UNSET;
}

void driver_enable_ask(struct driver *driver)
{
	bool changes = driver->ask.kind != driver->traits.protocol.kind;

	driver->traits.protocol = driver->ask;
	if (changes)
		adopt_protocol(driver);
}

void driver_free(struct driver *driver)
{
	if (!driver)
		return;
	list_free(&driver->traits.version_argv);
	list_free(&driver->logins);
	list_free(&driver->protected);
	free(driver->tools);
	arena_free(&driver->arena);
	free(driver);
}
