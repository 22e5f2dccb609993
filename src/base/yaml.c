#include "base/yaml.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/buffer.h"
#include "base/text.h"

struct reader {
	struct arena *arena;
	const char *text;
	yaml_parser_t parser;
	yaml_event_t event;
};

int outline_error(const struct outline *node, const char *format, ...)
{
	struct buffer message = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	error_set("%zu: %s", node->line, buffer_text(&message));
	buffer_free(&message);
	return -1;
}

static int advance(struct reader *reader)
{
	yaml_parser_t *parser = &reader->parser;

	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(parser, &reader->event))
		return 0;

	size_t line = parser->problem_mark.line + 1;

	/* A fault of encoding comes with an offset alone. */
	if (parser->error == YAML_READER_ERROR)
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += reader->text[i] == '\n';
	return error_set("%zu: %s; write YAML in UTF-8, indented with spaces", line,
			 parser->problem ? parser->problem : "unreadable");
}

static struct outline *read_node(struct reader *reader, int depth);

static struct outline *read_member(struct reader *reader, const struct outline *map, int depth)
{
	struct outline *key = read_node(reader, depth);

	if (!key || outline_expect(key, OUTLINE_TEXT) < 0)
		return NULL;
	for (const struct outline *other = map->first; other; other = other->next) {
		if (strcmp(other->key, key->text) == 0) {
			outline_error(key, "'%s' is also on line %zu; keep one", key->text,
				      other->line);
			return NULL;
		}
	}

	struct outline *value = advance(reader) < 0 ? NULL : read_node(reader, depth);

	if (value) {
		value->key = key->text;
		value->line = key->line;
	}
	return value;
}

static int read_children(struct reader *reader, struct outline *node, int depth)
{
	if (depth > OUTLINE_DEPTH_LIMIT)
		return outline_error(node, "nested more than %d deep; flatten it",
				     OUTLINE_DEPTH_LIMIT);
	for (struct outline **last = &node->first;; last = &(*last)->next) {
		if (advance(reader) < 0)
			return -1;
		if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
		    reader->event.type == YAML_MAPPING_END_EVENT)
			return 0;
		*last = node->type == OUTLINE_MAP ? read_member(reader, node, depth)
						  : read_node(reader, depth);
		if (!*last)
			return -1;
	}
}

static int read_text(struct reader *reader, struct outline *node)
{
	const yaml_event_t *event = &reader->event;

	if (event->data.scalar.tag)
		return outline_error(node, "a driver has no tags; quote text that starts with !");
	if (memchr(event->data.scalar.value, 0, event->data.scalar.length))
		return outline_error(node, "text holds a NUL; remove it");
	node->text = arena_strndup(reader->arena, (const char *)event->data.scalar.value,
				   event->data.scalar.length);
	return 0;
}

static struct outline *read_node(struct reader *reader, int depth)
{
	struct outline *node = arena_alloc(reader->arena, sizeof(*node));

	node->line = reader->event.start_mark.line + 1;
	switch (reader->event.type) {
	case YAML_SCALAR_EVENT:
		return read_text(reader, node) < 0 ? NULL : node;
	case YAML_SEQUENCE_START_EVENT:
	case YAML_MAPPING_START_EVENT:
		node->type =
			reader->event.type == YAML_MAPPING_START_EVENT ? OUTLINE_MAP : OUTLINE_LIST;
		return read_children(reader, node, depth + 1) < 0 ? NULL : node;
	default:
		outline_error(node, "a driver has no aliases; write the value out, or quote a *");
		return NULL;
	}
}

static struct outline *read_document(struct reader *reader)
{
	struct outline *root = NULL;

	while (advance(reader) == 0) {
		if (reader->event.type == YAML_STREAM_END_EVENT) {
			if (!root)
				error_set("1: the file is empty; see errand-driver(5)");
			return root;
		}
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;

		struct outline *node = advance(reader) < 0 ? NULL : read_node(reader, 0);

		if (!node)
			return NULL;
		if (node->text && !*node->text)
			continue;
		if (root) {
			outline_error(node, "a second document; remove the --- before it");
			return NULL;
		}
		root = node;
	}
	return NULL;
}

struct outline *outline_parse(struct arena *arena, const char *text)
{
	struct reader reader = { .arena = arena, .text = text };

	memory_check(yaml_parser_initialize(&reader.parser) ? &reader : NULL);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));

	struct outline *root = read_document(&reader);

	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return root;
}

int outline_expect(const struct outline *node, enum outline_type type)
{
	static const char *const wanted[] = {
		[OUTLINE_TEXT] = "text; quote it if it holds brackets or a colon",
		[OUTLINE_LIST] = "a list; write [a, b] or lines that start with '- '",
		[OUTLINE_MAP] = "a map; write KEY: VALUE",
	};

	if (node->type == type)
		return 0;
	if (node->key)
		return outline_error(node, "'%s' takes %s", node->key, wanted[type]);
	return outline_error(node, "expected %s", wanted[type]);
}

int outline_bool(const struct outline *node, bool *value)
{
	if (node->text && text_switch(node->text, value))
		return 0;
	return outline_error(node, "'%s' is a switch; write yes or no", node->key);
}

int outline_choose(const struct outline *node, const char *what, const char *word,
		   const char *const *names, size_t count)
{
	int index = text_find(names, count, word);
	struct list known = { 0 };

	if (index >= 0)
		return index;
	for (size_t i = 0; i < count; i++)
		if (names[i])
			list_add(&known, names[i]);

	char *hint = text_suggest(word, &known);

	outline_error(node, "unknown %s '%s'%s", what, word,
		      *hint ? hint : "; see errand-driver(5)");
	free(hint);
	list_free(&known);
	return -1;
}

int outline_texts(const struct outline *node, const struct outline **first)
{
	*first = node->type == OUTLINE_LIST ? node->first : node;
	for (const struct outline *item = *first; item; item = outline_next(node, item))
		if (outline_expect(item, OUTLINE_TEXT) < 0)
			return -1;
	return 0;
}

const struct outline *outline_next(const struct outline *node, const struct outline *item)
{
	return item == node ? NULL : item->next;
}
