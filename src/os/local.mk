liberrand_a_SOURCES += \
	src/os/process.c src/os/process.h \
	src/os/signals.c src/os/signals.h \
	src/os/spawn.c src/os/spawn.h \
	src/os/sweep.c src/os/sweep.h
