# Completes the program that this file is named after from its own --help.

function __whylate_help
    LC_ALL=C $argv --help 2>/dev/null
end

function __whylate_values -a value token
    switch $value
        case FORMAT
            printf '%s\n' text json csv
        case GROUPS
            printf '%s\n' name thread name,thread
        case RULES
            printf '%s\n' whylate tracecompass
        case STATE
            printf '%s\n' alive active launched waiting-for-prerequisites queued executing \
                waiting-for-nested completed
        case FILE
            __fish_complete_path $token
    end
end

function __whylate_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l asked (string replace -r '^~/' $HOME/ -- $words[1])
    command -q $asked; or return

    if string match -q -- '*-cli' $asked
        if test (count $words) -eq 1
            string match -q -- '-*' $token; and printf '%s\n' --help --version
            set -l help (__whylate_help $asked | string collect)
            string replace -ra '(?m)^  ([a-z-]+) .*\n +' '$1\t' -- $help | string split \n |
                string match -e \t
            return
        end
        set -a asked $words[2]
    end

    set -l help (__whylate_help $asked)
    set -l joined (string match -r -- '^(--[a-z-]+)=(.*)' $token)
    set -l option (string escape --style=regex -- $joined[2] $words[-1])[1]
    set -l value (string replace -rf -- "^  (?:$option, --[a-z-]+|(?:-., )?$option)=(\S+).*" '$1' $help)

    if set -q joined[1]
        set -l values (__whylate_values "$value" $joined[3])
        string join \n -- $joined[2]=$values
    else if set -q value[1]
        __whylate_values $value $token
    else if string match -q -- '-*' $token
        string replace -rf -- '^  (?:-., )?(--[a-z-]+)\S* +' '$1\t' $help
    else if test "$asked[2]" = table -a (count $words) -eq 2
        string replace -f 'List ' '' -- $help | string replace ' or ' ' ' | string match -ra '[a-z-]+'
    else
        __fish_complete_path $token
    end
end

complete -c (string replace -r '.*/(.*)\.fish$' '$1' (status filename)) -f -a '(__whylate_complete)'
