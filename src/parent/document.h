/*
 * Another program's JSON settings, edited in place: every byte that is not errand's stays as it is.
 * A path is a list of keys that ends in NULL.
 */
#ifndef PARENT_DOCUMENT_H
#define PARENT_DOCUMENT_H

#include "base/json.h"

#define PATH(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct document {
	const char *file;
	struct buffer text;
	json_object *root; /* what the text now says */
	char *original;
};

/* A missing or blank file, or a NULL one, is an empty object. Even on failure it can be freed. */
int document_load(struct document *document, const char *file);
void document_free(struct document *document);

/* NULL if there is none. Valid until the next change. */
json_object *document_get(const struct document *document, const char *const *path);

/* Adds a member that is not there, or an element to an array, and whatever has to hold it. Takes
 * over `value`. */
int document_add(struct document *document, const char *const *path, json_object *value);
int document_append(struct document *document, const char *const *path, json_object *value);

/* Removes it, and whatever that leaves empty. In this path a number stands for an element. */
void document_remove(struct document *document, const char *const *path);

/* Returns whether it had changed, or -1. */
int document_save(const struct document *document);

/* For a settings file of any kind: its bytes, none if it is missing; and a replacement in one step
 * that keeps links to it, its owner and its mode. */
int document_read_file(const char *file, struct buffer *text);
int document_write_file(const char *file, const struct buffer *text);

#endif
