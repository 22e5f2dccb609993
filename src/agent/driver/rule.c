#include "agent/driver/rule.h"

#include <fnmatch.h>
#include <string.h>

#include "config/access.h"

/* One of the texts that a condition accepts. */
struct choice {
	const char *text;
	bool glob;
	struct choice *next;
};

struct condition {
	const struct path *path;
	struct choice *choices;
	bool bare; /* it asks only that a value be set */
	bool negated;
	struct condition *next;
};

struct action {
	const struct verb *verb;
	struct argument *arguments;
	struct action *next;
};

struct rule {
	struct condition *conditions;
	struct action *actions;
	const struct path *each;
	struct rule *children, *next;
};

enum keyword {
	KEY_WHEN,
	KEY_UNLESS,
	KEY_EACH,
	KEY_RULES,
	KEY_COUNT
};

static int compile_choices(struct arena *arena, const struct yaml *node, struct word_set words,
			   struct choice **last)
{
	const struct yaml *item;

	if (yaml_texts(node, &item) < 0)
		return -1;
	for (; item; item = yaml_next(node, item), last = &(*last)->next) {
		/* A misspelt level would quietly switch off the rule that enforces it. */
		if (words.names && strcmp(node->key, "access") == 0 &&
		    yaml_choose(item, "access", item->text, access_names, ACCESS_COUNT) < 0)
			return -1;
		*last = arena_alloc(arena, sizeof(**last));
		(*last)->text = item->text;
		(*last)->glob = strchr(item->text, '*');
	}
	return 0;
}

static int compile_conditions(struct arena *arena, const struct yaml *node, struct word_set words,
			      bool negated, struct rule *rule)
{
	struct condition **last = &rule->conditions;
	const struct yaml *item = node->first;
	bool map = node->type == YAML_MAP;

	if (!map && yaml_texts(node, &item) < 0)
		return -1;
	while (*last)
		last = &(*last)->next;
	for (; item; item = yaml_next(node, item), last = &(*last)->next) {
		*last = arena_alloc(arena, sizeof(**last));
		(*last)->negated = negated;
		(*last)->bare = !map;
		if (map && compile_choices(arena, item, words, &(*last)->choices) < 0)
			return -1;
		(*last)->path = path_compile(arena, item, map ? item->key : item->text, words);
		if (!(*last)->path)
			return -1;
	}
	return 0;
}

static bool is_plain_name(const char *name, enum operand operand)
{
	if (!*name || *name == '.' || *name == '/' || strpbrk(name, "= "))
		return false;
	return operand == OPERAND_FILES ? !strstr(name, "..") : !strchr(name, '/');
}

static struct argument *compile_argument(struct arena *arena, const struct yaml *node,
					 const struct verb *verb, struct word_set words)
{
	struct argument *argument = arena_alloc(arena, sizeof(*argument));
	bool keyed = verb->operand >= OPERAND_MAP;

	argument->key = node->key;
	argument->value = template_compile(arena, node, words);
	if (!argument->value)
		return NULL;
	if (verb->operand == OPERAND_SUM && !template_is_sum(argument->value)) {
		yaml_error(node, "'%s' takes a sum of paths; write $a or $a + $b", verb->name);
		return NULL;
	}
	if (verb->words.names) {
		argument->word = yaml_choose(node, keyed ? "key" : verb->name,
					     keyed ? node->key : node->text, verb->words.names,
					     verb->words.count);
	} else if (keyed && !is_plain_name(node->key, verb->operand)) {
		yaml_error(node, "'%s' is not a plain name; use no =, space, .. or leading dot",
			   node->key);
		return NULL;
	}
	return argument->word < 0 ? NULL : argument;
}

static int compile_action(struct arena *arena, const struct yaml *node, const struct verb *verb,
			  struct word_set words, struct rule *rule)
{
	struct action **last = &rule->actions;
	const struct yaml *item = node;

	if (verb->operand == OPERAND_SWITCH) {
		bool on = false;

		if (yaml_bool(node, &on) < 0)
			return -1;
		if (!on)
			return 0;
		item = NULL;
	} else if (verb->operand >= OPERAND_LIST) {
		if (yaml_expect(node, verb->operand == OPERAND_LIST ? YAML_LIST : YAML_MAP))
			return -1;
		item = node->first;
	}
	while (*last)
		last = &(*last)->next;
	*last = arena_alloc(arena, sizeof(**last));
	(*last)->verb = verb;
	for (struct argument **end = &(*last)->arguments; item; item = yaml_next(node, item)) {
		*end = compile_argument(arena, item, verb, words);
		if (!*end)
			return -1;
		end = &(*end)->next;
	}
	return 0;
}

static int compile_member(struct arena *arena, const struct yaml *node,
			  const struct grammar *grammar, const char *const *keys, struct rule *rule)
{
	int key = yaml_choose(node, "key", node->key, keys, KEY_COUNT + grammar->count);

	switch (key) {
	case -1:
		return -1;
	case KEY_WHEN:
	case KEY_UNLESS:
		return compile_conditions(arena, node, grammar->variables, key == KEY_UNLESS, rule);
	case KEY_EACH:
		if (yaml_expect(node, YAML_TEXT) < 0)
			return -1;
		rule->each = path_compile(arena, node, node->text, grammar->variables);
		return rule->each ? 0 : -1;
	case KEY_RULES:
		return rule_compile(arena, node, grammar, &rule->children);
	default:
		return compile_action(arena, node, &grammar->verbs[key - KEY_COUNT],
				      grammar->variables, rule);
	}
}

