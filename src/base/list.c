#include "base/list.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

void list_add_owned(struct list *list, char *text)
{
	if (!list->items)
		list->items = memory_grow(NULL, 0, sizeof(char *));
	list->items[list->count++] = text;
	list->items = memory_grow(list->items, list->count, sizeof(char *));
}

void list_add(struct list *list, const char *text)
{
	list_add_owned(list, xstrdup(text));
}

void list_add_once(struct list *list, const char *text)
{
	if (!list_has(list, text))
		list_add(list, text);
}

void list_printf(struct list *list, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	list_add_owned(list, buffer_take(&text));
}

struct list_view list_view(const struct list *list)
{
	return (struct list_view){ list->items, list->count };
}

void list_add_view(struct list *list, struct list_view more)
{
	for (size_t i = 0; i < more.count; i++)
		list_add(list, more.items[i]);
}

void list_add_all(struct list *list, const struct list *more)
{
	list_add_view(list, list_view(more));
}

void list_split(struct list *list, const char *text, const char *separators)
{
	while (*text) {
		text += strspn(text, " \t");

		size_t piece = strcspn(text, separators), length = piece;

		while (length > 0 && strchr(" \t", text[length - 1]))
			length--;
		if (length > 0)
			list_add_owned(list, xstrndup(text, length));
		text += piece + (text[piece] != '\0');
	}
}

char *list_join(const struct list *list, const char *separator)
{
	struct buffer text = { 0 };

	for (size_t i = 0; i < list->count; i++)
		buffer_printf(&text, "%s%s", i ? separator : "", list->items[i]);
	return buffer_take(&text);
}

bool list_has(const struct list *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

void list_free(struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct list){ 0 };
}

static const char *value_if_named(const char *entry, const char *name)
{
	size_t length = strlen(name);

	return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1
									 : NULL;
}

const char *list_getenv(const struct list *list, const char *name)
{
	const char *value = NULL;

	for (size_t i = 0; i < list->count && !value; i++)
		value = value_if_named(list->items[i], name);
	return value;
}

void list_setenv(struct list *list, const char *name, const char *value)
{
	char *entry = value ? xasprintf("%s=%s", name, value) : NULL;
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		if (value_if_named(list->items[i], name))
			free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
	if (list->items)
		list->items[kept] = NULL;
	if (entry)
		list_add_owned(list, entry);
}
