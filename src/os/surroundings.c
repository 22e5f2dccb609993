#include "os/surroundings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#ifndef STATX_MNT_ID_UNIQUE
#define STATX_MNT_ID_UNIQUE 0x4000U /* since Linux 6.8; earlier kernels ignore it */
#endif

static int64_t fingerprint(const void *bytes, size_t length)
{
	return (int64_t)(text_hash(TEXT_HASH_START, bytes, length) >> 16) + 1;
}

static int64_t read_namespace(const char *link)
{
	char target[64];
	ssize_t length = readlink(link, target, sizeof(target));

	return length > 0 ? fingerprint(target, (size_t)length) : 0;
}

/* The root directory tells a chroot, and a namespace that has the number of one that has ended. */
int64_t surroundings_mounts(void)
{
	struct statx root = { 0 };

	statx(AT_FDCWD, "/", 0, STATX_INO | STATX_MNT_ID | STATX_MNT_ID_UNIQUE, &root);

	uint64_t parts[] = { (uint64_t)read_namespace("/proc/self/ns/mnt"), root.stx_ino,
			     root.stx_mnt_id };

	return parts[0] ? fingerprint(parts, sizeof(parts)) : 0;
}

/* Some logins list the primary group among the others too, which changes nothing. */
static int64_t read_groups(void)
{
	int count = getgroups(0, NULL);
	gid_t primary = getegid(), *groups = xcalloc((size_t)count + 1, sizeof(*groups));
	size_t kept = 0;

	count = getgroups(count, groups);
	for (int i = 0; i < count; i++)
		if (groups[i] != primary)
			groups[kept++] = groups[i];
	groups[kept++] = primary;

	int64_t result = fingerprint(groups, kept * sizeof(*groups));

	free(groups);
	return result;
}

void surroundings_read(struct surroundings *surroundings)
{
	*surroundings = (struct surroundings){
		.mounts = surroundings_mounts(),
		.network = read_namespace("/proc/self/ns/net"),
		.processes = read_namespace("/proc/self/ns/pid"),
		.users = read_namespace("/proc/self/ns/user"),
		.groups = read_groups(),
		.no_new_privs = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0,
		.seccomp = prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0,
	};
}

bool surroundings_differ(int64_t a, int64_t b)
{
	return a && b && a != b;
}

void surroundings_compare(const struct surroundings *own, const struct surroundings *other,
			  struct list *phrases)
{
	if (surroundings_differ(own->mounts, other->mounts))
		list_add(phrases, "other mounts");
	if (surroundings_differ(own->network, other->network))
		list_add(phrases, "another network");
	if (surroundings_differ(own->processes, other->processes))
		list_add(phrases, "another PID namespace (jobs end if its container does)");

	/* Each user namespace numbers the groups in its own way. */
	if (surroundings_differ(own->users, other->users))
		list_add(phrases, "another user namespace");
	else if (surroundings_differ(own->groups, other->groups))
		list_add(phrases, "other groups");
	if (other->no_new_privs && !own->no_new_privs)
		list_add(phrases, "no_new_privs (sudo cannot work)");
	if (other->seccomp && !own->seccomp)
		list_add(phrases, "a seccomp filter");
}
