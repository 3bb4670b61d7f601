# The man page of the settings is made from the comments in the files that hold them.

all lint-man: $(BUILD)/elbowroom.ini.5

$(BUILD)/elbowroom.ini.5: etc/elbowroom.ini.5.in mk/settings.awk etc/elbowroom.ini etc/condor/execute.conf
	@mkdir -p $(@D)
	@awk -f mk/settings.awk $< >$@
