liberrand_a_SOURCES += \
	src/config/access.c src/config/access.h \
	src/config/flag.c src/config/flag.h \
	src/config/inifile.c src/config/inifile.h \
	src/config/settings.c src/config/settings.h
