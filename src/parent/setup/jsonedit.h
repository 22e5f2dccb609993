/*
 * Another program's JSON settings, edited in place: every byte that is not errand's stays as it is.
 * A path is a list of keys that ends in NULL.
 */
#ifndef PARENT_SETUP_JSONEDIT_H
#define PARENT_SETUP_JSONEDIT_H

#include "base/json.h"

#define PATH(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct jsonedit {
	const char *file;
	struct buffer text;
	json_object *root; /* what the text now says */
	char *original;
};

/* A missing or blank file, or a NULL one, is an empty object. Even on failure it can be freed. */
int jsonedit_load(struct jsonedit *document, const char *file);
void jsonedit_free(struct jsonedit *document);

/* NULL if there is none. Valid until the next change. */
json_object *jsonedit_get(const struct jsonedit *document, const char *const *path);

/* Add a new member, or an element to an array, and whatever must hold it. They take `value`. */
int jsonedit_add(struct jsonedit *document, const char *const *path, json_object *value);
int jsonedit_append(struct jsonedit *document, const char *const *path, json_object *value);

/* Removes it, and whatever that leaves empty. In this path a number stands for an element. */
void jsonedit_remove(struct jsonedit *document, const char *const *path);

/* Returns whether it had changed, or -1. */
int jsonedit_save(const struct jsonedit *document);

#endif
