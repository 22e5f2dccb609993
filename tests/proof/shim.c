/*
 * Preloaded into errand, it makes one step of one kind of process go wrong. A step is a call that
 * changes the spool or starts a process, and is described as "ROLE CALL PATH [EVENT]":
 *
 *	keeper write /tmp/spool/live/1 started
 *
 *   SHIM_DIR   where it keeps its state. Each step is added to `trace` there, before it is taken.
 *              The wall clock is ahead by as many seconds as the symbolic link `clock` says.
 *   SHIM_AT    a glob for the steps that count
 *   SHIM_NTH   which of them goes wrong, counted over all processes
 *   SHIM_DO    kill or stop: the signal, before the step. tear: KILL, halfway through a write.
 *              EIO: the call fails. ENOSPC: so do the next two that need room, in any process.
 *   SHIM_ASIDE makes a command's role "bystander", which is never short of room
 *
 * Other programs that inherit it are left alone. Syncs are traced and skipped: only the death of
 * the machine would tell the difference.
 */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The C library's headers name their parameters with reserved words. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

#define ASIDE "bystander"

enum {
	LATER_REFUSALS = 2
};

enum kind {
	NEEDS_ROOM, /* on the disk */
	ON_DISK,
	FORKS,
	CANNOT_FAIL
};

enum fate {
	PROCEED,
	FAIL, /* errno is set */
	TEAR
};

struct text {
	char text[PATH_MAX];
};

/* Copies, since a process that sets its title writes over its environment. */
static struct text directory, pattern, action, untitled;
static long nth;
static bool active;

static struct text textf(const char *format, ...) __attribute__((format(printf, 1, 2)));

static struct text textf(const char *format, ...)
{
	struct text text;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text.text, sizeof(text.text), format, arguments);
	va_end(arguments);
	return text;
}

static struct text link_target(struct text path)
{
	struct text target;
	ssize_t length = readlink(path.text, target.text, sizeof(target.text) - 1);

	target.text[length > 0 ? length : 0] = '\0';
	return target;
}

static struct text variable(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	return textf("%s", value ? value : fallback);
}

__attribute__((constructor)) static void begin(void)
{
	struct text program = link_target(textf("/proc/self/exe"));
	const char *name = strrchr(program.text, '/');

	directory = variable("SHIM_DIR", "");
	pattern = variable("SHIM_AT", "");
	action = variable("SHIM_DO", "");
	untitled = textf("%s", getenv("SHIM_ASIDE") ? ASIDE : "command");
	nth = strtol(variable("SHIM_NTH", "1").text, NULL, 10);
	active = directory.text[0] && name && strcmp(name, "/errand") == 0;
}

static struct text role(void)
{
	char title[64] = "", word[64];
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);

	syscall(SYS_read, fd, title, sizeof(title) - 1);
	close((int)fd);
	return sscanf(title, "errand: %63s", word) == 1 ? textf("%s", word) : untitled;
}

/* Returns the file's size after that, or 0 if it cannot be opened. */
static long append(const char *name, int flags, const char *text)
{
	long fd = syscall(SYS_openat, AT_FDCWD, textf("%s/%s", directory.text, name).text,
			  O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0600);

	if (fd < 0)
		return 0;
	syscall(SYS_write, fd, text, strlen(text));

	long size = lseek((int)fd, 0, SEEK_CUR);

	close((int)fd);
	return size;
}

static bool is_to(const char *what)
{
	return strcmp(action.text, what) == 0;
}

static enum fate fail(int number)
{
	errno = number;
	return FAIL;
}

static enum fate strike(enum kind kind, const char *description)
{
	append("struck", O_CREAT, description);
	if (is_to("kill") || is_to("stop"))
		kill(getpid(), is_to("kill") ? SIGKILL : SIGSTOP);
	if (is_to("tear"))
		return TEAR;
	if (is_to("stop") || kind == CANNOT_FAIL)
		return PROCEED;
	if (kind == FORKS)
		return fail(EAGAIN);
	if (is_to("ENOSPC"))
		append("refusals", O_CREAT, "");
	return fail(is_to("ENOSPC") ? ENOSPC : EIO);
}

static enum fate step(enum kind kind, const char *call, const char *object)
{
	int saved = errno;
	struct text description = textf("%s %s %s", role().text, call, object);
	bool aside = strncmp(description.text, ASIDE, strlen(ASIDE)) == 0;
	long refusals = kind == NEEDS_ROOM && !aside ? append("refusals", 0, ".") : 0;

	append("trace", O_CREAT, textf("%ld %s\n", (long)getpid(), description.text).text);
	if (refusals > 0 && refusals <= LATER_REFUSALS)
		return fail(ENOSPC);
	if (fnmatch(pattern.text, description.text, 0) == 0 && append("count", O_CREAT, ".") == nth)
		return strike(kind, description.text);
	errno = saved;
	return PROCEED;
}

static struct text path_of(int fd)
{
	return link_target(textf("/proc/self/fd/%d", fd));
}

static struct text path_at(int at, const char *path)
{
	return path[0] == '/' ? textf("%s", path) : textf("%s/%s", path_of(at).text, path);
}

static bool fails_at(enum kind kind, const char *call, int at, const char *path)
{
	return active && step(kind, call, path_at(at, path).text) == FAIL;
}

