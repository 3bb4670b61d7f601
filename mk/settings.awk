# Writes elbowroom.ini(5). A line ".\" settings of FILE" in its template becomes a list of that file's
# settings, each with the comment that stands above it. Indented lines of a comment keep their layout.

function words(line,    literal) {
	literal = line ~ /^  /
	if (literal != in_literal)
		comment = comment (literal ? ".Bd -literal\n" : ".Ed\n.Pp\n")
	in_literal = literal
	gsub(/\\/, "\\e", line)
	if (!literal)
		gsub(/\. +/, ".\n", line)
	comment = comment (line ~ /^[.']/ ? "\\&" : "") line "\n"
}

function heading(title) {
	if (in_list)
		print ".El"
	if (title != "")
		print ".Ss " title
	in_list = 0
}

function item(line,    value) {
	if (!in_list++)
		print ".Bl -tag -width Ds"
	value = substr(line, index(line, "=") + 1)
	sub(/ =.*/, "", line)
	printf ".It Ic %s No =%s\n%s%s", line, value, comment, in_literal ? ".Ed\n" : ""
}

# The settings are in an ini file's sections, or under "## Settings" in HTCondor's configuration.
function settings(file,    line, inside, status) {
	while ((status = getline line <file) > 0) {
		if (line ~ /^\[/) {
			heading(line)
			inside = 1
		} else if (line ~ /^## /) {
			inside = line ~ /^## Settings/
		} else if (line ~ /^# /) {
			words(substr(line, 3))
			continue
		} else if (inside && sub(/^;?/, "", line) && line ~ /^[A-Za-z_]+ =/) {
			item(line)
		}
		comment = ""
		in_literal = 0
	}
	if (status < 0) {
		print "cannot read " file >"/dev/stderr"
		exit 1
	}
	heading("")
}

/^\.\\" settings of / { settings($4); next }
{ print }
