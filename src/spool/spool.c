#include "spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "os/process.h"
#include "os/resources.h"

#define FORMAT_PREFIX "errand spool "
#define ELSEWHERE "; point ERRAND_SPOOL at another directory"

enum {
	SLOW_LOCK = 2 * SECOND
};

static const char *const directories[] = { "live",   "unread",	"done", "files",
					   "owners", "journal", "bells" };
static const char *const first_files[] = { "locks", "next", "rest", "swept", "format.new" };

struct spool_path spool_path_printf(const char *format, ...)
{
	struct spool_path path;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path.text, sizeof(path.text), format, arguments);
	va_end(arguments);
	return path;
}

int spool_fail(const struct spool *spool, const char *action, const char *path)
{
	if (errno == EFBIG && resources_limit(RLIMIT_FSIZE) != RLIM_INFINITY)
		return error_set("cannot %s %s/%s: %s; raise ulimit -f", action, spool->path, path,
				 strerror(errno));
	return error_system("cannot %s %s/%s", action, spool->path, path);
}

int spool_sync(const struct spool *spool, int fd, const char *path)
{
	return spool->settings->spool.sync && fdatasync(fd) < 0 ? spool_fail(spool, "sync", path)
								: 0;
}

int spool_sync_directory(const struct spool *spool, const char *path)
{
	if (spool->settings->spool.sync && file_sync_directory(spool->directory, path) < 0)
		return spool_fail(spool, "sync", path);
	return 0;
}

static void interrupt(int signal)
{
	(void)signal;
}

/* The timer repeats, in case it first expires before flock() has begun. */
static int flock_within(int fd, int operation, msec lock_timeout)
{
	struct timeval period = { lock_timeout / SECOND, lock_timeout % SECOND * 1000 };
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	sigprocmask(SIG_UNBLOCK, &alarm, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);

	int status = flock(fd, operation), saved = errno;

	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	errno = saved == EINTR ? EAGAIN : saved;
	return status;
}

/* Call once the lock has been found taken. */
static int await_flock(const struct spool *spool, int fd, int operation, const char *path)
{
	if (spool->lock_timeout)
		return flock_within(fd, operation, spool->lock_timeout);
	if (flock_within(fd, operation, SLOW_LOCK) == 0)
		return 0;
	log_say("waiting for the lock on %s/%s; if the process that holds it is suspended, continue it or kill it (lslocks shows its pid)",
		spool->path, path);
	return flock(fd, operation);
}

enum spool_status spool_flock(const struct spool *spool, int fd, int operation, const char *path)
{
	bool timed = (spool->lock_timeout || spool->names_slow_lock) && !(operation & LOCK_NB);

	if (flock(fd, timed ? operation | LOCK_NB : operation) == 0 ||
	    (timed && errno == EWOULDBLOCK && await_flock(spool, fd, operation, path) == 0))
		return 0;
	spool_fail(spool, "lock", path);
	return errno == EWOULDBLOCK ? SPOOL_BUSY : SPOOL_FAILED;
}

int spool_open_locked(const struct spool *spool, const char *path, int flags, int operation)
{
	int fd = openat(spool->directory, path, flags | O_CLOEXEC, 0600);

	if (fd < 0) {
		spool_fail(spool, "open", path);
		return errno == ENOENT ? SPOOL_MISSING : SPOOL_FAILED;
	}

	enum spool_status status = spool_flock(spool, fd, operation, path);

	if (status < 0)
		close(fd);
	return status < 0 ? status : fd;
}

int spool_link(const struct spool *spool, const char *path, const char *target)
{
	if (symlinkat(target, spool->directory, path) == 0)
		return 0;

	struct spool_path aside = spool_path_printf("%s.%ld", path, (long)getpid());

	unlinkat(spool->directory, aside.text, 0);
	if (symlinkat(target, spool->directory, aside.text) < 0 ||
	    renameat(spool->directory, aside.text, spool->directory, path) < 0)
		return spool_fail(spool, "write", path);
	return 0;
}

