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

/*
 * A member of an object or an element of an array. Its pointers are into the plain text, which has
 * been parsed, so the functions that find items need check nothing.
 */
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

/* Moves on to the next item in the object or array. A zeroed item stands before the first one. */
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

/* If a key is repeated, its last value counts. In an array, a key is an index. */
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

/* The length of the comment at `at`, or 0. One that never ends is left for the parser to refuse. */
static size_t comment_length(const char *at)
{
	const char *end = text_after(at, "/*") ? strstr(at + 2, "*/") : NULL;

	if (end)
		return (size_t)(end + 2 - at);
	return text_after(at, "//") ? strcspn(at, "\r\n") : 0;
}

/* Overwrites comments and trailing commas with spaces, so that all else keeps its offset. */
static void blank_out(char *at)
{
	char *comma = NULL, previous = '\0';
	bool quoted = false;

	for (; *at; at++) {
		if (quoted) {
			quoted = *at != '"';
			at += *at == '\\' && at[1];
			continue;
		}
		memset(at, ' ', comment_length(at));
		if (strchr(BLANKS, *at))
			continue;
		if (comma && strchr("]}", *at))
			*comma = ' ';
		comma = *at == ',' && !strchr("[{", previous) ? at : NULL;
		quoted = *at == '"';
		previous = *at;
	}
}

static const char *top(const struct jsonedit *document)
{
	return skip_blanks(textfile_skip_mark(document->plain, document->text.length));
}

/* What the file really has at this place in the plain text. */
static const char *real(const struct jsonedit *document, const char *at)
{
	return document->text.data + (at - document->plain);
}

static void make_plain(struct jsonedit *document)
{
	free(document->plain);
	document->plain = xstrdup(buffer_text(&document->text));
	blank_out(document->plain);
}

static int parse(struct jsonedit *document)
{
	json_object_put(document->root);
	return json_parse(top(document), strlen(top(document)), &document->root);
}

/* Changes only the real text. Work from its end backwards, and then call reparse(). */
static void replace(struct jsonedit *document, const char *from, const char *to, const char *with)
{
	struct buffer text = { 0 };

	buffer_add(&text, document->text.data, (size_t)(from - document->plain));
	buffer_add_text(&text, with);
	buffer_add_text(&text, real(document, to));
	buffer_free(&document->text);
	document->text = text;
}

static void reparse(struct jsonedit *document)
{
	make_plain(document);
	parse(document);
}

int jsonedit_load(struct jsonedit *document, const char *file, bool comments)
{
	*document = (struct jsonedit){ .file = file };
	if (file && userfile_read(file, &document->text) < 0)
		return -1;
	make_plain(document);
	if (!comments && strcmp(document->plain, buffer_text(&document->text)) != 0)
		return error_set("%s has a comment or a trailing comma, which its CLI cannot read",
				 file);
	if (!*top(document)) {
		bool unended = document->text.length &&
			       document->text.data[document->text.length - 1] != '\n';

		buffer_add_text(&document->text, unended ? "\n{}\n" : "{}\n");
		make_plain(document);
	}
	document->original = xstrdup(document->text.data);
	if (parse(document) < 0)
		return error_wrap("%s has a mistake", file);
	return *top(document) == '{' ? 0 : error_set("%s does not hold a JSON object", file);
}

void jsonedit_free(struct jsonedit *document)
{
	buffer_free(&document->text);
	json_object_put(document->root);
	free(document->plain);
	free(document->original);
}

json_object *jsonedit_get(const struct jsonedit *document, const char *const *path)
{
	json_object *value = document->root;

	while (*path)
		value = json_get(value, *path++);
	return value;
}

