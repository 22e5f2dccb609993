#include "parent/watch/guard.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "os/process.h"
#include "parent/presence.h"

/* The guard reads the program's pid on stdin, and then 0. End of file means the caller died. */
static _Noreturn void guard_main(struct caller *caller)
{
	int program = -1;

	for (pid_t pid; read(STDIN_FILENO, &pid, sizeof(pid)) == sizeof(pid);) {
		if (pid == 0)
			_exit(0);
		program = process_open(pid);
	}
	presence_end(caller, 0);

	struct pollfd exited = { program, POLLIN, 0 };

	/* The program may live on and start more jobs, so close the owner again when it exits. */
	if (program >= 0) {
		while (!exited.revents)
			clock_poll(&exited, 1, NEVER);
		if (spool_check(&caller->spool) == 0)
			presence_end(caller, 0);
	}
	_exit(0);
}

int guard_start(struct caller *caller)
{
	int ends[2], status = 0;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_system("cannot make a pipe");

	pid_t pid = fork();

	if (pid == 0) {
		int null = open("/dev/null", O_WRONLY);

		setsid();
		dup2(ends[0], STDIN_FILENO);
		dup2(null, STDOUT_FILENO);
		dup2(null, STDERR_FILENO);
		spool_after_fork(&caller->spool, -1);
		if (chdir("/") < 0 || (pid = fork()) != 0)
			_exit(pid <= 0);
		guard_main(caller);
	}
	file_close(&ends[0]);
	if (pid > 0 && waitpid(pid, &status, 0) == pid && status == 0)
		return ends[1];
	file_close(&ends[1]);
	return error_set("cannot start a process; check the limit on their number");
}

void guard_set_program(int guard, pid_t program)
{
	if (guard >= 0)
		file_write_all(guard, &program, sizeof(program));
}

void guard_dismiss(int *guard)
{
	guard_set_program(*guard, 0);
	file_close(guard);
}
