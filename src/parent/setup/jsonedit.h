/*
 * Another program's JSON settings, edited in place: every byte that is not errand's stays as it is,
 * comments too. A path is a list of keys that ends in NULL.
 */
#ifndef PARENT_SETUP_JSONEDIT_H
#define PARENT_SETUP_JSONEDIT_H

#include "base/json.h"

#define PATH(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct jsonedit {
	const char *file;
	struct buffer text;
	char *plain;	   /* the text, with spaces in place of comments and trailing commas */
	json_object *root; /* what the text now says */
	char *original;
};

/*
 * A missing or blank file, or a NULL one, is an empty object. Comments and trailing commas are
 * refused unless `comments` is set. Even on failure, the document can be freed.
 */
int jsonedit_load(struct jsonedit *document, const char *file, bool comments);
void jsonedit_free(struct jsonedit *document);

/* NULL if there is no such value. Valid until the next change. */
json_object *jsonedit_get(const struct jsonedit *document, const char *const *path);

/*
 * These add a member to an object, or an element to an array, and create the objects that must hold
 * it. They take over `value`.
 */
int jsonedit_add(struct jsonedit *document, const char *const *path, json_object *value);
int jsonedit_append(struct jsonedit *document, const char *const *path, json_object *value);

/* Removes the value, and whatever that leaves empty. A number in the path is an array index. */
void jsonedit_remove(struct jsonedit *document, const char *const *path);

bool jsonedit_changed(const struct jsonedit *document);

/* Writes the file if the text has changed. Returns whether it has, or -1. */
int jsonedit_save(const struct jsonedit *document);

#endif
