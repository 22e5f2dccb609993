liberrand_a_SOURCES += \
	src/agent/definition.h \
	src/agent/driver.h \
	src/agent/schema.h \
	src/agent/stream.h
