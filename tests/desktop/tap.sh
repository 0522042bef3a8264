# shellcheck shell=sh
# What the scripts here share. Each runs in a folder of its own, and reports in TAP.
set -eu
scratch=$(mktemp -d)
cd "$scratch"
count=0
trap 'rm -rf "$scratch"; echo "1..$count"' EXIT

# check TITLE COMMAND…: the command must succeed, and print nothing.
check() {
    title=$1
    shift
    count=$((count + 1))
    if printed=$("$@" 2>&1 </dev/null) && [ -z "$printed" ]; then
        echo "ok $count $title"
    else
        echo "not ok $count $title"
        printf '%s\n' "$title:" "$printed" >&2
    fi
}

skip() {
    count=$((count + 1))
    echo "ok $count # SKIP $1"
}

have() {
    command -v "$1" >/dev/null && return
    skip "$1 is not installed"
    return 1
}

same() {
    [ "$1" = "$2" ] || echo "expected '$2', got '$1'"
}

# includes OFFERED WANTED, both lists of words.
includes() {
    [ -n "$2" ] || echo 'nothing was asked for'
    offered=" $(printf '%s' "$1" | tr '\n' ' ') "
    for word in $2; do
        case $offered in *" $word "*) ;; *) echo "$word is missing" ;; esac
    done
}

cli_commands() {
    "$WHYLATE_CLI" --help | awk '/^  [^ ]/ { print $1 }'
}

options_of() {
    "$@" --help | grep '^ *-' | grep -oE -- ' --[a-z][a-z0-9-]*' | tr -d ' '
}

# The words that whylate-cli lists when it refuses these arguments.
cli_choices() {
    "$WHYLATE_CLI" "$@" 2>&1 | sed -E 's/.*(are:|Use) //; s/ or / /; s/[,.]//g'
}
