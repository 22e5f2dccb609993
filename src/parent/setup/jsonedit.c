#include "parent/setup/jsonedit.h"

#include <bsd/stdlib.h>
#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/textfile.h"
#include "parent/setup/userfile.h"

#define BLANKS " \t\r\n"

/* A member or an element. The text has been parsed, so what finds these need check nothing. */
struct item {
	const char *start, *value, *end;
};

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, BLANKS);
}

static const char *skip_string(const char *at)
{
	char quote = *at++;

	while (*at != quote)
		at += *at == '\\' ? 2 : 1;
	return at + 1;
}

static const char *skip_value(const char *at)
{
	int depth = 0;

	while (depth || !strchr(BLANKS ",]}", *at)) {
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		at = *at == '"' || *at == '\'' ? skip_string(at) : at + 1;
	}
	return at;
}

/* Moves on to the next item in the object or array. A zeroed item is before the first. */
static bool next_item(const char *holder, struct item *item)
{
	const char *at = skip_blanks(item->end ? item->end : holder + 1);

	if (*at == '}' || *at == ']')
		return false;
	item->start = item->value = skip_blanks(at + (*at == ','));
	if (*holder == '{')
		item->value = skip_blanks(skip_blanks(skip_string(item->start)) + 1);
	item->end = skip_value(item->value);
	return true;
}

static bool has_key(const struct item *item, const char *key)
{
	json_object *name;
	bool has = json_parse(item->start, (size_t)(skip_string(item->start) - item->start),
			      &name) == 0 &&
		   text_equal(json_object_get_string(name), key);

	json_object_put(name);
	return has;
}

/* Of a key that is repeated, the last counts. An array has only keys that are numbers. */
static struct item find_item(const char *holder, const char *key)
{
	struct item item = { 0 }, found = { 0 };
	const char *problem;
	long long wanted = strtonum(key, 0, LLONG_MAX, &problem);

	for (long long index = 0; strchr("{[", *holder) && next_item(holder, &item); index++)
		if (*holder == '{' ? has_key(&item, key) : !problem && index == wanted)
			found = item;
	return found;
}

static const char *top(const struct jsonedit *document)
{
	return skip_blanks(textfile_skip_mark(document->text.data, document->text.length));
}

static int parse(struct jsonedit *document)
{
	json_object_put(document->root);
	return json_parse(top(document), strlen(top(document)), &document->root);
}

static void splice_in(struct jsonedit *document, const char *from, const char *to,
		      const char *insert)
{
	struct buffer text = { 0 };

	buffer_add(&text, document->text.data, (size_t)(from - document->text.data));
	buffer_add_text(&text, insert);
	buffer_add_text(&text, to);
	buffer_free(&document->text);
	document->text = text;
	parse(document);
}

int jsonedit_load(struct jsonedit *document, const char *file)
{
	*document = (struct jsonedit){ .file = file };
	if (file && userfile_read(file, &document->text) < 0)
		return -1;
	if (!document->text.length || !*top(document)) {
		buffer_truncate(&document->text, 0);
		buffer_add_text(&document->text, "{}\n");
	}
	document->original = xstrdup(document->text.data);
	if (parse(document) < 0)
		return error_wrap("%s has comments or a mistake", file);
	return *top(document) == '{' ? 0 : error_set("%s does not hold a JSON object", file);
}

void jsonedit_free(struct jsonedit *document)
{
	buffer_free(&document->text);
	json_object_put(document->root);
	free(document->original);
}

json_object *jsonedit_get(const struct jsonedit *document, const char *const *path)
{
	json_object *value = document->root;

	while (*path)
		value = json_get(value, *path++);
	return value;
}

/* Starts a line, in the way of the file's first indented one. */
static void add_break(struct buffer *out, const struct jsonedit *document, size_t depth)
{
	const char *first = top(document) + 1, *indent = first + strspn(first, "\r\n");
	size_t width = indent > first ? strspn(indent, " \t") : 0;

	buffer_add_text(out, strchr(document->text.data, '\r') ? "\r\n" : "\n");
	while (depth--)
		buffer_add(out, width ? indent : "  ", width ? width : 2);
}