int rule_compile(struct arena *arena, const struct yaml *list, const struct grammar *grammar,
		 struct rule **rules)
{
	const char **keys = arena_alloc(arena, (KEY_COUNT + grammar->count) * sizeof(*keys));
	struct rule *last = NULL;

	keys[KEY_WHEN] = "when";
	keys[KEY_UNLESS] = "unless";
	keys[KEY_EACH] = "each";
	keys[KEY_RULES] = "rules";
	for (size_t i = 0; i < grammar->count; i++)
		keys[KEY_COUNT + i] = grammar->verbs[i].name;
	if (yaml_expect(list, YAML_LIST) < 0)
		return -1;
	for (const struct yaml *node = list->first; node; node = node->next) {
		struct rule *rule = arena_alloc(arena, sizeof(*rule));

		if (yaml_expect(node, YAML_MAP) < 0)
			return -1;
		for (const struct yaml *member = node->first; member; member = member->next)
			if (compile_member(arena, member, grammar, keys, rule) < 0)
				return -1;
		if (rule->each && !rule->children)
			return yaml_error(node, "'each' has nothing to run; add 'rules'");
		if (!rule->actions && !rule->children)
			return yaml_error(node, "this rule does nothing; add a verb or remove it");
		if (last && last->conditions && rule->conditions &&
		    path_equal(last->conditions->path, rule->conditions->path))
			rule->conditions->path = last->conditions->path;
		*rules = last = rule;
		rules = &rule->next;
	}
	return 0;
}

static bool is_set(json_object *value)
{
	if (json_object_is_type(value, json_type_array))
		return json_length(value) > 0;
	return json_object_is_type(value, json_type_object) || json_object_get_boolean(value);
}

static bool fits(void *context, json_object *value)
{
	const struct condition *test = context;
	json_type type = json_object_get_type(value);

	if (test->bare)
		return is_set(value);
	if (type == json_type_array || type == json_type_object)
		return false;

	const char *text = json_object_get_string(value);

	for (const struct choice *choice = test->choices; choice; choice = choice->next)
		if (choice->glob ? fnmatch(choice->text, text, 0) == 0
				 : *choice->text == *text && strcmp(choice->text, text) == 0)
			return true;
	return false;
}

static bool applies(const struct rule *rule, json_object *subject, struct path_memo *memo)
{
	for (struct condition *test = rule->conditions; test; test = test->next)
		if (path_revisit(test->path, subject, memo, fits, test) == test->negated)
			return false;
	return true;
}

struct descent {
	const struct rule *rules;
	void *context;
};

static bool descend(void *context, json_object *value)
{
	struct descent *descent = context;

	if (json_object_is_type(value, json_type_object)) {
		rule_run(descent->rules, value, descent->context);
	} else {
		json_object *holder = json_new_object();

		json_set(holder, "item", json_object_get(value));
		rule_run(descent->rules, holder, descent->context);
		json_object_put(holder);
	}
	return false;
}

void rule_run(const struct rule *rules, json_object *subject, void *context)
{
	/* Neighbouring rules often test one path first; rule_compile() made them share it. */
	struct path_memo memo = { 0 };

	for (const struct rule *rule = rules; rule; rule = rule->next) {
		if (!applies(rule, subject, &memo))
			continue;
		for (const struct action *action = rule->actions; action; action = action->next)
			action->verb->act(context, action->arguments, subject);
		if (rule->each)
			path_visit(rule->each, subject, descend,
				   &(struct descent){ rule->children, context });
		else if (rule->children)
			rule_run(rule->children, subject, context);
	}
}

bool rule_has_verb(const struct rule *rules, const char *name)
{
	for (const struct rule *rule = rules; rule; rule = rule->next) {
		for (const struct action *action = rule->actions; action; action = action->next)
			if (strcmp(action->verb->name, name) == 0)
				return true;
		if (rule_has_verb(rule->children, name))
			return true;
	}
	return false;
}

bool rule_reads(const struct rule *rules, const char *name)
{
	for (const struct rule *rule = rules; rule; rule = rule->next) {
		for (const struct condition *test = rule->conditions; test; test = test->next)
			if (path_starts(test->path, name))
				return true;
		for (const struct action *action = rule->actions; action; action = action->next)
			for (const struct argument *one = action->arguments; one; one = one->next)
				if (template_uses(one->value, name))
					return true;
		if (path_starts(rule->each, name) || rule_reads(rule->children, name))
			return true;
	}
	return false;
}

void rule_want(const struct rule *rules, struct json_filter *filter, struct arena *arena)
{
	for (const struct rule *rule = rules; rule; rule = rule->next) {
		struct json_filter *inner = path_want(rule->each, filter, arena);

		for (const struct condition *test = rule->conditions; test; test = test->next)
			path_want(test->path, filter, arena);
		for (const struct action *action = rule->actions; action; action = action->next)
			for (const struct argument *one = action->arguments; one; one = one->next)
				template_want(one->value, filter, arena);
		rule_want(rule->children, inner, arena);

		/* Under `each`, both $item and $* can stand for the whole value: see descend(). */
		if (rule->each && (rule_reads(rule->children, "item") || inner->every))
			inner->whole = true;
	}
}

const struct template *rule_member(const struct argument *map, int word)
{
	for (; map; map = map->next)
		if (map->word == word)
			return map->value;
	return NULL;
}
