# shellcheck shell=bash
# Completes whylate and whylate-cli from their own --help.

_whylate_help() {
    LC_ALL=C "$@" --help 2>/dev/null
}

_whylate_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_whylate() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword split was_split
    _init_completion -s || return
    local asked=("${words[0]/#\~\//$HOME/}")

    if [[ ${words[0]} == *-cli ]]; then
        if ((cword == 1)); then
            _whylate_offer "--help --version $(_whylate_help "${asked[@]}" |
                sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')"
            return
        fi
        asked+=("${words[1]}")
    fi

    local help value
    help=$(_whylate_help "${asked[@]}")
    value=$(awk -v option="$prev" '$1 ~ /^-/ {
        long = $1 ~ /,$/ ? $2 : $1
        if ($1 == option "," || index(long, option "=") == 1)
            if (sub(/^[^=]*=/, "", long)) print long
    }' <<<"$help")

    case $value in
    FORMAT) _whylate_offer 'text json csv' ;;
    GROUPS) _whylate_offer 'name thread name,thread' ;;
    RULES) _whylate_offer 'whylate tracecompass' ;;
    STATE)
        _whylate_offer 'alive active launched waiting-for-prerequisites queued executing
                        waiting-for-nested completed'
        ;;
    FILE) _filedir ;;
    '')
        if [[ $cur == -* ]]; then
            _whylate_offer "$(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' <<<"$help")"
        elif [[ ${asked[1]-} == table ]] && ((cword == 2)); then
            _whylate_offer "$(sed -n 's/ or / /; s/[,.]//g; s/^List //p' <<<"$help")"
        else
            _filedir
        fi
        ;;
    esac
}

complete -F _whylate whylate whylate-cli