static void add_value(struct buffer *out, const struct jsonedit *document, json_object *value,
		      size_t depth)
{
	const char *line = json_object_to_json_string_ext(
		value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_PRETTY_TAB |
			       JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);

	for (const char *end; (end = strchr(line, '\n'));) {
		size_t tabs = strspn(end + 1, "\t");

		buffer_add(out, line, (size_t)(end - line));
		add_break(out, document, depth + tabs);
		line = end + 1 + tabs;
	}
	buffer_add_text(out, line);
}

/* As the last item. `key` is NULL in an array, and otherwise needs no escapes. */
static void insert(struct jsonedit *document, const char *holder, size_t depth, const char *key,
		   json_object *value)
{
	struct item last = { 0 };
	struct buffer text = { 0 };

	while (next_item(holder, &last))
		;
	if (last.end)
		buffer_add_char(&text, ',');
	add_break(&text, document, depth + 1);
	if (key)
		buffer_printf(&text, "\"%s\": ", key);
	add_value(&text, document, value, depth + 1);
	if (!last.end)
		add_break(&text, document, depth);
	splice_in(document, last.end ? last.end : holder + 1,
		  last.end ? last.end : skip_blanks(holder + 1), text.data);
	buffer_free(&text);
}

/* Follows the path, making what is missing of it. It ends in an array if `append` is set. */
static int put(struct jsonedit *document, const char *const *path, json_object *value, bool append)
{
	const char *holder = top(document);
	size_t depth = 0;

	while (path[depth] && (append || path[depth + 1])) {
		const char *found = find_item(holder, path[depth]).value;
		bool array = !path[depth + 1];

		if (!found) {
			json_object *empty = array ? json_new_array() : json_new_object();
			size_t offset = (size_t)(holder - document->text.data);

			insert(document, holder, depth, path[depth], empty);
			json_object_put(empty);
			holder = document->text.data + offset;
		} else if (*found != (array ? '[' : '{')) {
			json_object_put(value);
			return error_set("in %s, \"%s\" is not an %s", document->file, path[depth],
					 array ? "array" : "object");
		} else {
			holder = found;
			depth++;
		}
	}
	insert(document, holder, depth, path[depth], value);
	json_object_put(value);
	return 0;
}

int jsonedit_add(struct jsonedit *document, const char *const *path, json_object *value)
{
	return put(document, path, value, false);
}

int jsonedit_append(struct jsonedit *document, const char *const *path, json_object *value)
{
	return put(document, path, value, true);
}

static void cut(struct jsonedit *document, const char *holder, struct item item)
{
	struct item before = { 0 }, after = item;

	for (struct item each = { 0 }; next_item(holder, &each) && each.start < item.start;)
		before = each;
	if (before.end)
		splice_in(document, before.end, item.end, "");
	else if (next_item(holder, &after))
		splice_in(document, item.start, after.start, "");
	else
		splice_in(document, holder + 1, skip_blanks(item.end), "");
}

void jsonedit_remove(struct jsonedit *document, const char *const *path)
{
	const char *holder = top(document), *keeper = holder;
	struct item doomed = find_item(holder, *path), item = doomed;

	while (item.value && *++path) {
		holder = item.value;
		item = find_item(holder, *path);
		if (item.value &&
		    (item.start != skip_blanks(holder + 1) || *skip_blanks(item.end) == ',')) {
			keeper = holder;
			doomed = item;
		}
	}
	if (item.value)
		cut(document, keeper, doomed);
}

int jsonedit_save(const struct jsonedit *document)
{
	if (strcmp(document->text.data, document->original) == 0)
		return 0;
	return userfile_write(document->file, &document->text) < 0 ? -1 : 1;
}
