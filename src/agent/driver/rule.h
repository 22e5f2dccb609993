/*
 * The one language of a driver: rules that test a JSON value and act on it. Each section of a
 * driver has its own verbs, and the module that runs the section gives them their meaning.
 */
#ifndef AGENT_DRIVER_RULE_H
#define AGENT_DRIVER_RULE_H

#include "agent/driver/template.h"
#include "base/yaml.h"

enum operand {
	OPERAND_SWITCH, /* yes */
	OPERAND_TEXT,
	OPERAND_SUM,
	OPERAND_WORD, /* one of the verb's words */
	OPERAND_LIST,
	OPERAND_MAP,  /* whose keys are the verb's words, if it has any */
	OPERAND_FILES /* a map whose keys are relative paths */
};

struct argument {
	const char *key; /* in a map */
	int word;	 /* the index of the word or key among the verb's */
	const struct template *value;
	struct argument *next;
};

struct verb {
	const char *name;
	void (*act)(void *context, const struct argument *argument, json_object *subject);
	enum operand operand;
	struct word_set words;
};

struct grammar {
	const struct verb *verbs;
	size_t count;
	struct word_set variables;
};

struct rule;

int rule_compile(struct arena *arena, const struct yaml *list, const struct grammar *grammar,
		 struct rule **rules);

/* Runs every rule that fits, and the verbs of each, in the order in which they were written. */
void rule_run(const struct rule *rules, json_object *subject, void *context);

bool rule_has_verb(const struct rule *rules, const char *name);

/* Whether any path in the rules starts with `name`. */
bool rule_reads(const struct rule *rules, const char *name);

/* Adds to a JSON filter every part of a subject that the rules could look at. */
void rule_want(const struct rule *rules, struct json_filter *filter, struct arena *arena);

/* The value of the map's member whose key is the verb's word number `word`, or NULL. */
const struct template *rule_member(const struct argument *map, int word);

#endif
