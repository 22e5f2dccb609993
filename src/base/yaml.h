/* A small YAML document as a tree whose nodes know their lines. */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

enum {
	YAML_DEPTH_LIMIT = 32
};

enum yaml_type {
	YAML_TEXT,
	YAML_LIST,
	YAML_MAP,
	YAML_ALIAS /* never expanded, since aliases can form a cycle */
};

struct yaml {
	enum yaml_type type;
	size_t line;
	struct yaml *first, *next;

	/* For a member of a map: its key's node, and that node's text if it has any. */
	const struct yaml *key_node;
	const char *key;

	/* For YAML_TEXT only. */
	const char *text;
	size_t length;
	bool plain, tagged; /* written with no quotes; written with a !tag */
};

/* Why yaml_build() failed. */
struct yaml_problem {
	size_t line;
	const char *syntax; /* libyaml's words; NULL if the text is nested too deep */
};

/* Returns a list of the documents in `text`, as they are written; or NULL, with `problem` set. */
struct yaml *yaml_build(struct arena *arena, const char *text, int depth_limit,
			struct yaml_problem *problem);

/*
 * Returns the one document of a driver's file. Refuses aliases, tags and repeated keys. The errors
 * of this function and of those below begin with "LINE: ".
 */
struct yaml *yaml_parse(struct arena *arena, const char *text);

int yaml_error(const struct yaml *node, const char *format, ...) PRINTF_LIKE(2, 3);
int yaml_expect(const struct yaml *node, enum yaml_type type);
int yaml_bool(const struct yaml *node, bool *value);

/* The index of `word` in `names`, which may have NULL holes. The error suggests similar names. */
int yaml_choose(const struct yaml *node, const char *what, const char *word,
		const char *const *names, size_t count);

/* Iterates over a list of texts, or over a lone text as if it were a list of one. */
int yaml_texts(const struct yaml *node, const struct yaml **first);
const struct yaml *yaml_next(const struct yaml *node, const struct yaml *item);

#endif
