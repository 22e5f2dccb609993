/* String helpers, mostly for untrusted text: making it safe to show, and suggesting corrections. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/list.h"

/* Appends the bytes as valid UTF-8, with U+FFFD in place of each invalid byte. NULs are kept. */
void text_add_utf8(struct buffer *out, const char *bytes, size_t length);

/*
 * Appends the bytes in a form that cannot act on a terminal: valid UTF-8 with no escape sequence,
 * control character or bidirectional override. Newlines and tabs stay if `lines` is set, and are
 * spaces otherwise.
 */
void text_add_clean(struct buffer *out, const char *bytes, size_t length, bool lines);

/* Returns `text` as text_add_clean() would put it on one line, allocated. */
char *text_clean(const char *text);

/* The greatest length, up to `limit`, at which the bytes can be cut between characters. */
size_t text_cut(const char *bytes, size_t length, size_t limit);

/* "; did you mean 'a'?" or "; did you mean 'a' or 'b'?", allocated; "" when nothing is near. */
char *text_suggest(const char *typed, const struct list *known);

/*
 * A short string returned by value, for numbers and ids. Use .text within the same expression.
 * text_printf() truncates what does not fit.
 */
struct short_text {
	char text[128];
};

struct short_text text_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* Equality in which NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);

/* The index of `name` in a table of `count` names, which may have NULL holes; or -1. */
int text_find(const char *const *names, size_t count, const char *name);

/* Reads yes/no, true/false, on/off or 1/0, in any case. Returns false for any other text. */
bool text_switch(const char *text, bool *on);

/* FNV-1a. Start with TEXT_HASH_START, or go on from an earlier result. */
#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t text_hash(uint64_t hash, const char *bytes, size_t length);

#endif
