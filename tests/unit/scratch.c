#include "scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "check.h"

static struct arena paths;
static char *top;

void scratch_start(void)
{
	const char *temporary = getenv("TMPDIR");
	char *pattern =
		arena_printf(&paths, "%s/errand-unit.XXXXXX", temporary ? temporary : "/tmp");

	CHECK(mkdtemp(pattern));
	top = memory_check(realpath(pattern, NULL));
	setenv("HOME", top, 1);
	unsetenv("XDG_CONFIG_HOME");
	unsetenv("ERRAND_CONFIG");
}

void scratch_end(void)
{
	CHECK(file_remove_tree(AT_FDCWD, top) == 0);
	free(top);
	arena_free(&paths);
}

const char *scratch_path(const char *name)
{
	return arena_printf(&paths, "%s/%s", top, name);
}

const char *scratch_write(const char *name, const char *text)
{
	const char *path = scratch_path(name);
	char *parent = arena_strndup(&paths, path, (size_t)(strrchr(path, '/') - path));

	CHECK(file_make_directories(parent) == 0);
	CHECK(file_write(AT_FDCWD, path, text, strlen(text), false) == 0);
	return path;
}

const char *scratch_fixture(const char *name)
{
	const char *tests_dir = getenv("TESTS_DIR");

	CHECK(tests_dir);
	return arena_printf(&paths, "%s/%s", tests_dir, name);
}
