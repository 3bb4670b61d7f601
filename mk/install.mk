# `make install` and `make uninstall`. Both honour PREFIX and DESTDIR.

PREFIX ?= /usr/local
MAN_PAGES := $(wildcard cmd/*/*.1 cron/*.1 etc/*.5)
