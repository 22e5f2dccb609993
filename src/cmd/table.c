#include "cmd/table.h"

/* clang-format off */
const struct command *const commands[] = {
	&run_command,
	&wait_command,
	&inbox_command,
	&jobs_command,
	&show_command,
	&result_command,
	&logs_command,
	&cancel_command,
	&steer_command,
	&interrupt_command,
	&resume_command,
	&progress_command,
	&redeliver_command,
	&history_command,
	&owner_command,
	&limit_command,
	&pause_command,
	&unpause_command,
	&watch_command,
	&agents_command,
	&status_command,
	&doctor_command,
	&gc_command,
	&rm_command,
	&shutdown_command,
	&mcp_command,
	NULL,
};
/* clang-format on */
