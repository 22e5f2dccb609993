#include "parent/watch/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "os/signals.h"

static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP };

static volatile sig_atomic_t target, asked_to_suspend;

/*
 * A signal from the terminal has reached the program already, and an agent quits on a second INT,
 * so only signals from kill() are passed on. HUP always is: it may reach only the session's leader.
 */
static void pass_on(int number, siginfo_t *info, void *context)
{
	bool sent = info->si_code == SI_USER || info->si_code == SI_QUEUE;
	int saved = errno;

	(void)context;
	if (number == SIGTSTP)
		asked_to_suspend = true;
	if (target && (sent ? info->si_pid != target : number == SIGHUP))
		kill(target, number);
	errno = saved;
}

static void handle_unless_ignored(struct sigaction action)
{
	struct sigaction before;

	for (size_t i = 0; i < COUNT_OF(passed_on); i++)
		if (sigaction(passed_on[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
			sigaction(passed_on[i], &action, NULL);
}

static _Noreturn void become(char *const *argv, int out, int err)
{
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	if ((!out || dup2(out, STDOUT_FILENO) >= 0) && (!err || dup2(err, STDERR_FILENO) >= 0))
		execvp(argv[0], argv);
	if (errno == ENOENT) {
		log_say("cannot run %s: no such program; check its name and PATH", argv[0]);
		_exit(127);
	}
	error_system("cannot run %s", argv[0]);
	log_error();
	_exit(126);
}

int foreground_start(struct foreground *program, char *const *argv, int out, int err, mode_t mask)
{
	static const int heard[] = { SIGCHLD, SIGCONT, 0 };
	struct sigaction on_child;
	sigset_t all, before;

	*program = (struct foreground){ .signals = signals_catch(heard) };
	if (program->signals < 0)
		return -1;
	sigaction(SIGCHLD, NULL, &on_child);
	on_child.sa_flags &= ~SA_NOCLDSTOP;
	sigaction(SIGCHLD, &on_child, NULL);

	/*
	 * Block signals until the handlers are set. Otherwise one could end the caller and leave
	 * the program running.
	 */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	program->pid = fork();
	if (program->pid == 0) {
		umask(mask);
		sigprocmask(SIG_SETMASK, &before, NULL);
		become(argv, out, err);
	}
	if (program->pid > 0) {
		target = program->pid;
		handle_unless_ignored(
			(struct sigaction){ .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO });
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return program->pid < 0 ? error_system("cannot start %s", argv[0]) : 0;
}

/*
 * Stops the caller too, since the shell watches only its own child. Without a terminal nobody would
 * continue the caller, so it then stops only if it was itself sent TSTP.
 */
static bool suspend(const struct foreground *program, int number)
{
	int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool wanted = terminal >= 0 || asked_to_suspend;
	struct sigaction caught;

	file_close(&terminal);
	if (!wanted)
		return false;
	asked_to_suspend = false;
	sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = SIG_DFL }, &caught);
	raise(number);
	sigaction(SIGTSTP, &caught, NULL);
	kill(program->pid, SIGCONT);
	return true;
}

bool foreground_tend(struct foreground *program)
{
	sigset_t all, before;
	int status, stopped_by = 0;

	signals_drain();

	/* Once the program is reaped its pid may be reused, so no handler may signal it. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
		if (pid != target)
			continue;
		stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
		if (!stopped_by) {
			target = 0;
			program->ended = true;
			program->status = status;
		}
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return (stopped_by && suspend(program, stopped_by)) || signals_take(SIGCONT);
}

void foreground_restore_signals(void)
{
	handle_unless_ignored((struct sigaction){ .sa_handler = SIG_DFL });
}
