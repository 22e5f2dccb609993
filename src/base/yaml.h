/* A small YAML document as a tree whose nodes know their lines. */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

enum {
	OUTLINE_DEPTH_LIMIT = 32
};

enum outline_type {
	OUTLINE_TEXT,
	OUTLINE_LIST,
	OUTLINE_MAP
};

struct outline {
	enum outline_type type;
	size_t line;
	const char *key;  /* if it is a member of a map */
	const char *text; /* of an OUTLINE_TEXT */
	struct outline *first, *next;
};

/* Refuses aliases, repeated keys and a second document. Every error here begins with "LINE: ". */
struct outline *outline_parse(struct arena *arena, const char *text);

int outline_error(const struct outline *node, const char *format, ...) PRINTF_LIKE(2, 3);
int outline_expect(const struct outline *node, enum outline_type type);
int outline_bool(const struct outline *node, bool *value);

/* The index of `word` in `names`, which may have holes. Else fails, suggesting the near ones. */
int outline_choose(const struct outline *node, const char *what, const char *word,
		   const char *const *names, size_t count);

/* The first text of a list of texts, or of a lone text; outline_next() gives the rest. */
int outline_texts(const struct outline *node, const struct outline **first);
const struct outline *outline_next(const struct outline *node, const struct outline *item);

#endif