/* Starts a line, with the file's own line ending and the indentation of its first member. */
static void add_break(struct buffer *out, const struct jsonedit *document, size_t depth)
{
	const char *first = skip_blanks(top(document) + 1), *indent = first;

	while (indent[-1] != '\n' && indent > top(document) + 1)
		indent--;

	size_t width = indent[-1] == '\n' ? strspn(real(document, indent), " \t") : 0;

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

/* Goes back from `at` over blanks that are no comment's. */
static const char *skip_back(const struct jsonedit *document, const char *at)
{
	while (strchr(BLANKS, real(document, at)[-1]))
		at--;
	return at;
}

/* The comma after the item, which may be a trailing one; or NULL. */
static const char *find_comma(const struct jsonedit *document, const struct item *item)
{
	const char *start = real(document, item->end), *at = skip_blanks(start);

	while (comment_length(at))
		at = skip_blanks(at + comment_length(at));
	return *at == ',' ? item->end + (at - start) : NULL;
}

/* Adds a last item, after any comments. `key` is NULL in an array, and needs no escapes. */
static void insert(struct jsonedit *document, const char *holder, size_t depth, const char *key,
		   json_object *value)
{
	struct item last = { 0 };
	struct buffer text = { 0 };

	while (next_item(holder, &last))
		;

	const char *closer = skip_blanks(last.end ? last.end : holder + 1);
	const char *place = skip_back(document, closer);
	bool empty = place == holder + 1, trailing = last.end && find_comma(document, &last);

	add_break(&text, document, depth + 1);
	if (key)
		buffer_printf(&text, "\"%s\": ", key);
	add_value(&text, document, value, depth + 1);
	if (trailing)
		buffer_add_char(&text, ',');
	if (empty)
		add_break(&text, document, depth);
	replace(document, place, empty ? closer : place, text.data);
	if (last.end && !trailing)
		replace(document, last.end, last.end, ",");
	reparse(document);
	buffer_free(&text);
}

/* Follows the path, creating what is missing. With `append`, the path leads to an array. */
static int put(struct jsonedit *document, const char *const *path, json_object *value, bool append)
{
	const char *holder = top(document);
	size_t depth = 0;

	while (path[depth] && (append || path[depth + 1])) {
		const char *found = find_item(holder, path[depth]).value;
		bool array = !path[depth + 1];

		if (!found) {
			json_object *empty = array ? json_new_array() : json_new_object();
			size_t offset = (size_t)(holder - document->plain);

			insert(document, holder, depth, path[depth], empty);
			json_object_put(empty);
			holder = document->plain + offset;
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

/* Whether the holder has nothing in it but this item, not even a comment. */
static bool is_alone(const struct jsonedit *document, const char *holder, const struct item *item)
{
	const char *after = skip_blanks(real(document, item->end));

	return skip_back(document, item->start) == holder + 1 &&
	       strchr("]}", *skip_blanks(after + (*after == ',')));
}

/* Whether the last thing before `at` is a comment that runs to the end of its line. */
static bool follows_line_comment(const struct jsonedit *document, const char *holder,
				 const char *at)
{
	const char *start = at, *end = real(document, at);

	while (start > holder + 1 && strchr(BLANKS, start[-1]))
		start--;
	for (const char *each = real(document, start); each < end;) {
		size_t length = comment_length(each);

		if (each + length >= end && text_after(each, "//"))
			return true;
		each += length ? length : 1;
	}
	return false;
}

/* Takes out the item, one comma, and the blanks before the item. Comments around it stay. */
static void cut(struct jsonedit *document, const char *holder, struct item item)
{
	struct item before = { 0 };
	const char *comma = find_comma(document, &item), *from = skip_back(document, item.start);
	const char *rest = real(document, item.end + (comma == item.end));

	if (is_alone(document, holder, &item)) {
		replace(document, holder + 1, skip_blanks(item.end), "");
		return;
	}

	/* The line break that ends a comment must stay, unless another follows the item. */
	if (follows_line_comment(document, holder, from) && !strchr("\r\n", *rest))
		from = item.start;
	for (struct item each = { 0 }; next_item(holder, &each) && each.start < item.start;)
		before = each;

	const char *earlier = !comma && before.end ? find_comma(document, &before) : NULL;

	if (comma)
		replace(document, comma, comma + 1, "");
	replace(document, from, item.end, "");
	if (earlier)
		replace(document, earlier, earlier + 1, "");
}

void jsonedit_remove(struct jsonedit *document, const char *const *path)
{
	const char *holder = top(document), *outer_holder = holder;
	struct item item = find_item(holder, *path), outermost = item;

	while (item.value && *++path) {
		holder = item.value;
		item = find_item(holder, *path);
		if (item.value && !is_alone(document, holder, &item)) {
			outer_holder = holder;
			outermost = item;
		}
	}
	if (item.value) {
		cut(document, outer_holder, outermost);
		reparse(document);
	}
}

bool jsonedit_changed(const struct jsonedit *document)
{
	return strcmp(document->text.data, document->original) != 0;
}

int jsonedit_save(const struct jsonedit *document)
{
	if (!jsonedit_changed(document))
		return 0;
	return userfile_write(document->file, &document->text) < 0 ? -1 : 1;
}
