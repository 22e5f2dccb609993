/* An option of a command, as its parser, its help and its completion know it. */
#ifndef CONFIG_FLAG_H
#define CONFIG_FLAG_H

#include <stdint.h>

/* The kind of an option's value or of an operand, which decides how it is checked and completed. */
enum value {
	VALUE_NONE,
	VALUE_TEXT,
	VALUE_COUNT,
	VALUE_INTEGER, /* a count, or its negative */
	VALUE_DURATION,
	VALUE_SIZE,
	VALUE_COST,
	VALUE_JOB,
	VALUE_AGENT,
	VALUE_DRIVER,
	VALUE_POOL,
	VALUE_LAUNCHER,
	VALUE_OWNER,
	VALUE_STATE,
	VALUE_FILE,
	VALUE_DIRECTORY,
	VALUE_PROGRAM,
	VALUE_CHOICE /* one of the words between the bars of its placeholder */
};

/* A table of them ends with a NULL name. */
struct flag {
	const char *name;
	char letter;
	enum value value;
	const char *placeholder;
	const char *help;
};

/* Checks a value by the option's kind. For a quantity or a choice it also sets *number. */
int flag_parse(const struct flag *flag, const char *text, int64_t *number);

#endif