struct spool_path spool_read_link(const struct spool *spool, const char *path)
{
	struct spool_path target;
	ssize_t length = readlinkat(spool->directory, path, target.text, sizeof(target.text) - 1);

	target.text[length > 0 ? length : 0] = '\0';
	return target;
}

msec spool_age(const struct spool *spool, const char *path)
{
	struct stat status;

	if (fstatat(spool->directory, path, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return NEVER;
	return llabs(clock_wall() - status.st_mtime * SECOND);
}

/* A mistyped ERRAND_SPOOL must not turn somebody's directory into a spool. */
static int check_unused(const struct spool *spool)
{
	struct list names = { 0 };
	int status = file_list(spool->directory, ".", &names);

	for (size_t i = 0; i < names.count && status == 0; i++)
		if (text_find(directories, COUNT_OF(directories), names.items[i]) < 0 &&
		    text_find(first_files, COUNT_OF(first_files), names.items[i]) < 0 &&
		    strcmp(names.items[i], "lost+found") != 0)
			status = error_set("%s is not a spool, and not empty" ELSEWHERE,
					   spool->path);
	list_free(&names);
	return status;
}

static int write_format(const struct spool *spool)
{
	struct short_text text = text_printf(FORMAT_PREFIX "%d\n", SPOOL_FORMAT);

	if (file_replace(spool->directory, "format", text.text, strlen(text.text),
			 spool->settings->spool.sync) < 0)
		return spool_fail(spool, "write", "format");
	return spool_sync_directory(spool, ".");
}

/* Returns the spool's format number, or a spool_status. */
static int read_format(const struct spool *spool)
{
	struct buffer text = { 0 };

	if (file_read(spool->directory, "format", &text, 1024) < 0) {
		spool_fail(spool, "read", "format");
		buffer_free(&text);
		return errno == ENOENT ? SPOOL_MISSING : SPOOL_FAILED;
	}

	const char *digits = text_after(buffer_text(&text), FORMAT_PREFIX);
	char *end = NULL;
	long format = digits ? strtol(digits, &end, 10) : 0;

	if (!digits) {
		format = error_set("%s has a format file that is not errand's" ELSEWHERE,
				   spool->path);
	} else if (format < 1 || format > SPOOL_FORMAT || strcmp(end, "\n") != 0) {
		error_set(
			"%s has a newer format than this errand knows; upgrade errand, or restart whatever started this one",
			spool->path);
		format = SPOOL_NEWER;
	}
	buffer_free(&text);
	return (int)format;
}

bool spool_is_newer(const struct spool *spool)
{
	return read_format(spool) == SPOOL_NEWER;
}

int spool_upgrade(const struct spool *spool)
{
	int format = read_format(spool);

	if (format < 0)
		return -1;
	return format < SPOOL_FORMAT ? write_format(spool) : 0;
}

/* The file `format` is written last, so a spool that has it is complete. */
static int create_contents(const struct spool *spool)
{
	static const char *const empty[] = { "locks", "next", "swept" };
	int top = spool->directory;

	for (size_t i = 0; i < COUNT_OF(directories); i++)
		if (mkdirat(top, directories[i], 0700) < 0 && errno != EEXIST)
			return spool_fail(spool, "create", directories[i]);
	for (size_t i = 0; i < COUNT_OF(empty); i++)
		if (file_write(top, empty[i], "", 0, false) < 0)
			return spool_fail(spool, "create", empty[i]);
	if (fchmod(top, 0700) < 0)
		return spool_fail(spool, "protect", "");
	if (spool_link(spool, "rest", spool_path_printf("%s idle", process_boot().text).text) < 0 ||
	    spool_sync_directory(spool, ".") < 0)
		return -1;
	return write_format(spool) < 0 ? -1 : spool_sync_directory(spool, "..");
}

static int create(const struct spool *spool)
{
	int lock = spool_open_locked(spool, ".", O_RDONLY, LOCK_EX), status = lock < 0 ? -1 : 0;

	if (status == 0 && faccessat(spool->directory, "format", F_OK, 0) < 0)
		status = check_unused(spool) < 0 ? -1 : create_contents(spool);
	file_close(&lock);
	return status;
}

static int check_format(const struct spool *spool, bool may_create)
{
	int format = read_format(spool);

	if (format == SPOOL_MISSING && may_create)
		format = create(spool) < 0 ? -1 : read_format(spool);
	return format < 0 ? -1 : 0;
}

static int enter(struct spool *spool, bool may_create)
{
	struct stat status;

	spool->directory = open(spool->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (spool->directory < 0 && errno == ENOENT && may_create &&
	    file_make_directories(spool->path) == 0)
		spool->directory = open(spool->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (spool->directory < 0 || fstat(spool->directory, &status) < 0)
		return error_set("cannot use %s as the spool: %s" ELSEWHERE, spool->path,
				 strerror(errno));
	if (status.st_uid != geteuid())
		return error_set("the spool %s belongs to another user" ELSEWHERE, spool->path);
	if (check_format(spool, may_create) < 0)
		return -1;
	if (status.st_mode & 077)
		fchmod(spool->directory, status.st_mode & 0700);

	spool->locks = openat(spool->directory, "locks", O_RDWR | O_CLOEXEC);
	if (spool->locks < 0) {
		spool->unwritable = errno;
		spool->locks = openat(spool->directory, "locks", O_RDONLY | O_CLOEXEC);
	}
	return spool->locks < 0 ? spool_fail(spool, "open", "locks") : 0;
}

static int open_at(struct spool *spool, char *path, const struct settings *settings,
		   bool may_create)
{
	*spool =
		(struct spool){ .settings = settings, .directory = -1, .locks = -1, .journal = -1 };
	spool->path = path;
	if (path && enter(spool, may_create) == 0)
		return 0;
	spool_close(spool);
	return -1;
}

static char *choose_path(void)
{
	const char *chosen = getenv("ERRAND_SPOOL");
	char *path;

	if (!chosen || !*chosen) {
		path = file_xdg_directory("XDG_STATE_HOME", ".local/state");
		if (!path)
			error_set(
				"there is no HOME to keep the spool in; set HOME or ERRAND_SPOOL");
		return path;
	}
	return file_absolute(chosen);
}

int spool_open(struct spool *spool, const struct settings *settings)
{
	return open_at(spool, choose_path(), settings, true);
}

bool spool_exists(void)
{
	char *path = choose_path(), *format = path ? xasprintf("%s/format", path) : NULL;
	bool exists = format && access(format, F_OK) == 0;

	free(format);
	free(path);
	return exists;
}

int spool_reopen(struct spool *spool, const char *path, const struct settings *settings)
{
	return open_at(spool, xstrdup(path), settings, false);
}

void spool_close(struct spool *spool)
{
	file_close(&spool->journal);
	file_close(&spool->locks);
	file_close(&spool->directory);
	free(spool->path);
	spool->path = NULL;
}

void spool_after_fork(struct spool *spool, int keep)
{
	process_close_all((int[]){ spool->directory, spool->locks, keep }, 3);
	spool->journal = -1;
	spool->lock_timeout = 0;
}

int spool_check(const struct spool *spool)
{
	struct stat status;

	if (fstat(spool->locks, &status) == 0 && status.st_nlink == 0)
		return error_set("the spool %s has been deleted; its jobs are gone", spool->path);
	if (spool->unwritable)
		return error_set("cannot write to the spool %s: %s; check its permissions",
				 spool->path, strerror(spool->unwritable));
	return 0;
}

int spool_check_room(const struct spool *spool)
{
	int fd = openat(spool->directory, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600);
	bool full =
		(fd < 0 || file_write_all(fd, "", 1) < 0) && (errno == ENOSPC || errno == EDQUOT);
	int status = full ? error_system("cannot write to the spool %s", spool->path) : 0;

	file_close(&fd);
	return status;
}
