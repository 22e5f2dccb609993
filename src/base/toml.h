/* Reads TOML, in which Codex keeps its settings and its agents. */
#ifndef BASE_TOML_H
#define BASE_TOML_H

#include "base/json.h"

enum {
	TOML_DEPTH_LIMIT = 16 /* of arrays and inline tables; and the parts of one dotted key */
};

/*
 * Returns the document as an object, and in `lines` an object with the line of each top-level key.
 * Numbers, booleans and dates become strings, as they are written, and are not checked further.
 * `text` is UTF-8, with LF for line ends. On failure returns NULL, with an error that names the
 * line.
 */
json_object *toml_parse(const char *text, json_object **lines);

#endif
