/* --help, made from the table of commands. */
#ifndef CMD_HELP_H
#define CMD_HELP_H

#include "cli/command.h"

int help_overview(void);
int help_command(const struct command *command);

#endif
