# shellcheck shell=bash disable=SC1090,SC1091,SC2034
source /usr/share/bash-completion/bash_completion
source "$1"

# It works only while readline completes.
compopt() { :; }

while IFS= read -r COMP_LINE; do
    COMP_POINT=${#COMP_LINE}
    read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
    [[ $COMP_LINE != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    COMPREPLY=()
    read -r _ _ function _ < <(complete -p "${COMP_WORDS[0]}")
    "$function"
    echo "${COMPREPLY[*]}"
done
