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
	YAML_MAP
};

struct yaml {
	enum yaml_type type;
	size_t line;
	const char *key;  /* if it is a member of a map */
	const char *text; /* of an YAML_TEXT */
	struct yaml *first, *next;
};

/* Refuses aliases, repeated keys and a second document. Every error here begins with "LINE: ". */
struct yaml *yaml_parse(struct arena *arena, const char *text);

int yaml_error(const struct yaml *node, const char *format, ...) PRINTF_LIKE(2, 3);
int yaml_expect(const struct yaml *node, enum yaml_type type);
int yaml_bool(const struct yaml *node, bool *value);

/* The index of `word` in `names`, which may have holes. Else fails, suggesting the near ones. */
int yaml_choose(const struct yaml *node, const char *what, const char *word,
		const char *const *names, size_t count);

/* The first text of a list of texts, or of a lone text; yaml_next() gives the rest. */
int yaml_texts(const struct yaml *node, const struct yaml **first);
const struct yaml *yaml_next(const struct yaml *node, const struct yaml *item);

#endif
