/* The syntax of an INI file: inih, without its limits on lines, sections and quoted comments. */
#ifndef CONFIG_INIFILE_H
#define CONFIG_INIFILE_H

#include "base/list.h"

/*
 * Headings and values are split into words as a shell would, but with no expansion. `written` is
 * the value with its quotes, and without any comment. Parsing stops when a callback returns -1.
 */
struct inifile_handler {
	int (*section)(void *context, const struct list *words);
	int (*setting)(void *context, const char *key, const struct list *words,
		       const char *written);
	void *context;
};

/* On failure the message starts with PATH:LINE. */
int inifile_parse(const char *path, const char *text, const struct inifile_handler *handler);

#endif
