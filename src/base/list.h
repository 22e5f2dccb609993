/* A list that owns its strings. A zeroed one is empty; otherwise `items` ends in NULL. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

struct list {
	char **items;
	size_t count;
};

/* Strings that belong to something else, such as a list or an arena. It is never freed. */
struct list_view {
	char *const *items;
	size_t count;
};

/* Valid until the list is changed or freed. */
struct list_view list_view(const struct list *list);

void list_add(struct list *list, const char *text);
void list_add_once(struct list *list, const char *text);
void list_add_owned(struct list *list, char *text); /* takes `text` over */
void list_printf(struct list *list, const char *format, ...) PRINTF_LIKE(2, 3);
void list_add_all(struct list *list, const struct list *more);
void list_add_view(struct list *list, struct list_view more);

/* Splits `text` at any of `separators`, and adds each piece that is not empty once trimmed. */
void list_split(struct list *list, const char *text, const char *separators);
char *list_join(const struct list *list, const char *separator);
bool list_has(const struct list *list, const char *text);
void list_free(struct list *list);

/* For a list of NAME=VALUE strings, such as an environment. A NULL value removes the name. */
const char *list_getenv(const struct list *list, const char *name);
void list_setenv(struct list *list, const char *name, const char *value);

#endif
