#include "runner/keeper_pool.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "keeper/keeper.h"
#include "runner/child.h"

enum {
	/* Only this many keepers get a socket and are reused. Any others serve one job each. */
	MAX_SOCKETS = 64,
	DESCRIPTOR_SHARE = 8 /* the sockets take at most 1/8 of the runner's descriptors */
};

static bool is_spare(const struct pooled_keeper *keeper)
{
	return !keeper->busy && keeper->socket >= 0;
}

static pid_t fork_keeper(struct keeper_pool *pool, struct spool *spool, job_id id)
{
	pid_t runner = getpid();
	int ends[2] = { -1, -1 };

	if (pool->count < MAX_SOCKETS &&
	    (long)pool->count < sysconf(_SC_OPEN_MAX) / DESCRIPTOR_SHARE)
		socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);

	pid_t pid = child_fork(spool, ends[1]);

	if (pid == 0)
		child_exit(keeper_serve(spool, id, runner, ends[1]));
	file_close(&ends[1]);
	if (pid < 0)
		file_close(&ends[0]);
	else
		*APPEND(pool->keepers, pool->count) = (struct pooled_keeper){ pid, ends[0], true };
	return pid;
}

pid_t keeper_pool_assign(struct keeper_pool *pool, struct spool *spool, job_id id)
{
	for (struct pooled_keeper *keeper = pool->keepers; keeper < pool->keepers + pool->count;
	     keeper++) {
		if (!is_spare(keeper))
			continue;
		/* A keeper that someone has stopped would hold up the job. */
		kill(keeper->pid, SIGCONT);
		keeper->busy = write(keeper->socket, &id, sizeof(id)) == sizeof(id);
		if (keeper->busy)
			return keeper->pid;
		file_close(&keeper->socket);
	}
	return fork_keeper(pool, spool, id);
}

bool keeper_pool_read(struct pooled_keeper *keeper)
{
	char byte;

	if (read(keeper->socket, &byte, 1) != 1) {
		file_close(&keeper->socket);
		return false;
	}
	keeper->busy = false;
	return true;
}

void keeper_pool_trim(struct keeper_pool *pool, size_t spares)
{
	for (size_t i = 0, seen = 0; i < pool->count; i++) {
		if (is_spare(&pool->keepers[i]) && ++seen > spares) {
			kill(pool->keepers[i].pid, SIGCONT);
			file_close(&pool->keepers[i].socket);
		}
	}
}

void keeper_pool_dismiss(struct keeper_pool *pool)
{
	keeper_pool_trim(pool, 0);
	for (size_t i = 0; i < pool->count; i++)
		file_close(&pool->keepers[i].socket);
}

void keeper_pool_reaped(struct keeper_pool *pool, pid_t pid)
{
	for (size_t i = 0; i < pool->count; i++) {
		if (pool->keepers[i].pid == pid) {
			file_close(&pool->keepers[i].socket);
			pool->keepers[i] = pool->keepers[--pool->count];
			return;
		}
	}
}
