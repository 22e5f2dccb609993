#include "agent/driver/path.h"

#include <string.h>

#include "base/text.h"

struct path {
	const char *name; /* NULL for every member or element */
	struct path *next;
};

struct path *path_compile(struct arena *arena, const struct yaml *node, const char *text,
			  struct word_set words)
{
	struct path *first = NULL;
	const char *at = text;

	for (struct path **last = &first;; last = &(*last)->next) {
		size_t length = strcspn(at, ".$ ,");

		if (!length || (at[length] && at[length] != '.')) {
			yaml_error(node, "'%s' is not a path; write one like a.b.*.c", text);
			return NULL;
		}
		*last = arena_alloc(arena, sizeof(**last));
		if (length != 1 || *at != '*')
			(*last)->name = arena_strndup(arena, at, length);
		if (!at[length])
			break;
		at += length + 1;
	}
	if (words.names && yaml_choose(node, "variable", first->name ? first->name : "*",
				       words.names, words.count) < 0)
		return NULL;
	return first;
}

bool path_equal(const struct path *a, const struct path *b)
{
	for (; a && b && text_equal(a->name, b->name); b = b->next)
		a = a->next;
	return !a && !b;
}

bool path_starts(const struct path *path, const char *name)
{
	return path && text_equal(path->name, name);
}

/* A filtered object has so few members that comparing their names is cheaper than hashing. */
static json_object *find_member(json_object *object, const char *name)
{
	struct lh_table *table = json_object_get_object(object);

	for (struct lh_entry *member = table ? table->head : NULL; member; member = member->next) {
		const char *key = lh_entry_k(member);

		if (*key == *name && strcmp(key, name) == 0)
			return lh_entry_v(member);
	}
	return NULL;
}

/* Follows the path as far as its first `*`, and leaves the rest of it. */
static json_object *follow(const struct path **path, json_object *root)
{
	for (; root && *path && (*path)->name; *path = (*path)->next)
		root = find_member(root, (*path)->name);
	return root;
}

bool path_visit(const struct path *path, json_object *root,
		bool (*visit)(void *context, json_object *value), void *context)
{
	root = follow(&path, root);
	if (!root)
		return false;
	if (!path)
		return visit(context, root);
	if (json_object_is_type(root, json_type_array)) {
		for (size_t i = 0; i < json_object_array_length(root); i++)
			if (path_visit(path->next, json_object_array_get_idx(root, i), visit,
				       context))
				return true;
	} else if (json_object_is_type(root, json_type_object)) {
		json_object_iter member;

		json_object_object_foreachC(root, member)
		{
			if (path_visit(path->next, member.val, visit, context))
				return true;
		}
	}
	return false;
}

bool path_revisit(const struct path *path, json_object *root, struct path_memo *memo,
		  bool (*visit)(void *context, json_object *value), void *context)
{
	if (memo->path != path) {
		memo->path = memo->rest = path;
		memo->value = follow(&memo->rest, root);
	}
	if (!memo->value)
		return false;
	return memo->rest ? path_visit(memo->rest, memo->value, visit, context)
			  : visit(context, memo->value);
}

struct json_filter *path_want(const struct path *path, struct json_filter *filter,
			      struct arena *arena)
{
	for (; path; path = path->next)
		filter = json_filter_below(filter, arena, path->name);
	return filter;
}
