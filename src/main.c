#include <bsd/unistd.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "cmd/dispatch.h"
#include "runner/runner.h"
#include "spool/runner_start.h"

/* Or a file of the spool's would take the place of one. It is opened so that using it fails. */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv, char **environment)
{
	fill_standard_descriptors();

	/* A failed write is an error to report, and children must be there to be waited for. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	if (argc == 2 && strcmp(argv[0], RUNNER_ARGV0) == 0) {
		setproctitle_init(argc, argv, environment);
		return runner_main(argv[1]);
	}
	return dispatch_main(argc, argv);
}
