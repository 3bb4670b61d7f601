# shellcheck shell=bash
# For suites that install or pack the project.

# project_make ARGUMENT...: on the build under test, which other tests are using: never rebuilt.
project_make() {
	MAKEFLAGS='' make -s -C "$ROOT" BUILD="$BUILD" PARALLEL=--old-file=all --old-file=all "$@"
}

# anchors PAGE: those that a Markdown viewer gives to its headings.
anchors() {
	# shellcheck disable=SC2016
	sed -nE '/^```/,/^```/d; s/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

# broken_links FOLDER [MAN_FOLDER]: prints the links that lead nowhere, of its README.md and docs/,
# and of the man pages to docs/ and to each other.
broken_links() {
	local page link file
	for page in "$1"/{README,CHANGELOG}.md "$1"/docs/*.md; do
		[ -s "$page" ] || echo "$page"
		while read -r link; do
			file=${page%/*}/${link%%#*}
			[[ $link != '#'* ]] || file=$page
			[[ -e $file && ($link != *'#'* || $'\n'$(anchors "$file")$'\n' == *$'\n'"${link#*#}"$'\n'*) ]] ||
				echo "$page: $link"
		done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
	done
	[ $# -gt 1 ] || return 0
	gzip -dcf "$2"/man*/elbowroom* | grep -oP '(^\.Pa |\bdocs/)\K[\w/-]+\.md|^\.Xr \Kelbowroom\S* \d' |
		sort -u | while read -r link file; do
		compgen -G "$2/man$file/$link.$file*" >/dev/null || [ -e "$1/docs/${link#docs/}" ] ||
			[ -e "$1/$link" ] || echo "a man page: $link"
	done
}
