/* --help, made from the table of commands. */
#ifndef CMD_HELP_H
#define CMD_HELP_H

#include "cli/command.h"

/* Returns NULL if there is no command of that name. */
const struct command *help_find_command(const char *name);

int help_overview(void);
int help_command(const struct command *command);

#endif
