#include "agent/driver/template.h"

#include <math.h>
#include <string.h>

#include "base/shellword.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum filter {
	FILTER_NONE,
	FILTER_JSON,
	FILTER_ESCAPED,
	FILTER_COMMAS,
	FILTER_LIST,
	FILTER_MERGED,
	FILTER_SHELL
};

/* One piece: literal text, then perhaps a path. */
struct template
{
	const char *literal;
	const struct path *path;
	enum filter filter;
	struct template *next;
};

/* Reads "a.b" or "{a.b|filter}", and returns what follows it. */
static const char *compile_reference(struct arena *arena, const struct yaml *node, const char *at,
				     struct word_set words, struct template *piece)
{
	static const char *const filters[] = {
		[FILTER_JSON] = "json", [FILTER_ESCAPED] = "escaped", [FILTER_COMMAS] = "commas",
		[FILTER_LIST] = "list", [FILTER_MERGED] = "merged",   [FILTER_SHELL] = "shell",
	};
	bool braced = *at == '{';
	size_t length = braced ? strcspn(++at, "}") : strspn(at, NAME_BYTES ".*");

	while (!braced && length && at[length - 1] == '.')
		length--;
	if (!length || (braced && !at[length])) {
		yaml_error(node, "a stray $; write $name, ${name}, or $$ for a dollar sign");
		return NULL;
	}

	char *name = arena_strndup(arena, at, length);
	char *bar = strchr(name, '|');

	if (bar) {
		int filter = yaml_choose(node, "filter", bar + 1, filters, COUNT_OF(filters));

		if (filter < 0)
			return NULL;
		piece->filter = filter;
		*bar = '\0';
	}
	piece->path = path_compile(arena, node, name, words);
	return piece->path ? at + length + braced : NULL;
}

struct template *template_compile(struct arena *arena, const struct yaml *node,
				  struct word_set words)
{
	struct template *first = NULL;
	const char *at = node->text;

	if (yaml_expect(node, YAML_TEXT) < 0)
		return NULL;
	for (struct template **last = &first; !first || *at; last = &(*last)->next) {
		size_t length = strcspn(at, "$");
		bool doubled = at[length] && at[length + 1] == '$';

		*last = arena_alloc(arena, sizeof(**last));
		(*last)->literal = arena_strndup(arena, at, length + doubled);
		at += length;
		if (doubled)
			at += 2;
		else if (*at)
			at = compile_reference(arena, node, at + 1, words, *last);
		if (!at)
			return NULL;
	}
	return first;
}

struct expansion {
	struct buffer *out;
	enum filter filter;
	bool more;
};

static bool expand_value(void *context, json_object *value)
{
	struct expansion *expansion = context;

	if (expansion->more)
		buffer_add_char(expansion->out, expansion->filter == FILTER_COMMAS ? ',' : '\n');
	expansion->more = true;
	if (expansion->filter == FILTER_JSON || !json_object_is_type(value, json_type_string)) {
		json_print(expansion->out, value);
	} else if (expansion->filter == FILTER_SHELL) {
		shellword_add(expansion->out, json_object_get_string(value));
	} else if (expansion->filter == FILTER_ESCAPED) {
		struct buffer quoted = { 0 };

		json_print(&quoted, value);
		buffer_add(expansion->out, quoted.data + 1, quoted.length - 2);
		buffer_free(&quoted);
	} else {
		buffer_add(expansion->out, json_object_get_string(value),
			   (size_t)json_object_get_string_len(value));
	}
	return false;
}

static bool append_value(void *array, json_object *value)
{
	json_append(array, json_object_get(value));
	return false;
}

/* Objects are merged member by member, arrays are joined, and any other value is replaced. */
static bool merge_value(void *into, json_object *value)
{
	json_object_iter member;

	if (!json_object_is_type(value, json_type_object))
		return false;
	json_object_object_foreachC(value, member)
	{
		json_type type = json_object_get_type(member.val);
		json_object *own = json_get(into, member.key);

		if (type != json_type_object && type != json_type_array) {
			json_set(into, member.key, json_object_get(member.val));
			continue;
		}
		if (!json_object_is_type(own, type))
			own = json_set(into, member.key,
				       type == json_type_array ? json_new_array()
							       : json_new_object());
		for (size_t i = 0; i < json_length(member.val); i++)
			append_value(own, json_object_array_get_idx(member.val, i));
		merge_value(own, member.val);
	}
	return false;
}

/* Appends all the values of a path as one JSON array or object. */
static void expand_together(const struct template *piece, json_object *root, struct buffer *out)
{
	bool listed = piece->filter == FILTER_LIST;
	json_object *all = listed ? json_new_array() : json_new_object();

	path_visit(piece->path, root, listed ? append_value : merge_value, all);
	json_print(out, all);
	json_object_put(all);
}

void template_expand(const struct template *template, json_object *root, struct buffer *out)
{
	for (; template; template = template->next) {
		struct expansion expansion = { .out = out, .filter = template->filter };

		if (*template->literal)
			buffer_add_text(out, template->literal);
		if (template->filter == FILTER_LIST || template->filter == FILTER_MERGED)
			expand_together(template, root, out);
		else if (template->path)
			path_visit(template->path, root, expand_value, &expansion);
	}
}

bool template_uses(const struct template *template, const char *name)
{
	for (; template; template = template->next)
		if (path_starts(template->path, name))
			return true;
	return false;
}

void template_want(const struct template *template, struct json_filter *filter, struct arena *arena)
{
	for (; template; template = template->next)
		if (template->path)
			path_want(template->path, filter, arena)->whole = true;
}

bool template_is_sum(const struct template *template)
{
	for (; template; template = template->next)
		if (!template->path || template->literal[strspn(template->literal, " +")])
			return false;
	return true;
}

struct tally {
	double value;
	bool sum;
};

static bool tally_value(void *context, json_object *value)
{
	struct tally *tally = context;

	if (!json_object_is_type(value, json_type_int) &&
	    !json_object_is_type(value, json_type_double))
		return false;

	double number = json_object_get_double(value);

	if (!isfinite(number) || number < 0)
		return false;
	if (tally->sum && tally->value >= 0)
		tally->value += number;
	else if (number > tally->value)
		tally->value = number;
	return false;
}

double template_number(const struct template *template, json_object *root, bool sum)
{
	struct tally tally = { .value = -1, .sum = sum };

	for (; template; template = template->next)
		path_visit(template->path, root, tally_value, &tally);
	return tally.value;
}
