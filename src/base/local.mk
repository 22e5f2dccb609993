liberrand_a_SOURCES += \
	src/base/buffer.c src/base/buffer.h \
	src/base/clock.c src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/index.c src/base/index.h \
	src/base/json.c src/base/json.h \
	src/base/json_filter.c src/base/json_filter.h \
	src/base/json_strict.c src/base/json_strict.h \
	src/base/list.c src/base/list.h \
	src/base/log.c src/base/log.h \
	src/base/memory.c src/base/memory.h \
	src/base/shellword.c src/base/shellword.h \
	src/base/text.c src/base/text.h \
	src/base/textfile.c src/base/textfile.h \
	src/base/toml.c src/base/toml.h \
	src/base/units.c src/base/units.h \
	src/base/yaml.c src/base/yaml.h
