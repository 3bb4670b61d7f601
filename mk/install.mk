# `make install` and `make uninstall`. Both honour PREFIX and DESTDIR.

PREFIX ?= /usr/local
MAN_PAGES := $(wildcard cmd/*/*.1 cron/*.1) $(BUILD)/elbowroom.ini.5

# The programs find these relative to themselves, so only the prefix can be chosen.
TOP = $(DESTDIR)$(PREFIX)
BIN = $(PREFIX:/=)/bin
CONFIG_DIR = $(if $(filter /usr /usr/,$(PREFIX)),$(DESTDIR),$(TOP))/etc/elbowroom
COMPLETION = $(TOP)/share/bash-completion/completions/elbowroom
UNITS := $(wildcard etc/systemd/*)
UNIT_DIR = $(TOP)/lib/systemd/system
man_folder = $(TOP)/share/man/man$(subst .,,$(suffix $(1)))
copy = install -D -m 644 -t "$(1)" $(2)

.PHONY: install uninstall

# Nothing goes where cron or HTCondor would read it, and no timer is enabled: installing switches nothing on.
install: all
	install -D -m 755 -t "$(TOP)/libexec/elbowroom" $(PROGRAMS) $(BUILT_SCRIPTS)
	test -d "$(TOP)/bin" || install -d "$(TOP)/bin"
	ln -sfn ../libexec/elbowroom/elbowroom "$(TOP)/bin/elbowroom"
	$(call copy,$(call man_folder,x.1),$(filter %.1,$(MAN_PAGES)))
	$(call copy,$(call man_folder,x.5),$(filter %.5,$(MAN_PAGES)))
	install -D -m 644 etc/packaging/completion.bash "$(COMPLETION)"
	install -d "$(TOP)/share/doc/elbowroom"
	$(call copy,$(TOP)/share/doc/elbowroom,README.md CHANGELOG.md)
	$(call copy,$(TOP)/share/doc/elbowroom/docs,$(wildcard docs/*.*))
	ln -sfn ../../elbowroom "$(TOP)/share/doc/elbowroom/etc"
	$(call copy,$(TOP)/share/elbowroom,etc/elbowroom.ini etc/bookings.ini)
	$(call copy,$(TOP)/share/elbowroom/condor,etc/condor/*.conf)
	$(call copy,$(TOP)/share/elbowroom/condor/recipes,etc/condor/recipes/*.conf)
	$(call copy,$(TOP)/share/elbowroom/example,$(EXAMPLE))
	$(call copy,$(TOP)/share/elbowroom/cron,cron/crontab cron/schedd-cron.conf)
	$(call copy,$(TOP)/share/elbowroom/prometheus,etc/prometheus/alerts.yml)
	$(call copy,$(UNIT_DIR),$(UNITS))
	sed -i -e 's|/usr/bin/elbowroom|$(BIN)/elbowroom|' \
		-e '\|^PATH=\(.*:\)\?$(BIN):|!s|^PATH=|&$(BIN):|' "$(TOP)"/share/elbowroom/cron/* \
		"$(UNIT_DIR)"/elbowroom-*.service
	test -e "$(CONFIG_DIR)/elbowroom.ini" || $(call copy,$(CONFIG_DIR),etc/elbowroom.ini)

# A config that was edited stays, and so do the ledger and the reports.
uninstall:
	if cmp -s "$(CONFIG_DIR)/elbowroom.ini" "$(TOP)/share/elbowroom/elbowroom.ini"; then \
		rm "$(CONFIG_DIR)/elbowroom.ini"; fi
	test ! -d "$(CONFIG_DIR)" || rmdir --ignore-fail-on-non-empty "$(CONFIG_DIR)"
	rm -rf "$(TOP)/libexec/elbowroom" "$(TOP)/share/elbowroom" "$(TOP)/share/doc/elbowroom"
	rm -f "$(TOP)/bin/elbowroom" "$(COMPLETION)" $(foreach unit,$(notdir $(UNITS)),"$(UNIT_DIR)/$(unit)") \
		$(foreach page,$(MAN_PAGES),"$(call man_folder,$(page))/$(notdir $(page))")
