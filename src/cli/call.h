/* Parsing a subcommand's arguments, and reading what was given. An option is named in full. */
#ifndef CLI_CALL_H
#define CLI_CALL_H

#include "cli/command.h"
#include "ops/run_options.h"

/* Calls `visit` with each option that the command takes: its own, then the common ones. */
void call_each_flag(const struct command *command,
		    void (*visit)(void *context, const struct flag *flag), void *context);

/* The arguments end in NULL, and must outlive the call. It stops at --help. */
int call_parse(struct call *call, char **arguments);
void call_free(struct call *call);

/* If an option is repeated, its last value counts. */
bool call_has(const struct call *call, const char *name);
bool call_has_run_option(const struct call *call, enum run_option_id id);
const char *call_text(const struct call *call, const char *name); /* or NULL */
int64_t call_number(const struct call *call, const char *name, int64_t otherwise);

/* Adds every value given for the option, each split at `separators` unless that is NULL. */
void call_list(const struct call *call, const char *name, const char *separators,
	       struct list *values);

/* Fails, pointing to the command's help. */
int call_misuse(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails if both options were given. */
int call_exclude(const struct call *call, const char *one, const char *other);

#endif
