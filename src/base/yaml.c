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
	struct yaml_problem *problem;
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

	reader->problem->line = parser->problem_mark.line + 1;
	reader->problem->syntax = parser->problem ? parser->problem : "unreadable";

	/* For an error of encoding, libyaml gives an offset and no line. */
	if (parser->error == YAML_READER_ERROR)
		for (size_t i = 0; i < parser->problem_offset; i++)
			reader->problem->line += reader->text[i] == '\n';
	return -1;
}

/* Reads the node that starts at the present event. `room` is how much deeper it may nest. */
static struct yaml *read_node(struct reader *reader, int room);

static struct yaml *read_member(struct reader *reader, int room)
{
	struct yaml *key = read_node(reader, room);
	struct yaml *value = !key || advance(reader) < 0 ? NULL : read_node(reader, room);

	if (value) {
		value->key_node = key;
		value->key = key->text;
		value->line = key->line;
	}
	return value;
}

static int read_children(struct reader *reader, struct yaml *node, int room)
{
	if (room < 0) {
		*reader->problem = (struct yaml_problem){ .line = node->line };
		return -1;
	}
	for (struct yaml **last = &node->first;; last = &(*last)->next) {
		if (advance(reader) < 0)
			return -1;
		if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
		    reader->event.type == YAML_MAPPING_END_EVENT)
			return 0;
		*last = node->type == YAML_MAP ? read_member(reader, room)
					       : read_node(reader, room);
		if (!*last)
			return -1;
	}
}

static struct yaml *read_node(struct reader *reader, int room)
{
	const yaml_event_t *event = &reader->event;
	struct yaml *node = arena_alloc(reader->arena, sizeof(*node));

	node->line = event->start_mark.line + 1;
	switch (event->type) {
	case YAML_SCALAR_EVENT:
		node->length = event->data.scalar.length;
		node->text = memcpy(arena_alloc(reader->arena, node->length + 1),
				    event->data.scalar.value, node->length);
		node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
		node->tagged = event->data.scalar.tag != NULL;
		return node;
	case YAML_SEQUENCE_START_EVENT:
	case YAML_MAPPING_START_EVENT:
		node->type = event->type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
		return read_children(reader, node, room - 1) < 0 ? NULL : node;
	default:
		node->type = YAML_ALIAS;
		return node;
	}
}

static struct yaml *read_documents(struct reader *reader, int room)
{
	struct yaml *documents = arena_alloc(reader->arena, sizeof(*documents));
	struct yaml **last = &documents->first;

	documents->type = YAML_LIST;
	while (advance(reader) == 0) {
		if (reader->event.type == YAML_STREAM_END_EVENT)
			return documents;
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (advance(reader) < 0 || !(*last = read_node(reader, room)))
			break;
		last = &(*last)->next;
	}
	return NULL;
}

struct yaml *yaml_build(struct arena *arena, const char *text, int depth_limit,
			struct yaml_problem *problem)
{
	struct reader reader = { .arena = arena, .text = text, .problem = problem };

	memory_check(yaml_parser_initialize(&reader.parser) ? &reader : NULL);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));

	struct yaml *documents = read_documents(&reader, depth_limit);

	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return documents;
}

static int check_node(const struct yaml *node);

static int check_key(const struct yaml *map, const struct yaml *member)
{
	if (check_node(member->key_node) < 0 || yaml_expect(member->key_node, YAML_TEXT) < 0)
		return -1;
	for (const struct yaml *other = map->first; other != member; other = other->next)
		if (strcmp(other->key, member->key) == 0)
			return yaml_error(member, "'%s' is also on line %zu; keep one", member->key,
					  other->line);
	return 0;
}

static int check_node(const struct yaml *node)
{
	if (node->type == YAML_ALIAS)
		return yaml_error(node,
				  "a driver has no aliases; write the value out, or quote a *");
	if (node->tagged)
		return yaml_error(node, "a driver has no tags; quote text that starts with !");
	if (node->text && strlen(node->text) != node->length)
		return yaml_error(node, "text holds a NUL; remove it");
	for (const struct yaml *child = node->first; child; child = child->next)
		if ((child->key_node && check_key(node, child) < 0) || check_node(child) < 0)
			return -1;
	return 0;
}

/* An empty document, as a stray --- makes, does not count. */
static struct yaml *only_document(struct yaml *documents)
{
	struct yaml *root = NULL;

	for (struct yaml *node = documents->first; node; node = node->next) {
		if (check_node(node) < 0)
			return NULL;
		if (node->text && !*node->text)
			continue;
		if (root) {
			yaml_error(node, "a second document; remove the --- before it");
			return NULL;
		}
		root = node;
	}
	if (!root)
		error_set("1: the file is empty; see errand-driver(5)");
	return root;
}

struct yaml *yaml_parse(struct arena *arena, const char *text)
{
	struct yaml_problem problem = { 0 };
	struct yaml *documents = yaml_build(arena, text, YAML_DEPTH_LIMIT, &problem);

	if (documents)
		return only_document(documents);
	if (problem.syntax)
		error_set("%zu: %s; write YAML in UTF-8, indented with spaces", problem.line,
			  problem.syntax);
	else
		error_set("%zu: nested more than %d deep; flatten it", problem.line,
			  YAML_DEPTH_LIMIT);
	return NULL;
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
