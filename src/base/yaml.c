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

int yaml_error(const struct yaml *node, const char *format, ...)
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

static struct yaml *read_node(struct reader *reader, int depth);

static struct yaml *read_member(struct reader *reader, const struct yaml *map, int depth)
{
	struct yaml *key = read_node(reader, depth);

	if (!key || yaml_expect(key, YAML_TEXT) < 0)
		return NULL;
	for (const struct yaml *other = map->first; other; other = other->next) {
		if (strcmp(other->key, key->text) == 0) {
			yaml_error(key, "'%s' is also on line %zu; keep one", key->text,
				   other->line);
			return NULL;
		}
	}

	struct yaml *value = advance(reader) < 0 ? NULL : read_node(reader, depth);

	if (value) {
		value->key = key->text;
		value->line = key->line;
	}
	return value;
}

static int read_children(struct reader *reader, struct yaml *node, int depth)
{
	if (depth > YAML_DEPTH_LIMIT)
		return yaml_error(node, "nested more than %d deep; flatten it", YAML_DEPTH_LIMIT);
	for (struct yaml **last = &node->first;; last = &(*last)->next) {
		if (advance(reader) < 0)
			return -1;
		if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
		    reader->event.type == YAML_MAPPING_END_EVENT)
			return 0;
		*last = node->type == YAML_MAP ? read_member(reader, node, depth)
					       : read_node(reader, depth);
		if (!*last)
			return -1;
	}
}

static int read_text(struct reader *reader, struct yaml *node)
{
	const yaml_event_t *event = &reader->event;

	if (event->data.scalar.tag)
		return yaml_error(node, "a driver has no tags; quote text that starts with !");
	if (memchr(event->data.scalar.value, 0, event->data.scalar.length))
		return yaml_error(node, "text holds a NUL; remove it");
	node->text = arena_strndup(reader->arena, (const char *)event->data.scalar.value,
				   event->data.scalar.length);
	return 0;
}

static struct yaml *read_node(struct reader *reader, int depth)
{
	struct yaml *node = arena_alloc(reader->arena, sizeof(*node));

	node->line = reader->event.start_mark.line + 1;
	switch (reader->event.type) {
	case YAML_SCALAR_EVENT:
		return read_text(reader, node) < 0 ? NULL : node;
	case YAML_SEQUENCE_START_EVENT:
	case YAML_MAPPING_START_EVENT:
		node->type = reader->event.type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
		return read_children(reader, node, depth + 1) < 0 ? NULL : node;
	default:
		yaml_error(node, "a driver has no aliases; write the value out, or quote a *");
		return NULL;
	}
}

static struct yaml *read_document(struct reader *reader)
{
	struct yaml *root = NULL;

	while (advance(reader) == 0) {
		if (reader->event.type == YAML_STREAM_END_EVENT) {
			if (!root)
				error_set("1: the file is empty; see errand-driver(5)");
			return root;
		}
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;

		struct yaml *node = advance(reader) < 0 ? NULL : read_node(reader, 0);

		if (!node)
			return NULL;
		if (node->text && !*node->text)
			continue;
		if (root) {
			yaml_error(node, "a second document; remove the --- before it");
			return NULL;
		}
		root = node;
	}
	return NULL;
}

struct yaml *yaml_parse(struct arena *arena, const char *text)
{
	struct reader reader = { .arena = arena, .text = text };

	memory_check(yaml_parser_initialize(&reader.parser) ? &reader : NULL);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));

	struct yaml *root = read_document(&reader);

	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return root;
}

int yaml_expect(const struct yaml *node, enum yaml_type type)
{
	static const char *const wanted[] = {
		[YAML_TEXT] = "text; quote it if it holds brackets or a colon",
		[YAML_LIST] = "a list; write [a, b] or lines that start with '- '",
		[YAML_MAP] = "a map; write KEY: VALUE",
	};

	if (node->type == type)
		return 0;
	if (node->key)
		return yaml_error(node, "'%s' takes %s", node->key, wanted[type]);
	return yaml_error(node, "expected %s", wanted[type]);
}

int yaml_bool(const struct yaml *node, bool *value)
{
	if (node->text && text_switch(node->text, value))
		return 0;
	return yaml_error(node, "'%s' is a switch; write yes or no", node->key);
}

int yaml_choose(const struct yaml *node, const char *what, const char *word,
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

	yaml_error(node, "unknown %s '%s'%s", what, word, *hint ? hint : "; see errand-driver(5)");
	free(hint);
	list_free(&known);
	return -1;
}

int yaml_texts(const struct yaml *node, const struct yaml **first)
{
	*first = node->type == YAML_LIST ? node->first : node;
	for (const struct yaml *item = *first; item; item = yaml_next(node, item))
		if (yaml_expect(item, YAML_TEXT) < 0)
			return -1;
	return 0;
}

const struct yaml *yaml_next(const struct yaml *node, const struct yaml *item)
{
	return item == node ? NULL : item->next;
}
