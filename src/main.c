#include <bsd/unistd.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "cmd/dispatch.h"
#include "runner/runner.h"
#include "spool/runner_start.h"

/*
 * Opens any of descriptors 0-2 that is closed, so that no spool file gets its number. It is opened
 * read-only, so a write to a closed stdout still fails.
 */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv, char **environment)
{
	fill_standard_descriptors();

	/*
	 * Make a failed write return an error instead of killing the process. Undo an inherited
	 * SIG_IGN for SIGCHLD, under which waitpid() would never see a child's status.
	 */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	if (argc == 2 && strcmp(argv[0], RUNNER_ARGV0) == 0) {
		setproctitle_init(argc, argv, environment);
		return runner_main(argv[1]);
	}
	return dispatch_main(argc, argv);
}
