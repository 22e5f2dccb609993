#include "os/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/error.h"

static int ends[2] = { -1, -1 };
static volatile sig_atomic_t came[NSIG];

static void handle(int signal)
{
	int saved = errno;

	came[signal] = 1;
	/* If the pipe is full the write fails, which is harmless: it is readable already. */
	while (write(ends[1], "", 1) < 0 && errno == EINTR)
		;
	errno = saved;
}

int signals_catch(const int *signals)
{
	struct sigaction action = { .sa_handler = handle };
	sigset_t caught;

	if (ends[0] < 0 && pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return error_system("cannot make a pipe");
	sigemptyset(&caught);
	for (; *signals; signals++) {
		/* No SA_RESTART for INT and TERM: they must interrupt a blocked read or write. */
		action.sa_flags =
			*signals == SIGINT || *signals == SIGTERM ? 0 : SA_RESTART | SA_NOCLDSTOP;
		sigaction(*signals, &action, NULL);
		sigaddset(&caught, *signals);
	}
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
	return ends[0];
}

void signals_drain(void)
{
	char bytes[256];

	while (read(ends[0], bytes, sizeof(bytes)) == sizeof(bytes))
		;
}

bool signals_take(int signal)
{
	if (!came[signal])
		return false;
	came[signal] = 0;
	return true;
}

bool signals_pending(int signal)
{
	return came[signal];
}

void signals_forget(void)
{
	ends[0] = ends[1] = -1;
	for (int signal = 1; signal < NSIG; signal++)
		came[signal] = 0;
}

void signals_reset(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void signals_die(int signal)
{
	signals_reset();
	raise(signal);
	_exit(128 + signal);
}
