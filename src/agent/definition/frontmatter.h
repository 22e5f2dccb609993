/*
 * The head of a Markdown file, which is nearly YAML. Each key is read apart from the others, so
 * that a description can be free text and one broken key does not hide the rest.
 */
#ifndef AGENT_DEFINITION_FRONTMATTER_H
#define AGENT_DEFINITION_FRONTMATTER_H

#include "base/json.h"

enum {
	FRONTMATTER_DEPTH_LIMIT = 16
};

struct frontmatter_field {
	char *key; /* in lower case, without '-', '_' and blanks */
	int line;
	bool prose;		 /* the key starts with a capital or holds a space */
	const char *spelling;	 /* where the key starts, within `text` below */
	const char *start, *end; /* of what follows the colon, within `text` below */
};

struct frontmatter {
	struct frontmatter_field *fields;
	size_t count;
	char *text;	  /* the file, with plain spaces for no-break ones */
	const char *body; /* within the file itself */
};

/*
 * Finds the keys in `text`, which must outlive the result. It fails where a key that restricts the
 * agent would go unnoticed: misspelt, misplaced or repeated. The fields found are then still set.
 */
int frontmatter_split(struct frontmatter *head, const char *text);
void frontmatter_free(struct frontmatter *head);

const struct frontmatter_field *frontmatter_find(const struct frontmatter *head, const char *key);

/* The field's key as the file has it, allocated. */
char *frontmatter_spelling(const struct frontmatter_field *field);

/* Every scalar is a string, but for YAML's null. An alias is `false`, which no reader expects. */
int frontmatter_value(const struct frontmatter_field *field, json_object **value);

/* The field as prose, in which ':' and '#' mean nothing. Allocated; NULL if it is empty. */
char *frontmatter_prose(const struct frontmatter_field *field);

#endif
