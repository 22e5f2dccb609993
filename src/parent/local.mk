liberrand_a_SOURCES += \
	src/parent/conduit.c src/parent/conduit.h \
	src/parent/guard.c src/parent/guard.h \
	src/parent/overseer.c src/parent/overseer.h \
	src/parent/presence.c src/parent/presence.h \
	src/parent/pulse.c src/parent/pulse.h \
	src/parent/ward.c src/parent/ward.h
