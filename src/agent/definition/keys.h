/* What each key of a definition means, in whichever CLI's spelling and file format it comes. */
#ifndef AGENT_DEFINITION_KEYS_H
#define AGENT_DEFINITION_KEYS_H

#include "agent/definition/definition.h"
#include "base/json.h"

/*
 * In these functions, `key` is in lower case and without '-' and '_'; `spelling` is the key as the
 * file has it. Every scalar in a value is a string.
 */

/* Whether the key has a meaning. */
bool keys_has_reader(const char *key);

/* Whether a bad value makes the file an error. If not, the key is only listed as unused. */
bool keys_is_strict(const char *key);

/* Applies the value. A key with no meaning is skipped, as by keys_skip(). */
int keys_read(struct definition *definition, const char *key, const char *spelling,
	      json_object *value);

/* Lists the key as unused, unless it only describes the agent. */
void keys_skip(struct definition *definition, const char *key, const char *spelling);

/* Settles what depends on several keys, once all are read. */
void keys_finish(struct definition *definition);

/* A copy of `text` without the blank lines around it, or NULL if it is all blank. */
char *keys_copy_prose(const char *text);

#endif
