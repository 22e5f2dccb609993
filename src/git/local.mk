liberrand_a_SOURCES += \
	src/git/run.c src/git/run.h
