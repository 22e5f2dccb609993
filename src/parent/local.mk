liberrand_a_SOURCES += \
	src/parent/conduit.c src/parent/conduit.h \
	src/parent/dialect.c src/parent/dialect.h \
	src/parent/document.c src/parent/document.h \
	src/parent/enrolment.c src/parent/enrolment.h \
	src/parent/guard.c src/parent/guard.h \
	src/parent/overseer.c src/parent/overseer.h \
	src/parent/presence.c src/parent/presence.h \
	src/parent/pulse.c src/parent/pulse.h \
	src/parent/recipe.c src/parent/recipe.h \
	src/parent/telling.c src/parent/telling.h \
	src/parent/waker.c src/parent/waker.h \
	src/parent/ward.c src/parent/ward.h \
	src/parent/wiring.c src/parent/wiring.h
