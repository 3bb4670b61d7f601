# `make deb` and `make rpm`: a package of what `make install` installs, for the system it is built on;
# and elbowroom-execute, which has only execute.conf.

PACKAGES ?= $(BUILD)/packages
# A site that hands its package on should put its own name here.
MAINTAINER ?= elbowroom <root@localhost>

.PHONY: deb rpm

deb rpm:
	@mk/deps build $@
	@$(MAKE) $(PARALLEL) all
	@rm -rf '$(PACKAGES)/$@'
	@$(MAKE) -s --no-print-directory --old-file=all install PREFIX=/usr DESTDIR='$(abspath $(PACKAGES))/$@/root'
	@install -D -m 644 etc/condor/execute.conf '$(PACKAGES)/$@/execute/etc/condor/config.d/99-elbowroom.conf'
	@MAINTAINER='$(MAINTAINER)' etc/packaging/make-$@ $(VERSION) '$(abspath $(PACKAGES))/$@'
	@rm -rf '$(PACKAGES)/$@'
