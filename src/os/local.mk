liberrand_a_SOURCES += \
	src/os/mounts.c src/os/mounts.h \
	src/os/path_watch.c src/os/path_watch.h \
	src/os/paths.c src/os/paths.h \
	src/os/placeholders.c src/os/placeholders.h \
	src/os/process.c src/os/process.h \
	src/os/resources.c src/os/resources.h \
	src/os/sandbox.c src/os/sandbox.h \
	src/os/signals.c src/os/signals.h \
	src/os/spawn.c src/os/spawn.h \
	src/os/surroundings.c src/os/surroundings.h \
	src/os/sweep.c src/os/sweep.h \
	src/os/wall_timer.c src/os/wall_timer.h
