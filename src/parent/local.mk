liberrand_a_SOURCES += \
	src/parent/activity.c src/parent/activity.h \
	src/parent/dialect.c src/parent/dialect.h \
	src/parent/foreground.c src/parent/foreground.h \
	src/parent/guard.c src/parent/guard.h \
	src/parent/hookconfig.c src/parent/hookconfig.h \
	src/parent/hookreply.c src/parent/hookreply.h \
	src/parent/jsonedit.c src/parent/jsonedit.h \
	src/parent/passthrough.c src/parent/passthrough.h \
	src/parent/presence.c src/parent/presence.h \
	src/parent/recipe.c src/parent/recipe.h \
	src/parent/registration.c src/parent/registration.h \
	src/parent/supervisor.c src/parent/supervisor.h \
	src/parent/userfile.c src/parent/userfile.h \
	src/parent/waker.c src/parent/waker.h
