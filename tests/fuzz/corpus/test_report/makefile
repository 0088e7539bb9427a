include rules.mk
all check: build
	./run
