/*
 * Every subcommand. Each is defined in the file of its name, or with a close relative, as rm is in
 * gc.c.
 */
#ifndef CMD_TABLE_H
#define CMD_TABLE_H

#include "cli/call.h"
#include "cli/stdout.h"

/* It ends in NULL. A command that is not hidden also needs a row in help_topics.c. */
extern const struct command *const commands[];

extern const struct command agents_command;
extern const struct command answer_command;
extern const struct command apply_command;
extern const struct command attach_command;
extern const struct command cancel_command;
extern const struct command complete_command;
extern const struct command confine_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command events_command;
extern const struct command gc_command;
extern const struct command history_command;
extern const struct command hook_command;
extern const struct command inbox_command;
extern const struct command interrupt_command;
extern const struct command jobs_command;
extern const struct command limit_command;
extern const struct command logs_command;
extern const struct command mcp_command;
extern const struct command owner_command;
extern const struct command pause_command;
extern const struct command progress_command;
extern const struct command redeliver_command;
extern const struct command result_command;
extern const struct command resume_command;
extern const struct command retry_command;
extern const struct command rm_command;
extern const struct command run_command;
extern const struct command setup_command;
extern const struct command show_command;
extern const struct command shutdown_command;
extern const struct command status_command;
extern const struct command steer_command;
extern const struct command top_command;
extern const struct command unpause_command;
extern const struct command wait_command;
extern const struct command watch_command;
extern const struct command worktree_setup_command;

#endif
