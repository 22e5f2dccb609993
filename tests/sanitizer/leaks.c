/*
 * Linked into errand only under AddressSanitizer. Its leak check, which comes last at exit, stops
 * the process with ptrace. A CONT at that moment cancels the stop, and the check then waits for it
 * for ever. Any process may get one: from a hang-up, a poke or a sweep. So it leaves unchecked.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t exit_status;

static void leave(int number)
{
	(void)number;
	_exit(exit_status);
}

static void leave_if_continued(int status, void *unused)
{
	sigset_t continued;

	(void)unused;
	fflush(NULL);
	exit_status = status;
	sigaction(SIGCONT, &(struct sigaction){ .sa_handler = leave }, NULL);
	sigemptyset(&continued);
	sigaddset(&continued, SIGCONT);
	sigprocmask(SIG_UNBLOCK, &continued, NULL);
}

__attribute__((constructor)) static void install(void)
{
	on_exit(leave_if_continued, NULL);
}
