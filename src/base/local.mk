liberrand_a_SOURCES += \
	src/base/access.c src/base/access.h \
	src/base/buffer.c src/base/buffer.h \
	src/base/clock.c src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/inifile.c src/base/inifile.h \
	src/base/json.c src/base/json.h \
	src/base/list.c src/base/list.h \
	src/base/memory.c src/base/memory.h \
	src/base/settings.c src/base/settings.h \
	src/base/text.c src/base/text.h \
	src/base/textfile.c src/base/textfile.h \
	src/base/units.c src/base/units.h