static bool fails_on(enum kind kind, const char *call, int fd)
{
	return active && step(kind, call, path_of(fd).text) == FAIL;
}

/* The second field of a line in the spool's format, else nothing. */
static struct text event_in(const char *bytes, size_t length)
{
	char head[64] = "", event[64];

	memcpy(head, bytes, length < sizeof(head) ? length : sizeof(head) - 1);
	return textf("%s", sscanf(head, "%*[@0-9]\t%63[a-z]", event) == 1 ? event : "-");
}

static enum fate write_step(int fd, const void *bytes, size_t length)
{
	struct stat status;

	/* A signal handler writes one byte to a pipe, and must call nothing else here. */
	if (!active || fstat(fd, &status) < 0 ||
	    (S_ISFIFO(status.st_mode) && length == 1 && (fcntl(fd, F_GETFL) & O_NONBLOCK)))
		return PROCEED;
	if (fd == STDOUT_FILENO)
		return step(NEEDS_ROOM, "print", "stdout");
	if (!S_ISREG(status.st_mode))
		return fd == STDERR_FILENO ? PROCEED : step(CANNOT_FAIL, "feed", "pipe");
	return step(NEEDS_ROOM, "write",
		    textf("%s %s", path_of(fd).text, event_in(bytes, length).text).text);
}

ssize_t write(int fd, const void *bytes, size_t length)
{
	enum fate fate = write_step(fd, bytes, length);

	if (fate == TEAR) {
		syscall(SYS_write, fd, bytes, length / 2);
		kill(getpid(), SIGKILL);
	}
	return fate == FAIL ? -1 : syscall(SYS_write, fd, bytes, length);
}

/* What errand overwrites lies within a block that the file has already. */
ssize_t pwrite(int fd, const void *bytes, size_t length, off_t offset)
{
	return fails_on(ON_DISK, "overwrite", fd)
		       ? -1
		       : syscall(SYS_pwrite64, fd, bytes, length, offset);
}

int fsync(int fd)
{
	if (!active)
		return (int)syscall(SYS_fsync, fd);
	return fails_on(NEEDS_ROOM, "sync", fd) ? -1 : 0;
}

int fdatasync(int fd)
{
	return fsync(fd);
}

int syncfs(int fd)
{
	if (!active)
		return (int)syscall(SYS_syncfs, fd);
	return fails_on(NEEDS_ROOM, "syncfs", fd) ? -1 : 0;
}

int ftruncate(int fd, off_t length)
{
	return fails_on(ON_DISK, "truncate", fd) ? -1 : (int)syscall(SYS_ftruncate, fd, length);
}

int openat(int at, const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);

	mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;

	va_end(arguments);
	if (active && (flags & O_CREAT) && faccessat(at, path, F_OK, 0) < 0 &&
	    fails_at(NEEDS_ROOM, "create", at, path))
		return -1;
	if (active && (flags & O_ACCMODE) == O_WRONLY && strncmp(path, "bells/", 6) == 0)
		fails_at(CANNOT_FAIL, "ring", at, path);
	return (int)syscall(SYS_openat, at, path, flags, mode);
}

int mkdirat(int at, const char *path, mode_t mode)
{
	if (faccessat(at, path, F_OK, 0) < 0 && fails_at(NEEDS_ROOM, "create", at, path))
		return -1;
	return (int)syscall(SYS_mkdirat, at, path, mode);
}

int mkfifoat(int at, const char *path, mode_t mode)
{
	if (faccessat(at, path, F_OK, 0) < 0 && fails_at(NEEDS_ROOM, "create", at, path))
		return -1;
	return (int)syscall(SYS_mknodat, at, path, mode | S_IFIFO, 0);
}

int symlinkat(const char *target, int at, const char *path)
{
	return fails_at(NEEDS_ROOM, "link", at, path)
		       ? -1
		       : (int)syscall(SYS_symlinkat, target, at, path);
}

int renameat(int from_at, const char *from, int to_at, const char *to)
{
	return fails_at(NEEDS_ROOM, "rename", to_at, to)
		       ? -1
		       : (int)syscall(SYS_renameat2, from_at, from, to_at, to, 0);
}

int unlinkat(int at, const char *path, int flags)
{
	return fails_at(ON_DISK, "remove", at, path) ? -1
						     : (int)syscall(SYS_unlinkat, at, path, flags);
}

/* The byte that opens a child's gate. */
ssize_t send(int fd, const void *bytes, size_t length, int flags)
{
	if (active)
		step(CANNOT_FAIL, "release", "child");
	return syscall(SYS_sendto, fd, bytes, length, flags, NULL, 0);
}

pid_t fork(void)
{
	pid_t (*real)(void) = (pid_t(*)(void))dlsym(RTLD_NEXT, "fork");

	return active && step(FORKS, "fork", "child") == FAIL ? -1 : real();
}

int execvp(const char *program, char *const *argv)
{
	if (active && step(FORKS, "exec", program) == FAIL)
		return -1;
	return execvpe(program, argv, environ);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
	int status = (int)syscall(SYS_clock_gettime, clock, now), saved = errno;

	if (active && clock == CLOCK_REALTIME)
		now->tv_sec +=
			strtol(link_target(textf("%s/clock", directory.text)).text, NULL, 10);
	errno = saved;
	return status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
